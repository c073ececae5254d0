"""Opens a command's output files, and refuses to overwrite its inputs or a file of a model."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path
from typing import IO, Any, TextIO

from namt_core.errors import NamtError
from namt_core.file_guard import file_uses, get_file_identity, reject_overwrite
from namt_core.storage.manifest import MANIFEST_FILE
from namt_toolkit.atomic_files import replace_atomically


@contextmanager
def open_atomic(path: Path | None, in_place_of: Path | None = None) -> Iterator[TextIO]:
    """Open a UTF-8 text file that replaces `path` atomically. Write bytes to its `buffer`.

    Args:
        path: None or `-` is standard output. The suffix .gz, .bz2, .xz or .zst selects compression.
        in_place_of: An input that `path` may be. It is then first copied to `NAME.bak`, or to
            `NAME.bak2` and so on if that exists.

    Raises:
        NamtError: The running command reads `path`, or it is a file of a model.
    """
    if path is None or path.as_posix() in ("-", "/dev/stdout"):
        register_output(sys.stdout)
        yield sys.stdout
        return
    if not path.parent.is_dir():
        raise NamtError(
            f"Cannot write {path}: the directory {path.parent} does not exist. Create it first."
        )
    from xopen import xopen

    is_in_place = register_output(path, in_place_of)
    # Write to a pipe or a device directly, since a rename would replace it.
    is_device = path.exists() and not path.is_file()
    suffix = path.suffix[1:].lower()
    compression = suffix if suffix in ("gz", "bz2", "xz", "zst") else None
    with nullcontext(path) if is_device else replace_atomically(path.resolve()) as written_path:
        with xopen(written_path, "wt", threads=0, newline="", format=compression) as file:
            if path.is_file():
                shutil.copymode(path, written_path)
            yield file
        if uses := file_uses.get(None):  # The command may read the complete output.
            uses.pending_outputs.pop(get_file_identity(path), None)
        if is_in_place:
            backups = (Path(f"{path}.bak{number if number > 1 else ''}") for number in count(1))
            with replace_atomically(next(p for p in backups if not os.path.lexists(p))) as backup:
                shutil.copy2(path, backup)


def register_output(file: Path | IO[Any], in_place_of: Path | None = None) -> bool:
    """Raise `NamtError` if writing `file` would destroy data. Call it before long work.

    Args:
        file: The output's path, or standard output.
        in_place_of: The one input that `file` may replace.

    Returns:
        Whether `file` is `in_place_of`.
    """
    identity = get_file_identity(file)
    is_in_place = in_place_of is not None and identity == get_file_identity(in_place_of)
    if isinstance(file, Path):
        _reject_model_file(file)
    if uses := file_uses.get(None):
        name = file if isinstance(file, Path) else "the file of standard output"
        max_argument_count = isinstance(file, Path) + is_in_place
        reject_overwrite(name, uses.arguments.count(identity) > max_argument_count)
        if not is_in_place:
            reject_overwrite(name, identity in uses.inputs)
            uses.pending_outputs[identity] = name
    return is_in_place


def _reject_model_file(path: Path) -> None:
    for directory in (resolved := path.resolve()).parents:
        with suppress(OSError, ValueError, KeyError, TypeError):
            names = [MANIFEST_FILE, *json.loads((directory / MANIFEST_FILE).read_bytes())["files"]]
            if resolved.relative_to(directory).as_posix() in names:
                raise NamtError(
                    f"The output would overwrite {path}, a file of a model. Choose another file."
                )
