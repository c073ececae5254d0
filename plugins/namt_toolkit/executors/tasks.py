"""Maps a function over shards in other processes, through a shared directory.

The function is written once, and each task's batch of shards has its own file. A worker writes a
results file, and appends log and progress events to an events file. A task may run more than once.
"""

import json
import logging
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cache
from itertools import islice
from pathlib import Path
from threading import Lock, Thread
from typing import Any, Protocol

from namt_core import progress
from namt_core.cancellation import check_cancelled
from namt_toolkit.executors.serialization import read_serialized, write_serialized

_FUNCTION_FILE = "function"
_MAX_CACHED_FUNCTIONS = 4
_EVICTION_INTERVAL_SECONDS = 10


class WorkerPool(Protocol):
    """Processes that call `run_task`."""

    @property
    def max_pending_tasks(self) -> int:
        """The maximum number of tasks that are running or have unread results."""

    def submit_task(self, task_path: Path) -> Any:
        """Submit the task file `task_path`, and return a future."""

    def has_finished(self, future: Any) -> bool:
        """Return whether `future` is done, waiting one poll interval. Re-raise its exception."""

    def cancel_tasks(self, futures: list[Any]) -> None:
        """Cancel the tasks of `futures`."""


def map_tasks(
    pool: WorkerPool,
    directory: Path,
    function: Callable[[Any], Any],
    shards: Iterable[Any],
    batch_size: int = 1,
) -> Iterator[Any]:
    """Yield `function(shard)` in order, with `batch_size` shards per task.

    `directory` must be accessible to the workers and used by this call only.
    """
    write_serialized(function, directory / _FUNCTION_FILE)
    shard_iterator = iter(shards)
    batches = enumerate(iter(lambda: list(islice(shard_iterator, batch_size)), []))
    pending: deque[tuple[Path, Any]] = deque()
    try:
        while True:
            for task_index, batch in islice(batches, max(pool.max_pending_tasks - len(pending), 0)):
                task_path = directory / str(task_index)
                write_serialized(batch, task_path)
                task_path.with_suffix(".events").touch()
                pending.append((task_path, pool.submit_task(task_path)))
            if not pending:
                return
            _wait_for_task(pool, *pending[0])
            yield from _collect_results(pending.popleft()[0])
    finally:
        if pending:
            pool.cancel_tasks([future for _, future in pending])


def _wait_for_task(pool: WorkerPool, task_path: Path, future: Any) -> None:
    with closing(_EventReader(task_path.with_suffix(".events"))) as event_reader:
        while not pool.has_finished(future):
            check_cancelled()
            event_reader.forward_events()


def _collect_results(task_path: Path) -> list[Any]:
    results: list[Any] = read_serialized(task_path.with_suffix(".results"))
    for suffix in ("", ".events", ".results"):
        task_path.with_suffix(suffix).unlink()
    return results


class _EventReader:
    """Replays a worker's log and progress events in this process."""

    def __init__(self, path: Path) -> None:
        self._path, self._offset = path, 0
        self._bars: dict[int, progress.ProgressBar] = defaultdict(progress.ProgressBar)

    def forward_events(self) -> None:
        # Reopen the file: NFS guarantees only close-to-open consistency.
        with self._path.open("rb") as file:
            file.seek(self._offset)
            lines = [line for line in file if line.endswith(b"\n")]
        self._offset += sum(map(len, lines))
        for event in map(json.loads, lines):
            if "level" in event:
                progress.log.log(event["level"], "%s", event["text"])
            else:
                self._bars[event.pop("bar")].show(**event)

    def close(self) -> None:
        try:
            self.forward_events()
        finally:
            for bar in self._bars.values():
                bar.close()


_functions: dict[Path, Callable[[Any], Any]] = {}
_functions_lock = Lock()


def run_task(task_path: Path) -> None:
    """Run the task file `task_path` in a worker, and write its results file."""

    def send_event(event: dict[str, Any]) -> None:
        check_cancelled()
        with task_path.with_suffix(".events").open("a", encoding="utf-8") as file:
            file.write(json.dumps(event) + "\n")

    progress.log.setLevel(logging.INFO)
    token = progress.relay.set(send_event)
    try:
        function = _load_function(task_path.with_name(_FUNCTION_FILE))
        write_serialized(
            list(map(function, read_serialized(task_path))), task_path.with_suffix(".results")
        )
    finally:
        progress.relay.reset(token)


def _load_function(path: Path) -> Callable[[Any], Any]:
    """Return the function in `path`, which is loaded once for all tasks of a map."""
    with _functions_lock:
        _start_eviction_thread()
        function = _functions.pop(path, None)
        _evict_functions(_MAX_CACHED_FUNCTIONS - 1)
        _functions[path] = read_serialized(path, mapped=True) if function is None else function
        return _functions[path]


def _evict_functions(max_count: int) -> None:
    """Evict the functions of finished maps, and all but the `max_count` most recently used."""
    for age, path in enumerate(reversed(list(_functions))):
        if age >= max_count or not path.exists():
            del _functions[path]


@cache
def _start_eviction_thread() -> None:
    """Evict periodically, so that an idle worker releases memory and deleted files."""

    def evict_periodically() -> None:
        while True:
            time.sleep(_EVICTION_INTERVAL_SECONDS)
            with _functions_lock:
                _evict_functions(_MAX_CACHED_FUNCTIONS)

    Thread(target=evict_periodically, daemon=True).start()
