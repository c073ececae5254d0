"""Tracks the files of the running command, so that it cannot overwrite one that it reads.

Readers call `register_input`, and writers `namt_toolkit.output_files.register_output`. If both name
one file, the later call raises.
"""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any, NamedTuple

from namt_core.errors import NamtError


class FileUses(NamedTuple):
    """The files that a command uses, as results of `get_file_identity`."""

    arguments: list[object]
    inputs: set[object]
    pending_outputs: dict[object, object]
    """The name of each output that is not complete yet."""


file_uses: ContextVar[FileUses] = ContextVar("file_uses")


def get_file_identity(file: Path | IO[Any]) -> object:
    """Return a key that all links to a regular file share. A pipe or device gets a unique key."""
    # An in-memory stream has no descriptor, and a closed standard stream is None.
    with suppress(OSError, ValueError, AttributeError):
        if isinstance(file, Path) and not file.exists():
            return object() if file.as_posix() == "-" else file.resolve()
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return object()


@contextmanager
def guard_files(standard_input: IO[Any]) -> Iterator[None]:
    """Track the files of one command."""
    token = file_uses.set(FileUses([], {get_file_identity(standard_input)}, {}))
    try:
        yield
    finally:
        file_uses.reset(token)


def register_arguments(values: Iterable[object]) -> None:
    """Record the paths among a command's parsed arguments. An output may occur only once."""
    uses = file_uses.get()
    items = (item for v in values for item in (v if isinstance(v, list | tuple) else [v]))
    uses.arguments.extend(get_file_identity(item) for item in items if isinstance(item, Path))
    for identity, name in uses.pending_outputs.items():
        reject_overwrite(name, uses.arguments.count(identity) > 1)


def register_input(path: Path) -> Path:
    """Record that the command reads `path`, and return it. Raise `NamtError` for an output."""
    if uses := file_uses.get(None):
        uses.inputs.add(identity := get_file_identity(path))
        reject_overwrite(uses.pending_outputs.get(identity), identity in uses.pending_outputs)
    return path


def reject_overwrite(name: object, is_in_use: bool) -> None:
    """Raise `NamtError` for the output `name` if `is_in_use`."""
    if is_in_use:
        raise NamtError(
            f"The output would overwrite {name}, which this command also uses. Choose another file."
        )
