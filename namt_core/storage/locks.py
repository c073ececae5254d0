"""File locks that exclude other threads and other processes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from threading import Lock

from namt_core.cancellation import POLL_INTERVAL_SECONDS, check_cancelled
from namt_core.progress import log

_thread_locks: dict[Path, Lock] = {}


@contextmanager
def acquire_file_lock(path: Path, wait_message: str) -> Iterator[None]:
    """Hold the lock file `path`. Log `wait_message` if another process holds it."""
    from filelock import FileLock, Timeout  # Translation does not need this slow import.

    lock = FileLock(path)
    with _thread_locks.setdefault(path, Lock()):
        for attempt in count():
            check_cancelled()
            with suppress(Timeout):
                lock.acquire(timeout=POLL_INTERVAL_SECONDS)
                break
            if not attempt:
                log.info("%s", wait_message)
        try:
            yield
        finally:
            lock.release()
