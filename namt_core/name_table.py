"""Counts of the name pairs mined from the training text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, cast

from namt_core.sorted_rows import SortedRows
from namt_core.text import NameType

_FILE_NAME = "names.tsv"
_QUALIFIER = re.compile(r"(?<=\S) ?[(（][^()（）]*[)）]?$")


def strip_qualifier(name: str) -> str:
    """Normalize whitespace and remove a trailing qualifier, as in "Georgia (country)"."""
    return _QUALIFIER.sub("", " ".join(name.split()))


def make_name_key(name: str) -> str:
    """Return the lookup key of a normalized source name."""
    return " ".join(name.lower().split())


class MinedPair(NamedTuple):
    """A source name and its translation, with their frequency in the training text."""

    source: str
    """The result of `make_name_key`."""
    target: str
    type: NameType
    frequency: int


class NameTable:
    """Mined name pairs, indexed by source name."""

    def __init__(self, pairs: Iterable[MinedPair] = ()) -> None:
        self.rows = SortedRows(pairs)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[MinedPair]:
        return (_parse_row(*row) for row in self.rows)

    def get_pairs(self, name: str) -> list[MinedPair]:
        """Return the pairs of all types for the normalized `name`, by descending frequency."""
        rows = self.rows.get(key := make_name_key(name))
        return sorted([_parse_row(key, *row) for row in rows], key=lambda pair: -pair.frequency)

    def get_count(self, name: str) -> int:
        """Return the total frequency of the pairs for the normalized `name`."""
        return sum(pair.frequency for pair in self.get_pairs(name))

    def renderings(self, name: str) -> list[tuple[str, int]]:
        """Return (translation, frequency over all types) for `name`, by descending frequency."""
        counts: Counter[str] = Counter()
        for pair in self.get_pairs(name):
            counts[pair.target] += pair.frequency
        return counts.most_common()

    def save(self, directory: Path) -> None:
        """Write the table to `directory`."""
        self.rows.save(directory / _FILE_NAME)

    @classmethod
    def load(cls, directory: Path) -> NameTable:
        """Read the file that `save` wrote."""
        table = cls()
        table.rows = SortedRows.load(directory / _FILE_NAME)
        return table


def _parse_row(source: str, target: str, name_type: str, frequency: str) -> MinedPair:
    return MinedPair(source, target, cast(NameType, name_type), int(frequency))
