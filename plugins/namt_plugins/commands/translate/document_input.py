"""The part of `namt translate` that handles documents, such as DOCX and XLIFF files."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from namt_core.contracts.document_format import DocumentFormat, DocumentOptions
from namt_core.errors import NamtError
from namt_core.progress import log
from namt_core.registry import Registry
from namt_toolkit.documents.reading import (
    MAX_DOCUMENT_BYTES,
    parse_document,
    read_file_bytes,
    select_format,
)

InputFormatOption = Annotated[
    str | None,
    typer.Option(
        "--input-format",
        metavar="FORMAT",
        help="text, srt, vtt, ass, html, md, docx, xliff, po or tmx. By default, the extension.",
    ),
]
RetranslateOption = Annotated[
    bool, typer.Option("--retranslate", help="Replace existing targets in XLIFF, PO and TMX.")
]


def check_document_options(
    format_name: str, output: Path | None, line_options: Mapping[str, object], registry: Registry
) -> None:
    """Raise `NamtError` if one of `line_options` is set, or `output` does not suit the format."""
    if option := next((option for option, value in line_options.items() if value), None):
        raise NamtError(
            f"{option} applies to plain text, but the input format is '{format_name}'. "
            "Remove it, or add --input-format text to translate the file's raw lines."
        )
    names = {format_name, select_format(output, registry=registry) or format_name}
    factories = {registry.get("document_format", name).factory for name in names}
    if len(factories) > 1 or (format_name == "docx" and output and output.suffix == ".txt"):
        raise NamtError(
            f"The translation has the format of the input, but --output is {output}. "
            f"Give it the extension .{format_name}."
        )
    if format_name == "docx" and output is None and sys.stdout.isatty():
        raise NamtError("A DOCX file cannot be written to a terminal. Add --output FILE.docx.")


def read_input_document(
    path: Path | None, format_name: str, options: DocumentOptions, registry: Registry
) -> DocumentFormat:
    """Parse the file at `path`, or standard input if it is None."""
    data = read_file_bytes(path) if path else sys.stdin.buffer.read(MAX_DOCUMENT_BYTES + 1)
    return parse_document(data, format_name, options, registry)


def log_kept_targets(document: DocumentFormat) -> None:
    """Tell the user how many segments already have a translation."""
    if kept_count := sum(segment.target is not None for segment in document.segments):
        log.info(
            "Kept the existing translations of %s of %s segments. --retranslate replaces them.",
            f"{kept_count:,}",
            f"{len(document.segments):,}",
        )
