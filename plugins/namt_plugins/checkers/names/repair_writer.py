"""Writes a repaired translation, in its own format and encoding."""

import codecs
from collections.abc import Sequence
from pathlib import Path

from xopen import xopen

from namt_core.contracts.document_format import Content, DocumentFormat
from namt_core.errors import NamtError
from namt_plugins.checkers.names.job import InputFile
from namt_toolkit.documents.content import replace_span
from namt_toolkit.documents.reading import read_file_bytes
from namt_toolkit.names.findings import Finding, apply_repairs, list_repairs
from namt_toolkit.output_files import open_atomic


def write_repaired_file(
    translation: InputFile, findings: Sequence[Finding], encoding: str, path: Path
) -> None:
    """Copy the file of `translation` to `path`, with the fixable `findings` repaired."""
    if translation.document is None:
        fixed = apply_repairs(translation.lines, findings)
        data = _repair_text(translation.path, translation.lines, fixed, encoding)
    elif any(finding.fixable for finding in findings):
        data = _repair_document(translation.document, findings)
    else:
        data = read_file_bytes(translation.path)
    with open_atomic(path, in_place_of=translation.path) as output_file:
        output_file.buffer.write(data)


def _repair_document(document: DocumentFormat, findings: Sequence[Finding]) -> bytes:
    contents: dict[int, Content] = {}
    for index, span, text in list_repairs(findings):
        segment = document.segments[index]
        content = contents.get(index) or segment.target or segment.source
        contents[index] = replace_span(content, *span, text)
    return document.serialize(contents, is_translation=False)


def _repair_text(
    original: Path, lines: Sequence[str], fixed: Sequence[str], encoding: str
) -> bytes:
    """Return the bytes of `original`, with each of `lines` replaced by its counterpart in `fixed`.

    `lines` is the decoded content of `original`, without byte order mark and line terminators.
    """
    with xopen(original, "rb", threads=0) as file:
        data = file.read()
    codec = _get_round_trip_codec(encoding, data)
    rows = data.decode(codec).split("\n")
    for index, (old, new) in enumerate(zip(lines, fixed, strict=True)):
        if old != new:
            if index >= len(rows) or old not in rows[index]:
                raise NamtError(f"{original} changed while it was checked. Give a plain file.")
            rows[index] = rows[index].replace(old, new, 1)
    try:
        return "\n".join(rows).encode(codec)
    except UnicodeEncodeError as error:
        raise NamtError(
            f"A repair needs '{error.object[error.start]}', which {encoding} lacks. "
            "Save the files as UTF-8."
        ) from error


def _get_round_trip_codec(encoding: str, data: bytes) -> str:
    """Return a codec that decodes a byte order mark as a character, and so preserves it."""
    name = codecs.lookup(encoding).name.removesuffix("-sig")
    if name not in ("utf-16", "utf-32"):
        return name
    return f"{name}-be" if data.startswith("\ufeff".encode(f"{name}-be")) else f"{name}-le"
