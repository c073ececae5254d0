"""Selects the format of a file, and parses it."""

import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path, PurePath
from typing import BinaryIO

from namt_core.contracts.document_format import DocumentFormat, DocumentOptions
from namt_core.errors import NamtError, format_suggestion
from namt_core.file_guard import register_input
from namt_core.registry import Registry, load_installed_registry

PLAIN_TEXT = "text"
"""The format name that selects plain lines, whatever the extension."""

MAX_DOCUMENT_BYTES = 256 * 2**20

_COMPRESSION_SUFFIX = re.compile(r"\.(?:bz2|gz|xz|zst)$")
_SAVE_AS_DOCX, _EXPORT_TEXT = "Save it as DOCX.", "Export its text, or XLIFF from a CAT tool."
_UNSUPPORTED_EXTENSIONS = {
    **dict.fromkeys(["doc", "docm", "odt", "pages", "pdf", "rtf", "wps"], _SAVE_AS_DOCX),
    **dict.fromkeys(["epub", "idml", "odp", "ods", "ppt", "pptx", "xls", "xlsx"], _EXPORT_TEXT),
    **dict.fromkeys(["gif", "jpeg", "jpg", "png", "tif", "tiff"], "Extract its text with OCR."),
    **dict.fromkeys(["7z", "rar", "sdlppx", "xlz", "zip"], "Extract the files from it."),
    "mo": "Use the PO file that it was compiled from.",
    "sdltm": "Export it as TMX.",
}
_SIGNATURE_BYTES = 8
_UNSUPPORTED_SIGNATURES = {
    b"%PDF-": "pdf",
    b"{\\rtf": "rtf",
    b"\xd0\xcf\x11\xe0": "doc",
    b"\x89PNG": "png",
    b"\xff\xd8\xff": "jpeg",
}


def list_formats(registry: Registry | None = None) -> list[str]:
    """Return the names of the document formats. Each is a file extension without the dot."""
    return (registry or load_installed_registry()).list_names("document_format")


def select_format(
    path: str | PurePath | None, format_name: str | None = None, registry: Registry | None = None
) -> str | None:
    """Return `format_name`, or else the format for the extension of `path`. None is plain text.

    Raises:
        NamtError: `format_name` is unknown, or the extension is that of an unsupported format.
    """
    names = list_formats(registry)
    if format_name:
        format_name = format_name.lower()
        if format_name not in (*names, PLAIN_TEXT):
            hint = format_suggestion(format_name, [*names, PLAIN_TEXT])
            raise NamtError(f"Unknown document format '{format_name}'. {hint}")
        return None if format_name == PLAIN_TEXT else format_name
    extension = PurePath(_COMPRESSION_SUFFIX.sub("", str(path or "").lower())).suffix[1:]
    if extension in names:
        return extension
    if extension in _UNSUPPORTED_EXTENSIONS:
        raise _create_unsupported_error(str(path), extension)
    return None


def parse_document(
    data: bytes, format_name: str, options: DocumentOptions, registry: Registry | None = None
) -> DocumentFormat:
    """Parse `data` as `format_name`. Raise `NamtError` if it is malformed or too large."""
    if len(data) > MAX_DOCUMENT_BYTES:
        raise NamtError(f"{options.name} exceeds {MAX_DOCUMENT_BYTES:,} bytes. Split it.")
    component = (registry or load_installed_registry()).get("document_format", format_name)
    _reject_unsupported_signature(data, options.name)
    return component.resolve()(data, options)


def read_document(
    path: Path,
    languages: tuple[str, str],
    format_name: str | None = None,
    encoding: str = "utf-8",
    registry: Registry | None = None,
) -> DocumentFormat | None:
    """Parse the file at `path`, or return None if it is plain text.

    Args:
        path: The file.
        languages: The source and target language codes.
        format_name: Overrides the extension of `path`.
        encoding: Applies to a text format without a byte order mark or a declared encoding.
        registry: The components to choose from. By default, those installed.
    """
    if not (format_name := select_format(path, format_name, registry)):
        require_plain_text(path)
        return None
    options = DocumentOptions(str(path), *languages, encoding)
    return parse_document(read_file_bytes(path), format_name, options, registry)


def read_file_bytes(path: Path, max_bytes: int = MAX_DOCUMENT_BYTES + 1) -> bytes:
    """Return at most `max_bytes` of the plain or compressed file at `path`."""
    with open_binary(path) as file:
        return file.read(max_bytes)


@contextmanager
def open_binary(path: Path) -> Iterator[BinaryIO]:
    """Open a plain or compressed input file. Raise `NamtError` if reading it fails."""
    from xopen import xopen

    try:
        with xopen(register_input(path), "rb", threads=0) as file:
            yield file
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or error
        raise NamtError(f"Cannot read {path}: {reason}. Check the path and the file.") from error


def require_plain_text(path: Path | None) -> None:
    """Raise `NamtError` if `path`, or else standard input, is in a known binary format."""
    if path is None:
        stream = sys.stdin.buffer
        head = stream.peek(_SIGNATURE_BYTES) if isinstance(stream, BufferedReader) else b""
    else:
        head = read_file_bytes(path, _SIGNATURE_BYTES) if path.is_file() else b""
    name = str(path or "Standard input")
    _reject_unsupported_signature(head, name)
    if head.startswith(b"PK\3\4"):
        raise NamtError(
            f"{name} is a zip archive, such as a DOCX file, and not plain text. "
            "For a Word document, give a file with the extension .docx."
        )


def _reject_unsupported_signature(data: bytes, name: str) -> None:
    for signature, extension in _UNSUPPORTED_SIGNATURES.items():
        if data.startswith(signature):
            raise _create_unsupported_error(name, extension)


def _create_unsupported_error(name: str, extension: str) -> NamtError:
    # A DOCX file with a password has the container of a DOC file.
    label = "DOC or encrypted Office" if extension == "doc" else extension.upper()
    return NamtError(
        f"{name} is in the {label} format, which namt does not read. "
        f"{_UNSUPPORTED_EXTENSIONS[extension]}"
    )
