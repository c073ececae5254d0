"""A content-addressed cache of training stages, keyed by a hash of all their inputs."""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from namt_core.cancellation import run_graph
from namt_core.code_hash import hash_code
from namt_core.errors import NamtError
from namt_core.executor import Executor
from namt_core.files import get_cache_directory
from namt_core.progress import log
from namt_core.storage.locks import acquire_file_lock
from namt_core.version import __version__

STAGE_RECORD_FILE = "stage.json"


def hash_file(path: Path) -> str:
    """Return the SHA-256 of the file's content, memoized until the file changes."""
    status = path.stat()
    return _hash_file(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _hash_file(path: Path, *file_identity: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class StageContext(NamedTuple):
    """The argument of `Stage.build`."""

    output_directory: Path
    """An empty directory, which becomes the cached result if the build succeeds."""
    inputs: dict[str, Path | None]
    """The directories of the stage's direct and transitive inputs, by slot."""
    checkpoints: Path
    """A directory that persists if the run is killed."""
    executor: Executor


@dataclass(frozen=True, eq=False)
class Stage:
    """A cacheable unit of training."""

    name: str
    cache_key_inputs: Any
    """Everything that determines the result apart from `inputs`, as a JSON value."""
    build: Callable[[StageContext], None]
    inputs: Mapping[str, "Stage | None"] = field(default_factory=dict)
    validate_inputs: Callable[[Any], None] | None = None
    """Called with the config before any stage runs, to reject invalid input files early."""

    @cached_property
    def key(self) -> str:
        """The name of the stage's cache directory: its kind and a hash of its inputs."""
        inputs = {name: stage.key for name, stage in sorted(self.inputs.items()) if stage}
        # Not sorted: the order of corpora, for example, affects the result.
        content = json.dumps([__version__, hash_code(self.build), self.cache_key_inputs, inputs])
        return f"{self.name.partition('.')[0]}-{hashlib.sha256(content.encode()).hexdigest()[:20]}"

    @cached_property
    def ancestors(self) -> dict[str, "Stage | None"]:
        """The direct and transitive inputs by slot, each after its own inputs."""
        ancestors: dict[str, Stage | None] = {}
        for stage in filter(None, self.inputs.values()):
            ancestors |= stage.ancestors
        return ancestors | dict(self.inputs)


@dataclass(frozen=True)
class StageCache:
    """A directory of finished stages, which concurrent runs may share."""

    root: Path = field(default_factory=lambda: get_cache_directory() / "stages")

    def __post_init__(self) -> None:
        # Workers have a different working directory.
        object.__setattr__(self, "root", self.root.absolute())

    def get_directory(self, stage: Stage) -> Path:
        """Return the output directory of `stage`, which may not exist yet."""
        return self.root / stage.key

    def has_stage(self, stage: Stage) -> bool:
        """Return whether `stage` is cached, with all its files intact."""
        return is_stage_intact(self.get_directory(stage))

    def get_duration(self, stage: Stage) -> float:
        """Return the build duration of a cached stage, in seconds."""
        return float(read_stage_record(self.get_directory(stage))["seconds"])

    def run(self, stage: Stage, executor: Executor) -> Path:
        """Return the output directory of `stage`, building it and its inputs if not cached."""
        directory = self.get_directory(stage)
        if not self.has_stage(stage):
            inputs = self.run_all(stage.ancestors, executor)
            self.root.mkdir(parents=True, exist_ok=True)
            wait_message = f"{stage.name}: waiting for another run that is building it"
            with acquire_file_lock(self.get_lock_path(stage.key), wait_message):
                if not self.has_stage(stage):
                    self._run_build(stage, inputs, executor)
        with suppress(OSError):  # A shared cache may belong to another user.
            os.utime(directory / STAGE_RECORD_FILE)
        return directory

    def run_all(
        self, stages: Mapping[str, Stage | None], executor: Executor, max_concurrent_stages: int = 1
    ) -> dict[str, Path | None]:
        """Run `stages`, and return their output directories by slot.

        At most `max_concurrent_stages` run at a time locally, and one per worker on a cluster.
        """
        missing = self._find_missing(stages.values())
        if len(missing) > 1 and (executor.is_cluster or max_concurrent_stages > 1):
            stage_executor = executor.limit_concurrent_stages(max_concurrent_stages)
            inputs = {key: self._find_missing(s.ancestors.values()) for key, s in missing.items()}
            run_graph(lambda key: self.run(missing[key], stage_executor), inputs)
        return {name: self.run(s, executor) if s else None for name, s in stages.items()}

    def _find_missing(self, stages: Iterable[Stage | None]) -> dict[str, Stage]:
        """Return the uncached stages and their uncached ancestors by key, inputs first."""
        uncached = [stage for stage in stages if stage and not self.has_stage(stage)]
        required = chain.from_iterable((*stage.ancestors.values(), stage) for stage in uncached)
        return {stage.key: stage for stage in required if stage and not self.has_stage(stage)}

    def get_lock_path(self, key: str) -> Path:
        """Return the lock file that a run holds while it builds the stage `key`."""
        return self.root / f"{key}.lock"

    def _run_build(self, stage: Stage, inputs: dict[str, Path | None], executor: Executor) -> None:
        work_directory = self.root / f"{stage.key}.unfinished"
        attempts, checkpoints = work_directory / "attempts", work_directory / "checkpoints"
        if (self.get_directory(stage) / STAGE_RECORD_FILE).exists():
            log.warning("%s: its cached files are corrupt, so it runs again", stage.name)
        for stale_directory in (attempts, self.get_directory(stage)):
            shutil.rmtree(stale_directory, ignore_errors=True)
        checkpoints.mkdir(parents=True, exist_ok=True)
        attempt = partial(_run_attempt, stage.name, stage.build, inputs, checkpoints)
        try:
            executor.with_scratch_root(attempts).call(attempt, stage.name).rename(
                self.get_directory(stage)
            )
        except OSError as error:
            if error.filename:
                raise
            raise NamtError(
                f"{stage.name} failed in {self.root}: {error.strerror or error}. If that disk is "
                "full, free it with 'namt cache --prune', or set NAMT_CACHE to a larger one."
            ) from error
        finally:
            shutil.rmtree(attempts, ignore_errors=True)
        shutil.rmtree(work_directory, ignore_errors=True)
        log.info("%s: done in %.1f s", stage.name, self.get_duration(stage))


def _run_attempt(
    name: str,
    build: Callable[[StageContext], None],
    inputs: dict[str, Path | None],
    checkpoints: Path,
    executor: Executor,
) -> Path:
    """Build a stage in a unique directory, since an abandoned worker may still be writing."""
    from namt_core.array_io import require_complete_arrays

    assert executor.scratch_root is not None
    (output_directory := executor.scratch_root / uuid4().hex).mkdir(parents=True)
    log.info("%s: running", name)
    start = time.perf_counter()
    build(StageContext(output_directory, inputs, checkpoints, executor))
    require_complete_arrays(output_directory)
    seconds = round(time.perf_counter() - start, 2)
    record = {"seconds": seconds, "files": _hash_files(output_directory)}
    (output_directory / STAGE_RECORD_FILE).write_text(json.dumps(record), "utf-8")
    return output_directory


def _hash_files(directory: Path) -> dict[str, str]:
    paths = (p for p in directory.rglob("*") if p.is_file() and p != directory / STAGE_RECORD_FILE)
    return {path.relative_to(directory).as_posix(): hash_file(path) for path in sorted(paths)}


def is_stage_intact(directory: Path) -> bool:
    """Return whether `directory` has exactly the files of a finished build. Hashes are memoized."""
    with suppress(FileNotFoundError, KeyError):  # Another run may be replacing the stage.
        return bool(read_stage_record(directory)["files"] == _hash_files(directory))
    return False


def read_stage_record(directory: Path) -> dict[str, Any]:
    """Return the record of the stage in `directory`, or `{}` if it is missing or corrupt."""
    with suppress(FileNotFoundError, ValueError, TypeError):
        return dict(json.loads((directory / STAGE_RECORD_FILE).read_bytes()))
    return {}
