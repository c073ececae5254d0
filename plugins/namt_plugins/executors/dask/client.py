"""The connection to a Dask scheduler, and task submission through it."""

import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any
from uuid import uuid4

from distributed import Client, Future, KilledWorker

from namt_core.cancellation import POLL_INTERVAL_SECONDS, check_cancelled
from namt_core.errors import NamtError
from namt_core.progress import log
from namt_core.version import __version__
from namt_plugins.executors.dask.worker import create_entry_point

CONNECT_TIMEOUT_SECONDS, FIRST_WORKER_TIMEOUT_SECONDS = 5.0, 10.0
_REFRESH_INTERVAL_SECONDS = 2
_TASKS_PER_THREAD = 4


class _Client(Client):
    def start(self, **options: Any) -> None:
        try:
            super().start(**options)
        except BaseException:
            self.close()  # A half-open client would hang at interpreter exit.
            raise


def connect_client(address: str) -> Client:
    """Return a client of the scheduler at `address`, or raise `NamtError`."""
    try:
        return _Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False, name="namt")
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise NamtError(
            f"Cannot connect to a Dask scheduler at {address} ({error}). Use the address that "
            "'dask scheduler' printed. For tls://, also set the certificates in Dask's config."
        ) from None


class SchedulerConnection:
    """A thread-safe scheduler connection. All machines must mount `cache_directory`."""

    def __init__(self, client: Client, cache_directory: Path) -> None:
        self.client, self.cache_directory = client, cache_directory
        self._thread_counts: dict[str, int] = {}
        self._last_refresh_time = float("-inf")
        self._reserved_workers: set[str] = set()
        self._reservation_lock = Lock()

    def check_workers(self, shared_directory: Path) -> None:
        """Raise `NamtError` unless there are workers and all can write to `shared_directory`.

        This also checks their version, before any task runs. Workers that join later are checked at
        their first task.
        """
        with self.translate_connection_errors():
            try:
                self.client.wait_for_workers(1, FIRST_WORKER_TIMEOUT_SECONDS)
            except TimeoutError:
                raise NamtError(
                    "The Dask scheduler has no workers. Start some with 'dask worker "
                    f"{self.client.scheduler.address}', or wait until their jobs have started."
                ) from None
            results = self.client.run(
                create_entry_point(),
                *self.worker_requirements,
                str(shared_directory),
                on_error="return",
            )
        for result in results.values():
            if isinstance(result, ImportError | NamtError):
                raise NamtError(str(result))

    @property
    def worker_requirements(self) -> tuple[str, str]:
        """The namt version and the cache directory that every worker must use."""
        return __version__, str(self.cache_directory)

    def get_thread_counts(self) -> dict[str, int]:
        """Return the thread count of each current worker by address, refreshed periodically."""
        if time.monotonic() - self._last_refresh_time > _REFRESH_INTERVAL_SECONDS:
            with self.translate_connection_errors():
                previous_counts, self._thread_counts = self._thread_counts, self.client.nthreads()
            self._last_refresh_time = time.monotonic()
            if previous_counts and not self._thread_counts:
                log.warning("The Dask scheduler has no workers left. The run waits for new ones.")
        return self._thread_counts

    @contextmanager
    def reserve_worker(self) -> Iterator[str]:
        """Reserve a worker that has no other stage of this run, so that memory suffices."""
        while not (worker := self._try_reserve_worker()):
            check_cancelled()
            time.sleep(POLL_INTERVAL_SECONDS)
        try:
            yield worker
        finally:
            self._reserved_workers.remove(worker)

    def _try_reserve_worker(self) -> str | None:
        with self._reservation_lock:
            worker = next(
                (
                    address
                    for address in self.get_thread_counts()
                    if address not in self._reserved_workers
                ),
                None,
            )
            if worker:
                self._reserved_workers.add(worker)
            return worker

    @contextmanager
    def translate_connection_errors(self) -> Iterator[None]:
        """Convert connection failures inside the block to `NamtError`."""
        try:
            yield
        except Exception as error:
            if self.client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise NamtError(
                f"The Dask scheduler disconnected or cancelled a task ({error!r}). Restart it, "
                "and repeat the command: finished stages are cached."
            ) from None


@dataclass(frozen=True)
class DaskPool:
    """The `WorkerPool` of one map. Tasks contain only paths, so the scheduler handles no data."""

    connection: SchedulerConnection
    description: str
    worker: str | None = None
    """The address of the preferred worker."""

    @property
    def max_pending_tasks(self) -> int:
        """The maximum number of tasks that are running or have unread results."""
        return _TASKS_PER_THREAD * max(sum(self.connection.get_thread_counts().values()), 1)

    def submit_task(self, task_path: Path) -> Future:
        """Submit the task file `task_path` to the scheduler."""
        placement: dict[str, Any] = {"workers": [self.worker], "allow_other_workers": True}
        with self.connection.translate_connection_errors():
            return self.connection.client.submit(
                create_entry_point(),
                *self.connection.worker_requirements,
                str(task_path.parent),
                task_path.name,
                key=(self.description, uuid4().hex),
                **(placement if self.worker else {}),
            )

    def has_finished(self, future: Future) -> bool:
        """Return whether `future` is done, waiting one poll interval. Re-raise its exception."""
        with self.connection.translate_connection_errors():
            try:
                error = future.exception(POLL_INTERVAL_SECONDS)
            except TimeoutError:
                self.connection.get_thread_counts()
                return False
            if future.cancelled():
                future.result()
        if isinstance(error, KilledWorker):
            raise NamtError(
                f"{self.description}: {error.allowed_failures + 1} workers died while running "
                "this task. See the logs: give them more memory if it ran out, and set Dask's "
                "distributed.scheduler.worker-ttl to null if they missed their heartbeats."
            )
        if isinstance(error, ImportError):
            raise NamtError(str(error))
        if error:
            raise error
        return True

    def cancel_tasks(self, futures: list[Future]) -> None:
        """Cancel `futures`, unless the scheduler is unreachable."""
        with suppress(NamtError), self.connection.translate_connection_errors():
            self.connection.client.cancel(futures)
