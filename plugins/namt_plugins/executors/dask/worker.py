"""The code that runs each task on a Dask worker."""

import ctypes
import os
import platform
import socket
import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path

from distributed import get_worker

from namt_core.cancellation import Cancelled, cancel_when
from namt_core.errors import NamtError
from namt_toolkit.executors.tasks import run_task

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_MMAP_THRESHOLD_BYTES = 32 << 20
"""The limit to which glibc raises its threshold by default. It trims at twice that."""


class WorkerError(NamtError):
    """An error whose message already names the worker's host."""


def create_entry_point() -> Callable[..., None]:
    """Return the function that workers call.

    It is nested so that it is pickled by value, and can report that a worker lacks namt.
    """

    def run_entry_point(
        version: str, cache_directory: str, directory: str, task_name: str | None = None
    ) -> None:
        import socket
        import sys

        try:
            import namt_core

            if namt_core.__version__ != version:
                raise ImportError(f"it has {namt_core.__version__}")
            from namt_plugins.executors.dask.worker import handle_task
        except ImportError as error:
            raise ImportError(
                f"A worker on {socket.gethostname()} lacks this run's namt {version} ({error}). "
                f"Install the same namt, with its dask extra, for {sys.executable} and restart it."
            ) from None
        handle_task(cache_directory, directory, task_name)

    return run_entry_point


def handle_task(cache_directory: str, directory: str, task_name: str | None) -> None:
    """Run a task in `directory`. If `task_name` is None, only check that it is writable."""
    worker_name = f"worker on {socket.gethostname()}"
    if not os.access(directory, os.W_OK):
        raise WorkerError(
            f"A {worker_name} cannot write to {directory}. Set NAMT_CACHE to a directory that all "
            "machines mount at the same path, and run the workers as your user."
        )
    # Downloads and compiled kernels are shared too.
    os.environ["NAMT_CACHE"] = cache_directory
    try:
        if task_name is not None:
            _restore_allocator_thresholds()
            _run_cancellable_task(Path(directory, task_name))
    except WorkerError:
        raise
    except NamtError as error:
        raise WorkerError(f"{error} (From a {worker_name}.)") from None
    except ModuleNotFoundError as error:
        raise WorkerError(
            f"A {worker_name} lacks '{error.name}'. Install it for every worker."
        ) from None
    except OSError as error:
        raise WorkerError(
            f"A {worker_name} failed on {error.filename or cache_directory}: "
            f"{error.strerror or error}. Workers must mount the data, the model and the cache "
            "at the same paths, with free space."
        ) from None
    except Exception as error:
        error.add_note(f"From a {worker_name}:\n{traceback.format_exc()}")
        raise


@cache
def _restore_allocator_thresholds() -> None:
    """Undo the effect of the MALLOC_TRIM_THRESHOLD_ that Dask sets for its workers.

    With it, glibc returns nearly every freed array to the system, and the next one page-faults.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, _MMAP_THRESHOLD_BYTES)
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _MMAP_THRESHOLD_BYTES)


def _run_cancellable_task(task_path: Path) -> None:
    """Run a task, polling its state for cancellation, since Dask cannot interrupt a thread.

    Dask marks a task as cancelled when its client cancels it or disconnects.
    """
    worker = get_worker()
    task_state = worker.state.tasks[worker.get_current_task()]
    try:
        with cancel_when(lambda: task_state.state == "cancelled"):
            run_task(task_path)
    except Cancelled:
        raise WorkerError("The task was cancelled.") from None
