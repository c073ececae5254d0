"""Parsing of CSV and TSV name tables, whether handwritten or exported from a spreadsheet."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from namt_core.errors import NamtError
from namt_core.lines import read_lines
from namt_toolkit.glossaries.cells import unescape_formula
from namt_toolkit.glossaries.headings import Row
from namt_toolkit.glossaries.table import Table

_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_TSV_CELL = re.compile(rf"(?: *+{_QUOTED.pattern} *+|([^\t\n]*+))([\t\n])")
_SPACE_AFTER_QUOTE = re.compile(r'(?<=[^"]") ++(?=[,;]|$)')
# A match in a single-cell row indicates that two cells were intended.
_OTHER_SEPARATOR = re.compile(r"[\t,;，；|=→]|  |[^\x00-\u2e7f]\s+[A-Za-z]")
# Excel's delimiter declaration, a Markdown code fence, and a comment such as OmegaT's first line.
_IGNORED_LINE = re.compile(r'"?sep=."?|```\w*|#(?: [^\t,;]*)?')
_OMEGAT_SUFFIXES = (".txt", ".tab", ".utf8")
_UNSUPPORTED_SUFFIXES = (".xls", ".xlsb", ".xlsm", ".ods", ".numbers", ".sdltb", ".docx", ".pdf")


def read_table(path: Path, encoding: str = "utf-8") -> Table:
    """Parse a CSV or TSV file, whose delimiter is a tab, a comma or a semicolon.

    Raises:
        NamtError: A row is malformed. The message names the file and line.
    """
    if (suffix := path.suffix.lower()) in _UNSUPPORTED_SUFFIXES:
        raise NamtError(
            f"{path} is in the {suffix[1:].upper()} format, which namt does not read as a "
            "glossary. Save it as XLSX, CSV or TBX."
        )
    if suffix == ".tmx":
        raise NamtError(f"{path} is a translation memory. Run 'namt names extract' on it first.")
    lines = ["" if _IGNORED_LINE.fullmatch(line) else line for line in read_lines(path, encoding)]
    if next(filter(None, lines), "").startswith("<?xml"):
        raise NamtError(f"{path} is XML. If it is a TBX termbase, give it the extension .tbx.")
    delimiter = _detect_delimiter(lines)
    raw_rows = (
        _parse_tsv_rows(lines) if delimiter == "\t" else _parse_csv_rows(lines, delimiter, path)
    )
    rows = [(number, list(map(unescape_formula, cells))) for number, cells in raw_rows]
    table = Table(rows, str(path), delimiter == "\t" and suffix in _OMEGAT_SUFFIXES)
    for number, cells in table.rows:
        if len(cells) == 1 and _OTHER_SEPARATOR.search(cells[0]):
            raise NamtError(
                f"{path}, line {number}: '{cells[0][:80]}' is one cell. Separate source and target "
                "with a tab or a plain comma, the same in every row."
            )
    return table


def _detect_delimiter(lines: Sequence[str]) -> str:
    """Return the delimiter that most lines contain outside quotes. Tab wins a tie."""
    unquoted_lines = [_QUOTED.sub("q", line).strip(" ") for line in lines[:1000]]
    return max(
        "\t;,",
        key=lambda delimiter: sum(delimiter in line.lstrip(delimiter) for line in unquoted_lines),
    )


def _parse_tsv_rows(lines: Sequence[str]) -> Iterator[Row]:
    """Yield rows, unquoting only fully quoted cells. Any other quotation mark is literal."""
    line_number, cells = 1, []
    for match in _TSV_CELL.finditer("\n".join([*lines, ""])):
        quoted, plain, terminator = match.groups()
        cells.append(plain if quoted is None else quoted.replace('""', '"'))
        if terminator == "\n":
            yield line_number, cells
            line_number, cells = line_number + 1 + sum(cell.count("\n") for cell in cells), []


def _parse_csv_rows(lines: Sequence[str], delimiter: str, path: Path) -> Iterator[Row]:
    normalized_lines = (_SPACE_AFTER_QUOTE.sub("", line) + "\n" for line in lines)
    reader = csv.reader(normalized_lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line_number = 1
    try:
        for cells in reader:
            yield line_number, cells
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise NamtError(
            f"{path}, line {line_number}: this is not CSV ({error}). Put a cell that holds "
            'quotation marks in quotes and double them, as in "the ""Big"" Apple".'
        ) from error
