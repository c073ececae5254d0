"""Atomic directory replacement: a failure leaves either the complete old or new directory."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from namt_core.errors import NamtError


def get_backup_path(directory: Path) -> Path:
    """Return the path of the previous directory between the two renames of a replacement."""
    return directory.with_name(f".{directory.name}.saving") / "old"


@contextmanager
def replace_directory(directory: Path) -> Iterator[Path]:
    """Yield an empty directory that replaces `directory` if the block succeeds.

    Raises:
        NamtError: If another process is replacing `directory`.
    """
    from filelock import FileLock, Timeout  # Loading a model does not need this slow import.

    backup = get_backup_path(directory)
    staging, lock = backup.with_name("new"), FileLock(backup.with_name("lock"))
    backup.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise NamtError(f"Another run is writing {directory}. Choose another --out.") from None
    try:
        # A previous run may have been killed.
        _recover_interrupted_swap(directory, backup, staging)
        staging.mkdir()
        yield staging
        if directory.exists():
            shutil.copymode(directory, staging)
            directory.rename(backup)
        staging.rename(directory)
    finally:
        try:
            _recover_interrupted_swap(directory, backup, staging)
        finally:
            lock.release()
        with suppress(OSError):
            backup.with_name("lock").unlink(missing_ok=True)
            backup.parent.rmdir()


def _recover_interrupted_swap(directory: Path, backup: Path, staging: Path) -> None:
    """Roll back a partial swap, and delete the temporary directories."""
    if backup.exists() and staging.exists():
        backup.rename(directory)
    for leftover in (backup, staging):
        shutil.rmtree(leftover, ignore_errors=True)
