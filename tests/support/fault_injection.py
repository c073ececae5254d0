"""Runs `namt` in a process that is killed, interrupted or out of disk space at a chosen point.

The point is a count of file changes, so it does not depend on machine speed. One process keeps the
libraries and kernels loaded, and each run with a fault is a fork of it.
"""

import io
import multiprocessing
import os
import resource
import signal
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from typing import NamedTuple

KILLED = -signal.SIGKILL
INTERRUPTED = 130

_listeners = []


class Fault(NamedTuple):
    """A fault and the point at which to inject it."""

    kind: str
    """kill, ctrl-c or full."""
    path_prefix: str
    """Only changes to paths with this prefix, relative to the watched directory, are counted."""
    change_index: int = 0
    """The fault is injected immediately before the change with this index."""
    amount: int = 0
    """For kill, the number of profiler events to wait for. For full, the maximum file size."""


class ProcessResult(NamedTuple):
    """The exit status, standard error and file changes of a run."""

    status: int
    stderr: str = ""
    changes: tuple[str, ...] = ()
    """The paths that were written or renamed, relative to the watched directory."""


@contextmanager
def open_runner():
    """Yield `run(arguments, watched_directory, cache_directory, fault=None)`."""
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, _initialize_process) as pool:
        yield lambda *arguments: pool.submit(_run_command, *arguments).result()


def _initialize_process():
    # A pool of native threads does not survive a fork.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.addaudithook(_handle_audit_event)


def _handle_audit_event(event, details):
    if event == "os.rename" or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)):
        for listener in list(_listeners):
            listener(Path(str(details[0])))


def _run_command(arguments, watched_directory, cache_directory, fault=None):
    os.environ["NAMT_CACHE"] = str(cache_directory)
    if fault is None:
        return _run_with_listener(arguments, watched_directory, None)
    fork = multiprocessing.get_context("fork")
    receiver, sender = fork.Pipe(duplex=False)
    child = fork.Process(
        target=lambda: sender.send(_run_with_listener(arguments, watched_directory, fault))
    )
    child.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        child.join()
        return ProcessResult(child.exitcode)
    finally:
        child.join()


def _run_with_listener(arguments, watched_directory, fault):
    from namt_core.cli import run

    changes = []

    def record_change(path):
        if path.is_relative_to(watched_directory):
            changes.append(path.relative_to(watched_directory).as_posix())
            if (
                fault
                and sum(changed_path.startswith(fault.path_prefix) for changed_path in changes)
                > fault.change_index
            ):
                _listeners.clear()
                _inject_fault(fault)

    _listeners.append(record_change)
    with redirect_stderr(io.StringIO()) as stderr, redirect_stdout(io.StringIO()):
        status = run([str(argument) for argument in arguments])
    _listeners.clear()
    return ProcessResult(status, stderr.getvalue(), tuple(changes))


def _inject_fault(fault):
    if fault.kind == "full":
        # Writes past the limit really fail, in Python and in C alike.
        resource.setrlimit(resource.RLIMIT_FSIZE, (fault.amount, fault.amount))
    elif fault.kind == "ctrl-c":
        signal.raise_signal(signal.SIGINT)
    elif not fault.amount:
        _kill_process()
    else:
        _listeners.append(_kill_process)  # At the next change at the latest.
        sys.setprofile(partial(_count_profile_event, iter(range(fault.amount))))


def _count_profile_event(calls, *_):
    if next(calls, None) is None:
        _kill_process()


def _kill_process(*_):
    os.kill(os.getpid(), signal.SIGKILL)
