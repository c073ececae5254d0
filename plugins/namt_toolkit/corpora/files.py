"""Streaming access to the raw lines of a training corpus."""

import re
from collections.abc import Iterator
from itertools import accumulate, repeat

from namt_core.config.data import CorpusConfig
from namt_core.config.fields import InputFile
from namt_core.config.schema import Config
from namt_core.errors import NamtError
from namt_core.lines import iter_lines, require_same_length
from namt_toolkit.documents.tmx import iter_tmx_pairs

Row = tuple[str, ...]
"""The texts on one line: source and target, or none on a blank line of a TSV file."""

_QUALIFIER = re.compile(r"[(（][^()（）]*[)）]")
_QUOTED_CELL = re.compile(r'"[^"]*+(?:""[^"]*+)*+"')


class CorpusFiles:
    """The validated files of one parallel corpus: source and target, one TSV or one TMX."""

    def __init__(self, spec: CorpusConfig, config: Config) -> None:
        """Scan the files once. Raise `NamtError` if they are empty, misaligned or malformed."""
        self._spec, self._encoding = spec, spec.encoding or config.data.encoding
        self._languages = config.source.language, config.target.language
        files = [file for file in (spec.source, spec.target, spec.tsv, spec.tmx, spec.docs) if file]
        counts = [(file, sum(1 for _ in self._iter_lines(file))) for file in files]
        require_same_length(*counts)
        self.line_count = counts[0][1]
        if not any(line.strip() for line in self._iter_lines(files[0])):
            raise NamtError(
                f"{files[0]} has no text. Check the file, or remove it from data.train."
            )
        self._is_blank = bytearray()
        if spec.tsv:
            self._validate_table()

    def iter_rows(self) -> Iterator[Row]:
        """Return an iterator of one `Row` per input line."""
        spec = self._spec
        rows: Iterator[Row]
        if spec.tsv:
            rows = (
                map(_unquote_row, self._iter_table_rows())
                if self._is_quoted()
                else self._iter_table_rows()
            )
        elif spec.tmx:
            rows = iter_tmx_pairs(spec.tmx.path, self._languages)
        else:
            rows = zip(self._iter_lines(spec.source), self._iter_lines(spec.target), strict=True)
        return (tuple(map(_strip_qualifier, row)) for row in rows) if spec.lexicon else rows

    def iter_document_ids(self) -> Iterator[str]:
        """Return an iterator of each row's document id, or "" for a row without one."""
        if self._spec.docs:
            return map(str.strip, self._iter_lines(self._spec.docs))
        if not self._spec.lexicon and 1 in self._is_blank.strip(b"\1"):
            return map(str, accumulate(self._is_blank))
        return repeat("", self.line_count)

    def _iter_lines(self, file: InputFile | None) -> Iterator[str]:
        assert file is not None
        if file is self._spec.tmx:
            return map("\t".join, iter_tmx_pairs(file.path, self._languages))
        return iter_lines(file.path, self._encoding)

    def _iter_table_rows(self) -> Iterator[Row]:
        step = -1 if self._spec.target_first else 1
        return (_split_columns(line)[::step] for line in self._iter_lines(self._spec.tsv))

    def _is_quoted(self) -> bool:
        """Return whether the file uses spreadsheet quoting.

        One nonconforming quote means it does not.
        """
        cells = (cell for row in self._iter_table_rows() for cell in row if '"' in cell)
        return all(map(_QUOTED_CELL.fullmatch, cells))

    def _validate_table(self) -> None:
        """Record blank lines, and raise `NamtError` if most rows do not have two columns.

        A few malformed rows are noise that the filter drops and counts. Many indicate another
        format.
        """
        malformed_count, first_error = 0, ""
        for line_number, row in enumerate(self._iter_table_rows(), 1):
            self._is_blank.append(not row)
            if len(row) not in (0, 2):
                malformed_count += 1
                first_error = first_error or f"line {line_number}: it has {len(row) - 1} tabs"
        if 2 * malformed_count > self._is_blank.count(0):
            raise NamtError(
                f"{self._spec.tsv}, {first_error}. "
                "Give the source, one tab and the target on each line."
            )


def _split_columns(line: str) -> Row:
    if not line.strip():
        return ()
    cells = line.split("\t")
    while len(cells) > 2 and not cells[-1].strip():
        cells.pop()
    return tuple(cells)


def _unquote_row(row: Row) -> Row:
    return tuple(cell[1:-1].replace('""', '"') if '"' in cell else cell for cell in row)


def _strip_qualifier(entry: str) -> str:
    """Remove a lexicon entry's qualifier: "Georgia (country)" becomes "Georgia"."""
    return " ".join(_QUALIFIER.sub("", entry).split()) or entry
