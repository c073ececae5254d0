"""Decides what each column of a glossary table holds, from its heading and its cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import permutations

from namt_core.errors import NamtError
from namt_core.glossary_entries import LanguagePair
from namt_toolkit.glossaries.headings import Heading, Row, parse_heading
from namt_toolkit.glossaries.patterns import is_label, list_installed_languages, parse_name_type
from namt_toolkit.glossaries.scripts import (
    LATIN,
    SAMPLE_SIZE,
    get_script,
    has_script,
    matches_language,
    parse_language_tag,
)

MAX_COLUMN_COUNT = 200
_MIN_SCRIPT_SHARE = 0.3
_HEADER_HINT = "Add a header that names two columns 'source' and 'target', or by their languages."


@dataclass
class Column:
    """A column of a table."""

    index: int
    title: str
    """The raw heading, or empty."""
    heading: Heading
    role: str
    """The role of the heading, "language" for language names, or a role inferred from `sample`."""
    sample: list[str]
    """Non-empty cells."""

    def __str__(self) -> str:
        title = " ".join(self.title.split())
        return f"column {self.index + 1}" + (f" '{title}'" if title else "")

    def get_cell(self, cells: Sequence[str]) -> str:
        """Return this column's cell of a row, which may be too short."""
        return cells[self.index] if self.index < len(cells) else ""

    def compute_share(self, predicate: Callable[[str], object]) -> float:
        """Return the fraction of `sample` that satisfies `predicate`."""
        return sum(bool(predicate(cell)) for cell in self.sample) / max(len(self.sample), 1)

    def compute_script_share(self, language: str) -> float:
        """Return the fraction of `sample` that is in the script of `language`."""
        return self.compute_share(lambda cell: has_script(cell, get_script(language)))


def parse_language(cell: str) -> str | None:
    """Return the language that `cell` gives by code or by name, or None."""
    return parse_language_tag(cell) or parse_heading(cell).language


def build_columns(header: Sequence[str], rows: Sequence[Row]) -> list[Column]:
    """Return the columns that have a heading or a cell. `header` is empty if there is none."""
    sampled_rows = [cells for _, cells in rows[:: len(rows) // SAMPLE_SIZE + 1]]
    columns = []
    for index in range(len(header) or max(len(cells) for _, cells in rows)):
        title = header[index] if header else ""
        sample = [cells[index] for cells in sampled_rows if index < len(cells) and cells[index]]
        if title or any(index < len(cells) and cells[index] for _, cells in rows):
            heading = parse_heading(title)
            columns.append(Column(index, title, heading, heading.role, sample))
    if len(columns) > 2:
        for position, column in enumerate(columns):
            column.role = _infer_role(column, position, len(columns)) or column.role
    return columns


def _infer_role(column: Column, position: int, column_count: int) -> str | None:
    if column.heading.has_language_word and column.compute_share(parse_language) == 1:
        return "language" if 2 * len(set(column.sample)) <= len(column.sample) + 2 else None
    if (
        column.role == "forbidden"
        and column.compute_share(lambda c: is_label(c, "true", "false")) == 1
    ):
        return "forbidden_flag"
    if column.role:
        return None
    if column.compute_share(lambda cell: not any(map(str.isalpha, cell))) == 1:
        return None if position == 1 and not column.title else "ignored"
    if column.compute_share(lambda cell: is_label(cell, "status", "deprecated")) > 0.5:
        return "status"
    # PER, ORG and LOC, and fragments such as Inc, must not pass for three-letter codes.
    is_code = column.compute_share(lambda cell: len(parse_language_tag(cell) or "") == 2) == 1
    if is_code and not column.title and (position > 1 or column_count > 3):
        return "language"
    if position > 1:
        return "type" if column.compute_share(parse_name_type) >= 0.5 else None
    return "type" if column.compute_share(lambda cell: cell in ("PER", "ORG", "LOC")) == 1 else None


def select_term_columns(
    columns: Sequence[Column], languages: LanguagePair, location: str
) -> tuple[Column, Column]:
    """Return the source and target columns. `location` starts each error message.

    Scripts take precedence over headings, and headings over the order of the columns.

    Raises:
        NamtError: A language has no column, or several are equally plausible.
    """
    candidates = [
        column
        for column in columns
        if column.role in ("", "term")
        and any(matches_language(column.heading.language or code, code) for code in languages)
    ]
    if {"source", "target"} <= {c.heading.side for c in candidates if c.heading.is_exact}:
        candidates = [column for column in candidates if column.role]
    if len(candidates) < 2:
        titles = ", ".join(map(str, columns))
        raise NamtError(
            f"{location}: there is no target column or no source column for "
            f"{' to '.join(languages)} among {titles}. {_HEADER_HINT}"
        )
    has_target_heading = any(column.title.lower() == "target" for column in candidates)
    shares = {
        (c.index, code): c.compute_script_share(code) for c in candidates for code in languages
    }

    def compute_cost(pair: tuple[Column, Column]) -> tuple[int, int]:
        sides = list(zip(pair, languages, ("source", "target"), strict=True))
        return (
            sum(
                bool(c.sample) and shares[c.index, code] < _MIN_SCRIPT_SHARE for c, code, _ in sides
            ),
            sum(_rank_heading(c, code, side, has_target_heading) for c, code, side in sides),
        )

    costs = [(compute_cost((a, b)), a, b) for a, b in permutations(candidates, 2)]
    min_cost = min(cost for cost, _, _ in costs)
    best_pairs = [(source, target) for cost, source, target in costs if cost == min_cost]
    tied_indices = {column.index for pair in best_pairs for column in pair}
    if len(tied_indices) > 2:
        tied = "; ".join(
            f"{c} has '{''.join(c.sample[:1])[:40]}'" for c in candidates if c.index in tied_indices
        )
        raise NamtError(
            f"{location}: the source and target columns are ambiguous: {tied}. {_HEADER_HINT} "
            "Give the others a heading such as 'note'."
        )
    return max(
        best_pairs,
        key=lambda pair: (
            sum(shares[column.index, code] for column, code in zip(pair, languages, strict=True))
            # Within one script, the shares say nothing about the direction.
            * any(get_script(code) not in (LATIN, None) for code in languages)
        ),
    )


def _rank_heading(column: Column, code: str, side: str, has_target_heading: bool) -> int:
    """Return how poorly the heading of `column` fits the language `code` on `side`."""
    heading = column.heading
    if not heading.role:
        return 12
    if heading.language and not matches_language(heading.language, code):
        return 11
    if heading.language:
        is_inferred = code.startswith("und") and not code.endswith("und")
        is_unusual = is_inferred and heading.language not in list_installed_languages()
        rank = int(is_unusual or heading.is_secondary)
    else:
        # Without a "Target" column, "Source" often says where a term was found.
        is_provenance = column.title.lower() == "source" and not has_target_heading
        rank = 2 + is_provenance + 2 * ((heading.side or "source") != side)
    return rank + 5 * (not heading.is_exact)
