"""Runs a namt command, and measures it together with all the processes that it starts."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from threading import Thread

import psutil

_EVENT = re.compile(r"^(\S+): (running|done in .*)$")
_SAMPLE_INTERVAL_SECONDS = 0.25


@dataclass
class StageUsage:
    """The resource usage of one stage. Memory is the highest sum over the processes, in bytes."""

    start: float
    cpu_at_start: float
    private_bytes: int = 0
    resident_bytes: int = 0
    """With libraries and mapped files, once for each process that has them."""


class ProcessMonitor:
    def __init__(self, arguments: Sequence[object], environment: dict[str, str]) -> None:
        command = [sys.executable, "-m", "namt_core", *map(str, arguments)]
        self._process = psutil.Popen(
            command, stderr=subprocess.PIPE, encoding="utf-8", env=os.environ | environment
        )
        self._spans = {"all": StageUsage(time.perf_counter(), 0)}
        # Kept for each process, since no parent accounts for a worker that outlives it.
        self._cpu: dict[psutil.Process, float] = {}

    def report_usage(self) -> None:
        """A line for each stage as it ends. Stages that run side by side share their figures."""
        Thread(target=self._sample_usage, daemon=True).start()
        print(f"{'stage':34} seconds   CPU-s  own GB  resident GB", flush=True)
        for line in self._process.stderr:
            if not (event := _EVENT.match(line)):
                print(line, end="", file=sys.stderr, flush=True)
            elif event[2] == "running":
                self._spans[event[1]] = StageUsage(time.perf_counter(), self._measure_usage())
            else:
                self._print_stage(event[1], self._measure_usage())
        if self._process.wait():
            sys.exit(f"namt failed with status {self._process.returncode}.")
        self._print_stage("all", self._measure_usage())

    def _print_stage(self, name: str, cpu: float) -> None:
        span = self._spans.pop(name)
        times = f"{time.perf_counter() - span.start:7.0f} {cpu - span.cpu_at_start:7.0f}"
        print(
            f"{name:34} {times} {span.private_bytes / 1e9:7.2f} {span.resident_bytes / 1e9:12.2f}",
            flush=True,
        )

    def _sample_usage(self) -> None:
        while self._spans:
            self._measure_usage()
            time.sleep(_SAMPLE_INTERVAL_SECONDS)

    def _measure_usage(self) -> float:
        """Record the memory in use, and return the CPU seconds so far."""
        private_bytes, resident_bytes, process_tree = 0, 0, []
        with suppress(psutil.Error):
            process_tree = [self._process, *self._process.children(recursive=True)]
        for process in process_tree:
            with suppress(psutil.Error):
                memory = process.memory_info()
                private_bytes += memory.rss - memory.shared
                resident_bytes += memory.rss
                self._cpu[process] = sum(process.cpu_times()[:2])
        for span in list(self._spans.values()):
            span.private_bytes, span.resident_bytes = (
                max(span.private_bytes, private_bytes),
                max(span.resident_bytes, resident_bytes),
            )
        return sum(self._cpu.copy().values())
