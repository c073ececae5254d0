"""The `GlossaryFormat`s of CSV and TSV files. They differ only in what they write."""

import csv
from collections.abc import Iterable, Sequence
from io import StringIO
from pathlib import Path
from typing import Any

from namt_core.contracts.glossary_format import ExtraColumns
from namt_core.glossary_entries import Entry, LanguagePair
from namt_core.progress import log
from namt_toolkit.formats.glossary_tables import read_table
from namt_toolkit.glossaries.cells import build_table, escape_formula
from namt_toolkit.glossaries.scripts import get_primary_language
from namt_toolkit.glossaries.table import Table


class _DelimitedFormat:
    def read(self, path: Path, encoding: str) -> Table:
        return read_table(path, encoding)


class TsvFormat(_DelimitedFormat):
    """Writes tab-separated UTF-8 with a header."""

    def serialize(
        self, entries: Sequence[Entry], languages: LanguagePair, extra_columns: ExtraColumns
    ) -> bytes:
        rows = build_table(entries, extra_columns)
        return _format_rows(rows, delimiter="\t", lineterminator="\n").encode()


class CsvFormat(_DelimitedFormat):
    """Writes CSV with a header, and the byte order mark from which Excel detects UTF-8."""

    def serialize(
        self, entries: Sequence[Entry], languages: LanguagePair, extra_columns: ExtraColumns
    ) -> bytes:
        # Quoting keeps a semicolon from starting a cell where that is Excel's delimiter.
        rows = build_table(entries, extra_columns)
        return _format_rows(rows, quoting=csv.QUOTE_ALL).encode("utf-8-sig")


class DeeplFormat(_DelimitedFormat):
    """Writes the source, the target and their language codes, without a header."""

    def serialize(
        self, entries: Sequence[Entry], languages: LanguagePair, extra_columns: ExtraColumns
    ) -> bytes:
        codes = [get_primary_language(code).upper() for code in languages]
        rows: dict[str, list[str]] = {}
        for entry in entries:
            terms = [
                " ".join(term.split()) for term in (entry.source, entry.target or entry.source)
            ]
            # DeepL would take an escaping apostrophe for a part of the term.
            if all(escape_formula(term) == term for term in terms):
                rows.setdefault(terms[0], [*terms, *codes])
            else:
                log.warning("Omitted '%s': a spreadsheet would read it as a formula.", terms[0])
        return _format_rows(rows.values(), quoting=csv.QUOTE_ALL, lineterminator="\n").encode()


def _format_rows(rows: Iterable[Sequence[str | int]], **dialect: Any) -> str:
    text = StringIO()
    csv.writer(text, **dialect).writerows([escape_formula(str(c)) for c in row] for row in rows)
    return text.getvalue()
