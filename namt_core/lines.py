"""Reads text files line by line, with errors that name the file and line."""

import codecs
import io
import lzma
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

from namt_core.errors import NamtError
from namt_core.file_guard import register_input
from namt_core.limits import MAX_FILE_LINE_CHARACTERS

ENCODING_HINT = "Save it as UTF-8, or specify its encoding, as in --encoding gbk or utf-16."

# Maps undecodable bytes to NUL. Valid text has no NUL, and UTF-16 decoded as UTF-8 has many, so
# one check detects both errors.
codecs.register_error("namt.mark", lambda error: ("\0", error.end))


def iter_lines(
    path: Path | None, encoding: str = "utf-8", max_characters: int = MAX_FILE_LINE_CHARACTERS
) -> Iterator[str]:
    """Yield the lines of a plain or compressed file, or of standard input if `path` is None.

    Only LF and CRLF end a line. Line terminators and byte order marks are removed.

    Raises:
        NamtError: The file cannot be read, is not valid in `encoding`, has only CR as its line
            terminator, or has a line longer than `max_characters`, which is not read whole.
    """
    from xopen import xopen

    name = path or "standard input"
    try:
        with (
            xopen(register_input(Path(path)), "rb", threads=0)
            if path
            else nullcontext(sys.stdin.buffer) as stream
        ):
            yield from decode_lines(stream, str(name), encoding, max_characters)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or error
        raise NamtError(f"Cannot read {name}: {reason}. Check the path and the file.") from error


def read_lines(path: Path | None, encoding: str = "utf-8") -> list[str]:
    """Return the lines of `iter_lines` as a list."""
    return list(iter_lines(path, encoding))


def decode_lines(stream: BinaryIO, name: str, encoding: str, max_characters: int) -> Iterator[str]:
    """Yield the lines of `stream` as `iter_lines` does. `name` identifies it in errors."""
    try:
        text = io.TextIOWrapper(stream, encoding, errors="namt.mark", newline="\n")
    except LookupError as error:
        raise NamtError(f"'{encoding}' is not an encoding. Try utf-8, gbk or utf-16.") from error
    try:
        for line_number, line in enumerate(iter(lambda: text.readline(max_characters + 3), ""), 1):
            if "\0" in line:
                raise NamtError(
                    f"{name}, line {line_number}: this is not {encoding}. {ENCODING_HINT}"
                )
            if line_number == 1 and not line.endswith("\n") and "\r" in line[:-1]:
                raise NamtError(f"{name} has CR (classic Mac) line ends. Save it with LF or CRLF.")
            line = line.removesuffix("\n").removesuffix("\r").removeprefix("\ufeff")
            if len(line) > max_characters:
                raise NamtError(
                    f"{name}, line {line_number}: The line exceeds {max_characters:,} characters. "
                    "Split it."
                )
            yield line
    except UnicodeError as error:
        raise NamtError(f"{name}, line 1: this is not {encoding}. {ENCODING_HINT}") from error
    finally:
        if not text.closed:
            text.detach()


def require_same_length(*files: tuple[object, int]) -> None:
    """Raise `NamtError` unless all `files`, each a (name, line count), have equal line counts."""
    (first, expected), *others = files
    for name, count in others:
        if count != expected:
            raise NamtError(
                f"{first} has {expected:,} lines but {name} has {count:,}. "
                "The files must be aligned line by line. Add or remove lines so that they match."
            )
