"""The `Termbase` of a table, such as a CSV file or a worksheet."""

from collections.abc import Iterable, Sequence

from namt_core.errors import NamtError
from namt_core.glossary_entries import Entry, LanguagePair
from namt_core.progress import log
from namt_toolkit.glossaries.columns import (
    MAX_COLUMN_COUNT,
    Column,
    build_columns,
    select_term_columns,
)
from namt_toolkit.glossaries.concepts import Concept, build_entries, format_count, log_rows
from namt_toolkit.glossaries.headings import Heading, Row, find_header
from namt_toolkit.glossaries.patterns import is_label
from namt_toolkit.glossaries.rows import RowParser
from namt_toolkit.glossaries.scripts import LATIN, SAMPLE_SIZE, guess_languages, has_script

_ZERO_WIDTH_CHARACTERS = "\u200b\ufeff"
_QUOTING_HINT = "Put a target that contains a comma in quotes, or name the columns in a header."


class Table:
    """Rows whose header, columns and direction are inferred.

    Args:
        rows: All rows, including any title and header.
        origin: The name of the file in messages.
        has_note_column: Whether a third column of text in a table without a header is a note.
            Otherwise it is an error if it could be a part of the target.
    """

    def __init__(self, rows: Iterable[Row], origin: str, has_note_column: bool = False) -> None:
        self.origin = origin
        self._has_note_column = has_note_column
        stripped_rows = (
            (number, [cell.strip().strip(_ZERO_WIDTH_CHARACTERS) for cell in cells])
            for number, cells in rows
        )
        self.rows = [(number, cells) for number, cells in stripped_rows if any(cells)]
        self.header: list[str] = []
        """The headings, or empty if the table has none."""
        self._titles: list[Row] = []
        self._first_line = self.rows[0][0] if self.rows else 1
        for number, cells in self.rows:
            if any(cells[MAX_COLUMN_COUNT:]):
                raise NamtError(
                    f"{origin}, line {number}: the row has over {MAX_COLUMN_COUNT} cells. "
                    "Write one entry in each row."
                )
            del cells[MAX_COLUMN_COUNT:]
        if (index := find_header(self.rows)) is not None:
            self._first_line, self.header = self.rows[index]
            self._titles = self.rows[:index]
            self.rows = [row for row in self.rows[index + 1 :] if row[1] != self.header]
        else:
            title_count = _count_title_rows(self.rows)
            self._titles, self.rows = self.rows[:title_count], self.rows[title_count:]

    def select_entries(self, languages: LanguagePair | None) -> list[Entry]:
        concepts, description = self.parse_concepts(languages)
        entries = build_entries(concepts, self.origin)
        count = format_count(len(entries), "entry", "entries")
        log.info("%s: read %s%s.", self.origin, count, description and f" ({description})")
        copied = [(entry.row, entry.source) for entry in entries if not entry.target]
        log_rows(self.origin, "without a target, whose source will be copied", copied)
        return entries

    def parse_concepts(self, languages: LanguagePair | None) -> tuple[list[Concept], str]:
        """Return a concept for each row of terms, and a description of the columns used."""
        if not self.rows and not self.header:
            return [], ""
        sample = (" ".join(cells) for _, cells in self.rows[:SAMPLE_SIZE])
        languages = languages or guess_languages(sample, min_share=0)
        columns = build_columns(self.header, self.rows)
        if self.header:
            self._reject_extra_cells(len(self.header))
        else:
            self._assign_unnamed_roles(columns)
        if not self.header and len(columns) == 1:
            source, target = columns[0], Column(MAX_COLUMN_COUNT, "", Heading(), "", [])
        else:
            location = f"{self.origin}, line {self._first_line}"
            source, target = select_term_columns(columns, languages, location)
        parser = RowParser(columns, source, target, languages, self.origin)
        if not self.header or any(sum(map(bool, cells)) > 1 for _, cells in self._titles):
            titles = [(number, ",".join(filter(None, cells))) for number, cells in self._titles]
            log_rows(self.origin, "skipped as a title or header", titles)
        return parser.parse_rows(self.rows), parser.describe_columns()

    def _assign_unnamed_roles(self, columns: Sequence[Column]) -> None:
        """Decide whether text after the two terms is a note, and raise `NamtError` if unclear."""
        text_columns = [column for column in columns if not column.role]
        if len(text_columns) < 3:
            return
        _, second, third, *others = text_columns
        is_latin = [c.compute_share(lambda cell: has_script(cell, LATIN)) for c in (second, third)]
        if not others and (self._has_note_column or (is_latin[0] > 0.5 and is_latin[1] == 0)):
            third.role = "note"
        elif third.index == 2 and not others and len(columns) == 3:
            number, cell = next((n, third.get_cell(c)) for n, c in self.rows if third.get_cell(c))
            raise NamtError(
                f"{self.origin}, line {number}: '{cell[:40]}' is not a type (PER, ORG or LOC), so "
                f"the three columns are ambiguous. {_QUOTING_HINT}"
            )
        else:
            self._reject_extra_cells(third.index)

    def _reject_extra_cells(self, column_count: int) -> None:
        for number, cells in self.rows:
            if any(cells[column_count:]):
                raise NamtError(
                    f"{self.origin}, line {number}: there are more cells than known columns. "
                    f"{_QUOTING_HINT}"
                )


def _count_title_rows(rows: Sequence[Row]) -> int:
    """Return how many leading rows of a table without a known header are not entries."""

    def is_title(cells: Sequence[str]) -> bool:
        filled_cells = [cell for cell in cells if cell]
        if len(filled_cells) == 1:
            return not cells[0].isdigit() and is_label(filled_cells[0], "section")
        has_latin = any(has_script(cell, LATIN) for cell in filled_cells)
        is_non_latin = sum(not cell.isascii() for cell in filled_cells) > 1 and not has_latin
        return is_non_latin and len(set(filled_cells)) > 1 and has_latin_column

    has_latin_column = any(has_script(c, LATIN) for _, cells in rows[:SAMPLE_SIZE] for c in cells)
    return next((index for index, (_, cells) in enumerate(rows) if not is_title(cells)), 0)
