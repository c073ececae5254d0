"""Parser for the Moses n-best format, which most other systems also write.

A line is `id ||| text ||| features ||| score`, with ids from 0. Word links may follow as a later
field, or come straight after the text as in Marian, which may also put `WordScores=` before the
features.
"""

import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from namt_core.errors import NamtError
from namt_core.limits import MAX_LINE_CHARACTERS, MAX_NBEST
from namt_toolkit.formats.escaping import escape_word, unescape_word

_SEPARATOR = re.compile(r"(?<![^ \t])\|\|\|(?![^ \t])")
_LINK = re.compile(r"(\d{1,9})-(\d{1,9})")
_FORMAT_HINT = "Write 'id ||| text ||| features ||| score', with any | in the text as &#124;"


class Entry(NamedTuple):
    """One hypothesis of an n-best list."""

    location: str
    """File name and line number, for error messages."""
    fields: list[str]
    """The raw fields. Index 1 is the escaped text."""
    score_field: int
    score: float
    links: list[tuple[int, int]]
    """(source token index, target word index) pairs; empty if the line has no alignment."""

    @property
    def text(self) -> str:
        return unescape_word(self.fields[1])

    def format_line(self, score: float, features: Iterable[tuple[str, float]]) -> str:
        """Return the entry's line with `features` appended and its score replaced by `score`."""
        fields = list(self.fields)
        added = (create_feature_template(name) % value for name, value in features)
        fields[self.score_field - 1] = " ".join([fields[self.score_field - 1], *added]).lstrip()
        fields[self.score_field] = f"{score:.7g}"
        return " ||| ".join(fields)


def create_feature_template(name: str) -> str:
    """Return the %-format of `name= value`, with `name` escaped and without whitespace."""
    return "_".join(escape_word(name).split()).replace("%", "%%") + "= %.7g"


def read_nbest(lines: Iterable[str], name: str, sentence_count: int) -> Iterator[list[Entry]]:
    """Yield one possibly empty list of entries per source line, in file order.

    Args:
        name: File name for error messages.
        sentence_count: Number of source lines.

    Raises:
        NamtError: If a line is malformed, an id is out of range or order, or a list is too long.
    """
    current_id, entries = 0, list[Entry]()
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        entry = _parse_entry(line, f"{name}, line {number}")
        index = int(entry.fields[0])
        if index >= sentence_count:
            raise NamtError(
                f"{entry.location}: the id is {index}, but the source has {sentence_count:,} lines "
                "and ids start at 0. Give the source that this list was made from."
            )
        if index < current_id:
            raise NamtError(
                f"{entry.location}: id {index} comes after {current_id}. Run: sort -s -n -k1,1"
            )
        while current_id < index:
            yield entries
            current_id, entries = current_id + 1, []
        entries.append(entry)
        if len(entries) > MAX_NBEST:
            raise NamtError(
                f"{entry.location}: id {index} has over {MAX_NBEST:,} entries. "
                "Reduce the n-best size."
            )
    for _ in range(current_id, sentence_count):
        yield entries
        entries = []


def _parse_entry(line: str, location: str) -> Entry:
    if len(line) > MAX_LINE_CHARACTERS:
        raise NamtError(
            f"{location}: the line has over {MAX_LINE_CHARACTERS:,} characters. {_FORMAT_HINT}."
        )
    fields = [field.strip(" \t") for field in _SEPARATOR.split(line)]
    if len(fields) < 4 or not re.fullmatch(r"\d{1,18}", fields[0]):
        raise NamtError(f"{location}: this is not an n-best entry. {_FORMAT_HINT}.")
    links_first = (
        len(fields) > 4
        and _parse_finite_float(fields[3]) is None
        and _parse_links(fields[2]) is not None
    )
    score_field = 4 if links_first else 3
    if len(fields) > score_field + 1 and fields[score_field - 1].startswith("WordScores="):
        score_field += 1
    if (score := _parse_finite_float(fields[score_field])) is None:
        raise NamtError(
            f"{location}: the score {fields[score_field][:40]!r} is not a finite number. "
            f"{_FORMAT_HINT}."
        )
    # Moses's phrase segmentation, such as 0-1=0-2, may come before the links.
    link_fields = (
        fields[2:3]
        if links_first
        else [field for field in fields[score_field + 1 :] if "=" not in field]
    )
    links = _parse_links(link_fields[0]) if link_fields else []
    if links is None:
        raise NamtError(
            f"{location}: {link_fields[0][:40]!r} is not word links. Write them as 0-0 1-2."
        )
    return Entry(location, fields, score_field, score, links)


def _parse_finite_float(field: str) -> float | None:
    try:
        number = float(field)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _parse_links(field: str) -> list[tuple[int, int]] | None:
    matches = [_LINK.fullmatch(pair) for pair in field.split()]
    return [(int(match[1]), int(match[2])) for match in matches if match] if all(matches) else None
