"""The Dask executor."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from operator import length_hint
from pathlib import Path
from typing import Any, ClassVar

from distributed import get_client, secede

from namt_core.errors import NamtError
from namt_core.executor import Executor, Result, Shard, count_available_cores
from namt_core.files import get_cache_directory
from namt_plugins.executors.dask.client import DaskPool, SchedulerConnection, connect_client
from namt_toolkit.executors.local import LocalExecutor
from namt_toolkit.progress import track_progress


@dataclass(frozen=True)
class DaskExecutor(LocalExecutor):
    """Runs each stage on a worker, which distributes the shards of its maps to all workers."""

    connection: SchedulerConnection = field(kw_only=True)

    is_cluster: ClassVar[bool] = True

    def __reduce__(self) -> tuple[Any, ...]:
        # Nested maps run serially: shards that wait for other shards could deadlock the workers.
        return LocalExecutor, (1, self.scratch_root)

    def map(
        self, function: Callable[[Shard], Result], shards: Iterable[Shard], description: str
    ) -> Iterator[Result]:
        """Map `function` over `shards` on the workers, with one shard per task."""
        return self.map_threads(function, shards, description)

    def map_threads(
        self,
        function: Callable[[Shard], Result],
        shards: Iterable[Shard],
        description: str,
        batch_size: int = 1,
    ) -> Iterator[Result]:
        """Map `function` over `shards` on the workers, with `batch_size` shards per task."""
        results = self._map_on_pool(
            DaskPool(self.connection, description), function, shards, batch_size
        )
        return track_progress(results, description, length_hint(shards) or None)

    def call(self, work: Callable[[Executor], Result], description: str) -> Result:
        """Run one stage on a reserved worker."""
        with self.connection.reserve_worker() as worker:
            run_stage = partial(_run_stage_on_worker, self.workers, self.scratch_root)
            [result] = self._map_on_pool(
                DaskPool(self.connection, description, worker), run_stage, [work]
            )
        return result

    def close(self) -> None:
        """Close the client, which cancels its pending tasks."""
        self.connection.client.close()

    def limit_concurrent_stages(self, max_stage_count: int) -> Executor:
        """Return this executor, which is thread-safe and runs one stage per worker."""
        return self


def _run_stage_on_worker(
    thread_count: int, scratch_root: Path | None, work: Callable[[Executor], Result]
) -> Result:
    secede()  # Frees this worker thread for the shards that the stage may wait for.
    connection = SchedulerConnection(get_client(), get_cache_directory())
    return work(
        DaskExecutor(
            min(thread_count, count_available_cores()), scratch_root, connection=connection
        )
    )


def create_dask_executor(thread_count: int, scheduler: str | None) -> DaskExecutor:
    """Connect to the address `scheduler`, and verify that its workers can run tasks."""
    if not scheduler:
        raise NamtError("Dask needs a scheduler's address. Add --scheduler tcp://HOST:8786.")
    executor = DaskExecutor(
        thread_count,
        connection=SchedulerConnection(connect_client(scheduler), get_cache_directory().resolve()),
    )
    try:
        with executor.scratch() as shared_directory:
            executor.connection.check_workers(shared_directory)
    except BaseException:
        executor.close()
        raise
    return executor
