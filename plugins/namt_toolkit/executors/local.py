"""Executors on this machine: threads for kernels, processes for Python code."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from operator import length_hint
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Semaphore
from typing import ClassVar, Self

from namt_core.cancellation import check_cancelled
from namt_core.executor import Executor, Result, Shard, count_available_cores, map_in_threads
from namt_core.files import get_cache_directory
from namt_toolkit.executors.tasks import WorkerPool
from namt_toolkit.progress import track_progress


@dataclass(frozen=True)
class LocalExecutor:
    """The `Executor` that uses this machine's cores."""

    workers: int = field(default_factory=count_available_cores)
    """The number of cores that this process may use."""
    scratch_root: Path | None = None
    """The parent of scratch directories; a subdirectory of the cache directory by default."""

    is_cluster: ClassVar[bool] = False

    def close(self) -> None:
        """Do nothing: worker processes exit after an idle timeout."""

    def with_scratch_root(self, scratch_root: Path) -> Self:
        """Return a copy that creates its scratch directories in `scratch_root`."""
        return replace(self, scratch_root=scratch_root)

    def at_most(self, workers: int) -> Self:
        """Return a copy with at most `workers` workers, for shards that need much memory."""
        return replace(self, workers=min(self.workers, workers))

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Yield an empty temporary directory that every worker can access."""
        parent = (self.scratch_root or get_cache_directory() / "scratch").resolve()
        parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as directory:
            yield Path(directory)

    def map(
        self, function: Callable[[Shard], Result], shards: Iterable[Shard], description: str
    ) -> Iterator[Result]:
        """Map Python code over `shards` in worker processes."""
        return track_progress(
            self._map_in_processes(function, shards), description, length_hint(shards) or None
        )

    def map_threads(
        self,
        function: Callable[[Shard], Result],
        shards: Iterable[Shard],
        description: str,
        batch_size: int = 1,
    ) -> Iterator[Result]:
        """Map a kernel over `shards` in threads, each up to `batch_size` (at least 2) ahead."""
        results = map_in_threads(function, shards, self.workers, prefetch=max(2, batch_size))
        return track_progress(results, description, length_hint(shards) or None)

    def call(self, work: Callable[[Executor], Result], description: str) -> Result:
        """Run one stage in this process. `work` receives this executor."""
        return work(self)

    def limit_concurrent_stages(self, max_stage_count: int) -> Executor:
        """Return a thread-safe executor that runs at most `max_stage_count` calls at a time."""
        return ConcurrentStageExecutor(self.workers, self.scratch_root, Semaphore(max_stage_count))

    def _map_in_processes(
        self, function: Callable[[Shard], Result], shards: Iterable[Shard]
    ) -> Iterator[Result]:
        shard_iterator = iter(shards)
        first_shards = list(islice(shard_iterator, self.workers))
        process_count, shards = len(first_shards), chain(iter(first_shards), shard_iterator)
        del first_shards
        if process_count <= 1:
            yield from map(function, shards)
        else:
            from namt_toolkit.executors.processes import get_process_pool

            yield from self._map_on_pool(get_process_pool(process_count), function, shards)

    def _map_on_pool(
        self,
        pool: WorkerPool,
        function: Callable[[Shard], Result],
        shards: Iterable[Shard],
        batch_size: int = 1,
    ) -> Generator[Result, None, None]:
        from namt_toolkit.executors.tasks import map_tasks

        with self.scratch() as directory:
            yield from map_tasks(pool, directory, function, shards, batch_size)


@dataclass(frozen=True)
class ConcurrentStageExecutor(LocalExecutor):
    """Runs each stage in its own process, with concurrency limited by `stage_semaphore`."""

    stage_semaphore: Semaphore = field(default_factory=Semaphore)

    def call(self, work: Callable[[Executor], Result], description: str) -> Result:
        """Run one stage in a new process, once the semaphore is acquired."""
        from namt_toolkit.executors.processes import ProcessPool

        with self.stage_semaphore:
            check_cancelled()
            with closing(ProcessPool(1, self.workers)) as pool:
                [result] = self._map_on_pool(
                    pool, work, [LocalExecutor(self.workers, self.scratch_root)]
                )
        return result
