"""The `Executor` protocol, which lets the same stage code run locally or on a cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing
from contextvars import copy_context
from pathlib import Path
from queue import SimpleQueue
from threading import Semaphore, Thread
from typing import Protocol, TypeVar

from namt_core.registry import create_component

Shard = TypeVar("Shard")
Result = TypeVar("Result")


def count_available_cores() -> int:
    """Return the number of cores that this process's affinity mask and CPU quota allow."""
    from loky import cpu_count

    return int(cpu_count())


class Executor(Protocol):
    """Maps a pure function over shards.

    Shards are consumed lazily, and results are yielded in shard order. Split work by size, never by
    the number of workers, so that results depend only on the seed.

    Each worker process receives the function once, and memory-maps the arrays that it references. A
    `Model` is serialized as its directories and stays loaded in the worker, so the function should
    reference the model and not its components. A shard may run twice, so a function that writes
    files must use unique file names.
    """

    @property
    def workers(self) -> int:
        """The number of cores that this process may use."""

    @property
    def scratch_root(self) -> Path | None:
        """The parent of scratch directories; None means a subdirectory of the cache directory."""

    @property
    def is_cluster(self) -> bool:
        """Whether work runs on other machines."""

    def map(
        self, function: Callable[[Shard], Result], shards: Iterable[Shard], description: str
    ) -> Iterator[Result]:
        """Map Python code over `shards`, locally in processes. `description` labels progress."""

    def map_threads(
        self,
        function: Callable[[Shard], Result],
        shards: Iterable[Shard],
        description: str,
        batch_size: int = 1,
    ) -> Iterator[Result]:
        """Map a kernel over `shards`: in threads, or `batch_size` shards per cluster task."""

    def scratch(self) -> AbstractContextManager[Path]:
        """Yield an empty temporary directory that every worker can access."""

    def at_most(self, workers: int) -> "Executor":
        """Return a copy with at most `workers` local workers, for shards that need much memory."""

    def call(self, work: Callable[["Executor"], Result], description: str) -> Result:
        """Run one stage. `work` receives the executor to map with."""

    def limit_concurrent_stages(self, max_stage_count: int) -> "Executor":
        """Return a thread-safe executor that runs at most `max_stage_count` calls at a time."""

    def with_scratch_root(self, scratch_root: Path) -> "Executor":
        """Return a copy that creates its scratch directories in `scratch_root`."""

    def close(self) -> None:
        """Cancel pending work and release connections."""


def create_executor(
    executor: str = "local", scheduler: str | None = None, threads: int | None = None
) -> Executor:
    """Create an executor component.

    Args:
        executor: The component's name. Its factory receives the thread count and `scheduler`.
        scheduler: The address of a cluster scheduler.
        threads: The number of local cores to use; all by default.
    """
    return create_component("executor", executor, threads or count_available_cores(), scheduler)


def open_executor(
    executor: str = "local", scheduler: str | None = None, threads: int | None = None
) -> AbstractContextManager[Executor]:
    """Return `create_executor(...)` as a context manager that closes it."""
    return closing(create_executor(executor, scheduler, threads))


def map_in_threads(
    function: Callable[[Shard], Result], shards: Iterable[Shard], threads: int, prefetch: int = 16
) -> Iterator[Result]:
    """Yield `function(shard)` in order, with at most `prefetch` pending shards per thread.

    A separate thread consumes `shards`, so a blocking iterator does not delay finished results.
    """
    if threads == 1:
        yield from map(function, shards)
        return
    pool = ThreadPoolExecutor(threads)
    futures: SimpleQueue[Future[Result] | None] = SimpleQueue()
    capacity = Semaphore(prefetch * threads)

    def submit_shards() -> None:
        try:
            for shard in shards:
                capacity.acquire()
                futures.put(pool.submit(copy_context().run, function, shard))
        except BaseException as error:
            failed_future: Future[Result] = Future()
            failed_future.set_exception(error)
            futures.put(failed_future)
        futures.put(None)

    Thread(target=copy_context().run, args=[submit_shards], daemon=True).start()
    try:
        while future := futures.get():
            capacity.release()
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)
        capacity.release()  # Wakes the producer thread, whose next `submit` raises and ends it.
