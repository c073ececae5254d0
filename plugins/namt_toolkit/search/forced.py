"""What decoders share for forced decoding: an exhaustive search for one given translation."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from namt_core.errors import NamtError
from namt_core.jit import kernel
from namt_core.ragged import Ragged
from namt_core.search.hypergraph import EDGE, Forest
from namt_core.search.rule_table import FIRST_GAP
from namt_core.search.task import NONE, SearchTask, TranslationOptions
from namt_toolkit.search.options import write_target_symbols

MAX_EDGES = 1_000_000
_OMISSIBLE_UNITS = (".", ",")
"""A writer may omit these next to each other, as the period after "U.S."."""

Edge = tuple[float, int, int, int]
"""The score without those of its tails, the option, and the first and second tail."""


class ForcedOption(NamedTuple):
    """A translation option whose words all occur in the target."""

    option: int
    score: float
    start: int
    end: int
    gaps: list[tuple[int, int]]
    """The source span of each gap, in target order."""
    segments: list[dict[int, set[int]]]
    """For the words before, between and after the gaps: their target ends, by target start."""


@runtime_checkable
class ForcedDecoder(Protocol):
    """A decoder that can search for a given translation, which `namt explain` needs."""

    def search_forced(
        self, task: SearchTask, options: Sequence[ForcedOption], start: int, end: int | None
    ) -> Forest:
        """Return all derivations of the target from `start` to `end`, or to any end if None.

        Scores exclude the language models. The root is NONE if there is no derivation.
        """


class ForestBuilder:
    """Builds a `Forest` bottom-up."""

    def __init__(self) -> None:
        self._edges: list[tuple[float, int, int, int, int]] = []
        self._pending_count = 0

    def add_edge(self, incoming: list[Edge], edge: Edge) -> None:
        """Append `edge` to the `incoming` edges of a future node, up to `MAX_EDGES` in all."""
        self._pending_count += 1
        if self._pending_count > MAX_EDGES:
            raise NamtError(
                f"Forced decoding exceeded {MAX_EDGES:,} edges. Split the line, or shorten its "
                "repeated words."
            )
        incoming.append(edge)

    def add_node(self, incoming: Sequence[Edge]) -> int:
        """Return a new node with the `incoming` edges, or NONE if there are none."""
        edges, node = self._edges, NONE
        totals = [
            (score + sum(edges[tail][0] for tail in tails if tail != NONE), option, *tails)
            for score, option, *tails in incoming
        ]
        for total, option, first, second in sorted(totals):
            edges.append((total, int(option), int(first), int(second), node))
            node = len(edges) - 1
        return node

    def build_forest(self, root_edges: Sequence[Edge]) -> Forest:
        """Return the forest whose root has the incoming `root_edges`."""
        root = self.add_node(root_edges)
        return Forest(np.array(self._edges, EDGE), root)


@kernel
def _write_target_sides(
    option_table: TranslationOptions, indices: NDArray, words: NDArray, offsets: NDArray
) -> None:
    for row in range(len(indices)):
        length = write_target_symbols(option_table, option_table.options[indices[row]])
        offsets[row + 1] = offsets[row] + length
        for position in range(min(length, len(words) - offsets[row])):
            words[offsets[row] + position] = option_table.symbols[position].word


def list_target_sides(option_table: TranslationOptions, indices: NDArray) -> Ragged:
    """Return the target word ids and gaps of the options at the int64 `indices`."""
    offsets = np.zeros(len(indices) + 1, np.int64)
    for _ in range(2):  # The first pass computes the size.
        words = np.empty(offsets[-1], np.int32)
        _write_target_sides(option_table, indices, words, offsets)
    return Ragged(words, offsets)


def find_forced_options(
    option_table: TranslationOptions, target: Sequence[str], get_units: Callable[[int], list[str]]
) -> list[ForcedOption]:
    """Return the options whose words occur in `target`.

    Args:
        option_table: The options of a sentence.
        target: The translation, as the smallest units that words are made of.
        get_units: Returns the units of a target word id.
    """
    get_units, target = cache(get_units), list(target)

    def find_word_ends(word: int, start: int) -> set[int]:
        units = get_units(word)
        ends = {start + len(units)} if target[start : start + len(units)] == units else set()
        if len(units) == 1 and units[0] in _OMISSIBLE_UNITS:
            neighbors = target[max(start - 1, 0) : start + 1]
            ends |= {start for unit in neighbors if unit in _OMISSIBLE_UNITS}
        return ends

    @cache
    def find_segment(words: tuple[int, ...]) -> dict[int, set[int]]:
        if not words:
            return {start: {start} for start in range(len(target) + 1)}
        extended = {
            start: {end for middle in middles for end in find_word_ends(words[-1], middle)}
            for start, middles in find_segment(words[:-1]).items()
        }
        return {start: ends for start, ends in extended.items() if ends}

    options, matches = option_table.options[:-1], option_table.matches
    indices = np.flatnonzero(np.arange(len(options)) < matches["end_option"][options["match"]])
    sides, known_units = list_target_sides(option_table, indices), set(target)
    words = np.unique(sides.values).tolist()
    absent = [word for word in words if word >= 0 and not known_units.issuperset(get_units(word))]
    is_excluded = np.bincount(sides.row_of_value, np.isin(sides.values, absent), len(indices)) > 0
    sides, indices = sides.take(np.flatnonzero(~is_excluded)), indices[~is_excluded]
    option_matches, forced_options = matches[options["match"][indices]], []
    columns = [indices, options["score"][indices], *(option_matches[n] for n in ("start", "end"))]
    rows = zip(*(column.tolist() for column in columns), strict=True)
    for row, side, spans in zip(rows, sides.rows(), option_matches["gaps"].tolist(), strict=True):
        gaps, segments = [], [list[int]()]
        for symbol in side.tolist():
            if symbol < 0:
                gaps.append(tuple(spans[FIRST_GAP - symbol]))
                segments.append([])
            else:
                segments[-1].append(symbol)
        if all(occurrences := [find_segment(tuple(segment)) for segment in segments]):
            forced_options.append(ForcedOption._make((*row, gaps, occurrences)))
    return forced_options
