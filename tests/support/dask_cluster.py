"""A real Dask scheduler and worker processes, on loopback and in their own working directory."""

import json
import os
import subprocess
import sys
from collections import defaultdict
from contextlib import contextmanager

from distributed import Client, get_task_stream

from support.polling import wait_until

_LOOPBACK_OPTIONS = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
_WORKER_OPTIONS = ["--no-nanny", "--nthreads", "1", "--memory-limit", "0"]


class DaskCluster:
    """A scheduler that starts without workers. `options` are the command-line flags to use it."""

    def __init__(self, directory):
        self.directory, self.workers = directory, []
        scheduler_file = directory / "scheduler.json"
        self.scheduler = self._start_process(
            "scheduler", "--port", "0", "--scheduler-file", scheduler_file
        )
        wait_until(lambda: scheduler_file.exists() and scheduler_file.read_text().endswith("}"))
        self.address = json.loads(scheduler_file.read_text())["address"]
        self.options = ["--executor", "dask", "--scheduler", self.address]
        self.client = Client(self.address, set_as_default=False)

    def _start_process(self, role, *arguments):
        command = [
            sys.executable,
            "-m",
            f"distributed.cli.dask_{role}",
            *_LOOPBACK_OPTIONS,
            *arguments,
        ]
        environment = {name: value for name, value in os.environ.items() if name != "NAMT_CACHE"}
        environment["DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED"] = "False"
        with (self.directory / f"{role}.log").open("a") as log:
            return subprocess.Popen(command, cwd=self.directory, env=environment, stderr=log)

    def list_live_workers(self):
        return [worker for worker in self.workers if worker.poll() is None]

    def ensure_workers(self, worker_count):
        """Start workers until `worker_count` are running, replacing any that were killed."""
        self.workers = self.list_live_workers()
        for _ in range(worker_count - len(self.workers)):
            self.workers.append(self._start_process("worker", self.address, *_WORKER_OPTIONS))
        wait_until(lambda: len(self.client.nthreads()) == worker_count)

    @contextmanager
    def record_tasks(self):
        """Yield a dict that, after the block, maps task descriptions to the worker of each task."""
        workers_by_task = defaultdict(list)
        with get_task_stream(self.client) as stream:
            yield workers_by_task
        for task in stream.data:
            if task["status"] == "OK":
                workers_by_task[task["key"][0]].append(task["worker"])

    def is_idle(self):
        active_thread_counts = self.client.run(lambda dask_worker: len(dask_worker.active_threads))
        return not any(active_thread_counts.values())

    def close(self):
        self.client.close()
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()
