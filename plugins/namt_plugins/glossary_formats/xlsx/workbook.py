"""The `GlossaryFormat` of XLSX files."""

import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from namt_core.contracts.glossary_format import ExtraColumns
from namt_core.errors import NamtError
from namt_core.file_guard import register_input
from namt_core.glossary_entries import Entry, LanguagePair
from namt_core.progress import log
from namt_toolkit.documents.reading import read_file_bytes
from namt_toolkit.formats.safe_xml import parse_xml
from namt_toolkit.formats.safe_zip import read_zip_members
from namt_toolkit.glossaries.cells import build_table
from namt_toolkit.glossaries.columns import MAX_COLUMN_COUNT
from namt_toolkit.glossaries.headings import Row
from namt_toolkit.glossaries.table import Table

_MAX_ROW_COUNT = 2**20
"""Excel's limit. openpyxl yields every empty row up to the largest row number in the file."""
_UNCALCULATED_FORMULA = re.compile(
    rb'<c r="(\w+)"(?: s="\d+")?><f>[^<]*+</f>(?:<v ?/>|<v></v>|</c>)'
)
_COLUMN_WIDTH = 32


@dataclass
class _Worksheets:
    """A `Termbase` of tables in rank order."""

    tables: list[Table]

    def select_entries(self, languages: LanguagePair | None) -> list[Entry]:
        return [entry for table in self.tables for entry in table.select_entries(languages)]


class XlsxFormat:
    """Reads the visible worksheets that hold terms, and writes one worksheet of text cells."""

    def read(self, path: Path, encoding: str) -> _Worksheets:
        data = read_file_bytes(register_input(path))
        _validate_archive(data, path)
        try:
            with warnings.catch_warnings(action="ignore"):  # They concern styles and extensions.
                workbook = load_workbook(BytesIO(data), read_only=True, data_only=True)
                sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
                rows_by_title = {sheet.title: list(_iter_rows(sheet)) for sheet in sheets}
        except Exception as error:  # openpyxl has no exception class for a malformed part.
            raise NamtError(
                f"{path} is not a valid XLSX workbook: {error!r}. Save it again as XLSX or CSV."
            ) from error
        tables = [Table(rows, f"{path}, sheet '{title}'") for title, rows in rows_by_title.items()]
        tables = [table for table in tables if table.rows]
        selected = (
            [table for table in tables if table.header]
            or [table for table in tables if any(len(cells) > 1 for _, cells in table.rows)]
            or tables
        )
        for table in tables:
            if table not in selected:
                log.warning("%s: skipped, since no header names its columns.", table.origin)
        return _Worksheets(selected)

    def serialize(
        self, entries: Sequence[Entry], languages: LanguagePair, extra_columns: ExtraColumns
    ) -> bytes:
        workbook = Workbook(write_only=True)
        sheet = workbook.create_sheet("Glossary")
        sheet.freeze_panes = "A2"
        for letter in "AB":
            sheet.column_dimensions[letter].width = _COLUMN_WIDTH
        for row in build_table(entries, extra_columns):
            sheet.append([_create_cell(sheet, value) for value in row])
        output = BytesIO()
        workbook.save(output)
        return output.getvalue()


def _validate_archive(data: bytes, path: Path) -> None:
    for name, content in read_zip_members(data, str(path)).items():
        # A part in UTF-16 has NUL bytes between those of its declarations.
        if name.endswith((".xml", ".rels")) and (b"<!DOCTYPE" in content or b"\0" in content):
            parse_xml(content, f"{path} ({name})")
        if formula := _UNCALCULATED_FORMULA.search(content):
            raise NamtError(
                f"{path}: the formula in cell {formula[1].decode()} has no stored value. "
                "Open the workbook in a spreadsheet and save it."
            )


def _iter_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs store a wrong size.
    rows = sheet.iter_rows(max_col=MAX_COLUMN_COUNT, values_only=True)
    for number, values in enumerate(rows, 1):
        if number > _MAX_ROW_COUNT:
            raise ValueError(f"a worksheet has over {_MAX_ROW_COUNT:,} rows")
        if filled_count := len(values) - values.count(None):
            cells: list[str] = []
            while filled_count:
                value = values[len(cells)]
                filled_count -= value is not None
                cells.append("" if value is None else str(value))
            yield number, cells


def _create_cell(sheet: Any, value: str | int) -> object:
    if isinstance(value, int):
        return value
    cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", value))
    cell.data_type = "s"  # openpyxl would store text that starts with = as a formula.
    cell.number_format = "@"  # Excel then keeps it as text after an edit.
    return cell
