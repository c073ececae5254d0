"""Atomic file replacement."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write, and rename it to `path` if the block succeeds.

    Readers see either the previous file or the complete new one. The temporary file is a hidden
    sibling of `path` with the suffix `.partial`, and is deleted if the block raises.
    """
    # A process id is not unique among the machines that share a directory.
    temporary_path = path.with_name(f".{path.name}.{os.urandom(8).hex()}.partial")
    try:
        yield temporary_path
        temporary_path.replace(path)
    except OSError as error:
        # Report `path` to the user. A write to a full disk raises without a file name.
        if error.errno and error.filename in (None, str(temporary_path)):
            error.filename = str(path)
        raise
    finally:
        temporary_path.unlink(missing_ok=True)
