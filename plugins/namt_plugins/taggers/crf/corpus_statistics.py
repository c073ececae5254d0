"""Unsupervised statistics of one language: capitalization levels and a gazetteer."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Links, ParallelText, Text
from namt_core.jit import inline, kernel
from namt_core.ragged import Ragged, iter_row_chunks, map_array, slice_rows
from namt_core.search.hashing import EMPTY_HASH, extend_hash
from namt_core.search.rule_index import compute_prefix_hashes
from namt_core.text import LanguageSide
from namt_plugins.taggers.crf.units import Units, hash_spans
from namt_toolkit.alignment.projection import OTHER_SIDE, SIDES, get_linked_tokens, mark_capitalized

_MAX_ENTRY_LENGTH = 10
_INTERPOLATION_STEPS = 4
_MIN_COUNT = 3
"""Rarer words have no level; otherwise the CRF would overfit to levels that new text lacks."""
_LEVEL_EDGES = (0.02, 0.08, 0.2, 0.4, 0.6, 0.8, 0.95)
COMMON, PREFIX = 1, 0
"""Gazetteer entry classes. Each higher bit is one name shape in one lexicon."""


class LookupTable(NamedTuple):
    """Maps sorted int64 hash `keys` to int32 `values`."""

    keys: NDArray
    values: NDArray

    @classmethod
    def from_flags(cls, keys: NDArray, flags: NDArray) -> "LookupTable":
        """Build a table with the bitwise OR of the `flags` of each key."""
        distinct, indices = np.unique(np.append(keys, 0), return_inverse=True)
        values = np.zeros(len(distinct), np.int32)
        np.bitwise_or.at(values, indices[:-1], flags.astype(np.int32))
        return cls(distinct, values)

    @classmethod
    def from_ratios(cls, keys: NDArray, ratios: NDArray) -> "LookupTable":
        """Build a table with the mean of each key's `ratios`, quantized to a level from 1."""
        distinct, indices = np.unique(keys, return_inverse=True)
        means = np.bincount(indices, ratios) / np.bincount(indices)
        return cls.from_flags(distinct, np.digitize(means, _LEVEL_EDGES) + 1)

    def get_values(self, keys: NDArray) -> NDArray:
        """Return the value of each key, or 0 if it is absent."""
        return _look_up_values(self, keys)


class CorpusStatistics(NamedTuple):
    """The lookup tables of one language. Field names are part of the model's file names."""

    unit_levels: LookupTable
    """Quantized rate at which words containing a unit are capitalized or linked to one."""
    word_levels: LookupTable
    gazetteer: LookupTable
    """The class of each lexicon entry, keyed by the hash of its unit keys."""

    def save(self, directory: Path) -> None:
        """Write one .npy file per array to `directory`."""
        for name, table in self._asdict().items():
            for field, array in table._asdict().items():
                np.save(directory / f"{name}.{field}.npy", array)

    @classmethod
    def load(cls, directory: Path) -> "CorpusStatistics":
        """Memory-map the arrays that `save` wrote."""

        def load_table(name: str) -> LookupTable:
            return LookupTable(
                *(map_array(directory / f"{name}.{field}.npy") for field in LookupTable._fields)
            )

        return cls(*map(load_table, cls._fields))


def collect_statistics(text: ParallelText, links: Links) -> dict[LanguageSide, CorpusStatistics]:
    """Compute both sides' statistics. An uncased side uses the case of linked words."""
    capitals = {side: mark_capitalized(getattr(text, side)) for side in SIDES}
    totals = {side: np.count_nonzero(capitals[side]) for side in SIDES}
    cased = max(SIDES, key=totals.__getitem__)
    classes = _classify_entries(text, getattr(text, cased), capitals[cased])
    statistics = {}
    for side in SIDES:
        other, side_text = OTHER_SIDE[side], getattr(text, side)
        case_side = other if totals[side] < 0.2 * totals[other] else side
        counts = _count_capitals(text, links, side, case_side, capitals[case_side])
        statistics[side] = CorpusStatistics(
            *_compute_levels(side_text, *counts), _build_gazetteer(side_text, classes)
        )
    return statistics


def _count_capitals(
    text: ParallelText, links: Links, side: LanguageSide, case_side: LanguageSide, capitals: NDArray
) -> tuple[NDArray, NDArray]:
    """Count, per word of `side`, all and capitalized observations on `case_side`."""
    side_text = getattr(text, side)
    capital_rows = Ragged(capitals, getattr(text, case_side).words.offsets)
    total_counts, capitalized_counts = np.zeros((2, len(side_text.vocabulary)), np.int64)
    for rows in iter_row_chunks(side_text.words):
        chunk = text.slice_lines(rows)
        words, has_capital = (
            getattr(chunk, side).words.values,
            slice_rows(capital_rows, rows).values,
        )
        # Sentence-initial capitalization is uninformative.
        counted = ~_mark_sentence_starts(chunk, getattr(chunk, case_side))
        if case_side != side:
            ends = get_linked_tokens(chunk, slice_rows(links, rows))
            words = words[ends[side]]
            has_capital, counted = has_capital[ends[case_side]], counted[ends[case_side]]
        np.add.at(total_counts, words[counted], 1)
        np.add.at(capitalized_counts, words[counted & has_capital], 1)
    return total_counts, capitalized_counts


