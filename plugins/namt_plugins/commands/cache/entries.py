"""Lists and deletes the entries of a stage cache."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from filelock import FileLock, Timeout

from namt_core.training.stage_cache import STAGE_RECORD_FILE, StageCache, read_stage_record


class StoredStage(NamedTuple):
    """An entry of the stage cache."""

    key: str
    size_bytes: int
    duration_seconds: float | None
    """The build duration, or None if the stage is unfinished."""
    last_used: float


def iter_stages(cache: StageCache) -> Iterator[StoredStage]:
    """Yield every finished or unfinished entry of the cache."""
    for directory in sorted(cache.root.glob("*-*/")):
        record_path = directory / STAGE_RECORD_FILE
        is_finished = record_path.exists()
        if is_finished or directory.suffix == ".unfinished":
            size = sum(file.stat().st_size for file in directory.rglob("*") if file.is_file())
            last_used = (record_path if is_finished else directory).stat().st_mtime
            duration = read_stage_record(directory).get("seconds")
            yield StoredStage(directory.name, size, duration, last_used)


def remove_stage(cache: StageCache, key: str) -> bool:
    """Delete the entry `key` and return True, or return False if a run is building it."""
    lock_path = cache.get_lock_path(key.removesuffix(".unfinished"))
    with suppress(Timeout), FileLock(lock_path, timeout=0):
        # Delete the record first, so that a partly deleted stage counts as absent.
        (cache.root / key / STAGE_RECORD_FILE).unlink(missing_ok=True)
        shutil.rmtree(cache.root / key)
        return True
    return False
