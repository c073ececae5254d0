"""The inputs and outputs of feature functions: batches of NumPy arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.ragged import Ragged
from namt_core.search.rule_table import RuleTable
from namt_core.text import Document, Sentence


@dataclass(frozen=True, eq=False)
class RuleBatch:
    """The rules `ids` of `table`. Each property has one row per rule and is computed lazily.

    `RuleTable` documents the encoding of symbols, links and name types.
    """

    table: RuleTable
    ids: NDArray

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def groups(self) -> NDArray:
        """int64[rule_count]: each rule's group. Rules in a group share a source side."""
        return np.searchsorted(self.table.group_offsets, self.ids, side="right") - 1

    @cached_property
    def source(self) -> Ragged:
        """The int32 source symbols of each rule."""
        return self.table.sources.take(self.groups)

    @cached_property
    def target(self) -> Ragged:
        """The int32 target symbols of each rule."""
        return self.table.targets.take(self.ids)

    @cached_property
    def links(self) -> Ragged:
        """For each target symbol, a uint16 bit mask of the source symbols aligned to it."""
        return Ragged(self.table.links, self.table.targets.offsets).take(self.ids)

    @cached_property
    def name_types(self) -> Ragged:
        """For each target symbol, a uint8: 0 outside names, else 1 + the `NAME_TYPES` index."""
        return Ragged(self.table.name_types, self.table.targets.offsets).take(self.ids)

    @cached_property
    def counts(self) -> NDArray:
        """float32[rule_count]: each rule's count in the training data."""
        return self.table.counts[self.ids]


@dataclass(frozen=True, eq=False)
class MatchBatch:
    """Rule applications in one sentence: one row for each rule at each match of its source side.

    Positions are token indices, and ends are exclusive. Many rows share a match, so compute values
    that do not depend on the rule over `places`, and index them with `place_of_row`.
    """

    rules: RuleBatch
    places: NDArray
    """The matches, as `namt_core.search.task.MATCH` records."""
    place_of_row: NDArray
    """int[row_count]: each row's index into `places`."""
    sentence: Sentence
    document: Document

    def __len__(self) -> int:
        return len(self.rules)

    @cached_property
    def start(self) -> NDArray:
        """int32[row_count]: the start of each row's source span."""
        return self.places["start"][self.place_of_row]

    @cached_property
    def end(self) -> NDArray:
        """int32[row_count]: the end of each row's source span."""
        return self.places["end"][self.place_of_row]

    @cached_property
    def gaps(self) -> NDArray:
        """int32[row_count, 2, 2]: each gap's (start, end) in source order, or -1 if absent."""
        return self.places["gaps"][self.place_of_row]


class Firings(NamedTuple):
    """Sparse feature values in coordinate format: row `rows[i]` has `values[i]` for `keys[i]`.

    Keys are int64 and defined by the feature function. Duplicate entries are summed.
    """

    rows: NDArray
    keys: NDArray
    values: NDArray
