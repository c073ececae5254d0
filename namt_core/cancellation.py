"""Cooperative cancellation. Only the main thread receives Ctrl-C, so other threads poll."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from graphlib import TopologicalSorter
from threading import Event
from typing import Any

POLL_INTERVAL_SECONDS = 0.1
"""The maximum time that a thread may block between calls of `check_cancelled`."""

_predicates: ContextVar[tuple[Callable[[], bool], ...]] = ContextVar("predicates", default=())


class Cancelled(BaseException):
    """Raised in a cancelled thread. Like `KeyboardInterrupt`, it bypasses `except Exception`."""


def check_cancelled() -> None:
    """Raise `Cancelled` if the predicate of any enclosing `cancel_when` block is true."""
    if any(predicate() for predicate in _predicates.get()):
        raise Cancelled


@contextmanager
def cancel_when(predicate: Callable[[], bool]) -> Iterator[None]:
    """Make `check_cancelled` raise inside the block once `predicate` returns true."""
    token = _predicates.set((*_predicates.get(), predicate))
    try:
        yield
    finally:
        _predicates.reset(token)


@contextmanager
def open_thread_group(thread_count: int) -> Iterator[Callable[..., Future[Any]]]:
    """Yield `start_thread(function, *arguments)`. Exiting the block cancels unfinished calls."""
    exited, pool = Event(), ThreadPoolExecutor(thread_count)

    def start_thread(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        with cancel_when(exited.is_set):
            return pool.submit(copy_context().run, function, *arguments)

    try:
        yield start_thread
    finally:
        exited.set()
        pool.shutdown(cancel_futures=True)


def run_graph(function: Callable[[str], object], dependencies: Mapping[str, Iterable[str]]) -> None:
    """Call `function` on each key in a thread, as soon as the key's dependencies have finished.

    The first exception cancels the other calls and is re-raised.
    """
    sorter = TopologicalSorter(dependencies)
    sorter.prepare()
    running: dict[Future[Any], str] = {}
    with open_thread_group(len(dependencies)) as start_thread:
        while sorter.is_active():
            running |= {start_thread(function, key): key for key in sorter.get_ready()}
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                future.result()
                sorter.done(running.pop(future))
