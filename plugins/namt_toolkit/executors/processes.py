"""Worker processes on this machine."""

import ctypes
import os
import signal
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from threading import local

from loky import ProcessPoolExecutor

from namt_core.cancellation import POLL_INTERVAL_SECONDS
from namt_toolkit.executors.tasks import run_task

_IDLE_TIMEOUT_SECONDS = 5
"""An idle worker exits after this time, which releases its memory."""
_PR_SET_PDEATHSIG = 1
_THREAD_LIMIT_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

# loky warns when it restarts an idle or oversized worker, which is expected here.
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
# loky's resource tracker inherits these options. It warns when it cleans up after a kill.
sys.warnoptions.append("ignore:resource_tracker")


class ProcessPool:
    """A `WorkerPool` of local processes."""

    def __init__(self, process_count: int, thread_count: int = 1) -> None:
        """`thread_count` limits OpenMP and BLAS in each process, unless the user set a limit."""
        self.max_pending_tasks, self.is_open = 2 * process_count, True
        limits = {name: os.environ.get(name, str(thread_count)) for name in _THREAD_LIMIT_VARIABLES}
        self._pool = ProcessPoolExecutor(
            process_count,
            timeout=_IDLE_TIMEOUT_SECONDS,
            initializer=_initialize_worker,
            initargs=(os.getpid(),),
            env=limits,
        )

    def submit_task(self, task_path: Path) -> Future[None]:
        """Submit the task file `task_path` to a worker."""
        return self.submit_call(run_task, task_path)

    def submit_call(self, function: Callable[..., None], *arguments: object) -> Future[None]:
        """Call `function(*arguments)` in a worker."""
        return self._pool.submit(function, *arguments)

    def has_finished(self, future: Future[None]) -> bool:
        """Return whether `future` is done, waiting one poll interval. Re-raise its exception."""
        if is_done := bool(wait([future], POLL_INTERVAL_SECONDS).done):
            future.result()
        return is_done

    def cancel_tasks(self, futures: list[Future[None]]) -> None:
        """Cancel `futures` by killing the workers, which closes the pool."""
        # loky's manager thread crashes if it is stopped before it has dispatched a task.
        while not (futures[-1].running() or futures[-1].done()):
            wait(futures[-1:], POLL_INTERVAL_SECONDS)
        self.close()

    def close(self) -> None:
        """Kill the workers."""
        self.is_open = False
        self._pool.shutdown(kill_workers=True)


_thread_state = local()


def get_process_pool(process_count: int) -> ProcessPool:
    """Return a reusable pool. Pools are per thread, since workers die with their parent thread."""
    pools: dict[int, ProcessPool] = vars(_thread_state).setdefault("pools", {})
    if process_count not in pools or not pools[process_count].is_open:
        pools[process_count] = ProcessPool(process_count)
    return pools[process_count]


def _initialize_worker(parent_pid: int) -> None:
    """Ignore Ctrl-C, and have Linux kill this worker with its parent, even in native code."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent_pid:
            os._exit(1)