def _mark_sentence_starts(text: ParallelText, side_text: Text) -> NDArray:
    is_start = np.zeros(len(side_text.words.values), bool)
    is_start[side_text.words.offsets[:-1][text.is_sentence]] = True
    return is_start


def _compute_levels(
    text: Text, counts: NDArray, capitals: NDArray
) -> tuple[LookupTable, LookupTable]:
    frequent = np.flatnonzero(counts >= _MIN_COUNT)
    ratios = capitals[frequent] / counts[frequent]
    units = Units.split(text.vocabulary.decode(frequent))
    word_keys = hash_spans(units.folded, units.line_starts[:-1], units.line_starts[1:] - 1)
    # A multi-character unit takes no counts from the compounds that contain it.
    lengths = np.diff(units.offsets)
    informative = (units.ends - units.starts == 1) | np.repeat(lengths == 1, lengths)
    unit_levels = LookupTable.from_ratios(
        units.compute_keys()[informative], np.repeat(ratios, lengths)[informative]
    )
    return unit_levels, LookupTable.from_ratios(word_keys, ratios)


def _classify_entries(text: ParallelText, cased: Text, capitals: NDArray) -> NDArray:
    """Return each pair's gazetteer class, from lexicon and capitalization; 0 for a sentence."""
    offsets = cased.words.offsets
    lexicon = text.expand_per_pair(np.cumsum([part.lexicon for part in text.parts]).tolist()) % 7
    shape = np.where(capitals[offsets[1:] - 1], np.minimum(cased.words.lengths, 3), 0)
    classes = np.where(capitals[offsets[:-1]], 2 << (4 * lexicon + shape), COMMON)
    return classes * ~text.is_sentence


def _build_gazetteer(text: Text, classes: NDArray) -> LookupTable:
    entries = np.flatnonzero(classes)
    units = Units.split(_decode_entries(text, entries))
    hashes = compute_prefix_hashes(Ragged(units.compute_keys(), units.offsets))
    flags = np.full(len(hashes), PREFIX)
    flags[units.offsets[1:] - 1] = classes[entries]
    return LookupTable.from_flags(hashes, flags)


def _decode_entries(text: Text, entries: NDArray) -> Sequence[str]:
    rows = text.words.take(entries)
    words, offsets = text.vocabulary.decode(rows.values), rows.offsets.tolist()
    return [" ".join(words[start:end]) for start, end in pairwise(offsets)]


@inline
def _find_key(keys: NDArray, key: int) -> int:
    """Return the index of `key` in the sorted hashes `keys`, or of a neighbor if it is absent.

    Hashes are uniform, so interpolation reads fewer cache lines than bisection.
    """
    index, last = len(keys) // 2, len(keys) - 1
    for _ in range(_INTERPOLATION_STEPS):
        distance = ((key >> 32) - (keys[index] >> 32)) * len(keys) >> 32
        index = min(max(index + distance, 0), last)
    while index < last and keys[index] < key:
        index += 1
    while index > 0 and keys[index] > key:
        index -= 1
    return index


@kernel
def _look_up_values(table: LookupTable, keys: NDArray) -> NDArray:
    values = np.empty(len(keys), np.int32)
    for position, key in enumerate(keys):
        index = _find_key(table.keys, key)
        values[position] = table.values[index] * (table.keys[index] == key)
    return values


@kernel
def match_entries(gazetteer: LookupTable, keys: NDArray, offsets: NDArray) -> NDArray:
    """Match gazetteer entries against unit `keys`, which `offsets` divides into lines.

    Returns:
        int64 [2, unit]: a hash of the class, length and unit position for the longest name (row 0)
        and the longest common word (row 1) that covers the unit, or 1 if there is none.
    """
    matches = np.ones((2, len(keys)), np.int64)
    longest = np.zeros((2, len(keys)), np.int64)
    for line in range(len(offsets) - 1):
        for first in range(offsets[line], offsets[line + 1]):
            hash_value = EMPTY_HASH
            for last in range(first, min(first + _MAX_ENTRY_LENGTH, offsets[line + 1])):
                hash_value = extend_hash(hash_value, keys[last])
                entry = _find_key(gazetteer.keys, hash_value)
                if gazetteer.keys[entry] != hash_value:
                    break
                flags, length = gazetteer.values[entry], last + 1 - first
                for row, matched_flags in enumerate((flags & ~COMMON, flags & COMMON)):
                    for unit in range(first, last + 1):
                        if matched_flags and length > longest[row, unit]:
                            longest[row, unit] = length
                            position = 2 * (unit == first) + (unit == last)
                            matches[row, unit] = extend_hash(flags, 4 * min(length, 4) + position)
    return matches
