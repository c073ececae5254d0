"""The target language's name words, with their frequencies and a trie for constrained search."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import internal_kernel, kernel
from namt_core.ragged import Ragged
from namt_core.search.hashing import extend_hash
from namt_core.sorted_rows import SortedRows
from namt_plugins.name_translators.transliteration.weights import ScoringWeights

WORD_END = "\t"
"""Follows the letters of a complete word in the trie."""
_FILE_NAME = "known.tsv"
_STEP_CACHE_SIZE = 512


class KnownWord(NamedTuple):
    """A name word. The fields after `corpus_count` are absent from the files of older models."""

    letters: str
    """The result of `normalize_letters`."""
    spelling: str
    corpus_count: float = 0
    list_count: float = 0
    """The number of spelling lists that have the word."""
    zipf: float = 0.0
    """The Zipf frequency in general text."""

    def compute_prior(self, weights: ScoringWeights) -> float:
        """Return the log odds against an invented spelling, without `weights.known_letter`."""
        return (
            weights.known
            + weights.in_corpus * (self.corpus_count > 0)
            + weights.per_list * self.list_count
            + weights.attested * (self.zipf > 0 or self.corpus_count > 0)
            + weights.zipf * self.zipf
        )


def save_known_words(words: Iterable[KnownWord], directory: Path) -> None:
    """Write `words` to `directory`."""
    SortedRows(words).save(directory / _FILE_NAME)


class KnownWords:
    """The words that `save_known_words` wrote. A trie node is a range of the sorted rows."""

    def __init__(self, directory: Path) -> None:
        self._rows = SortedRows.load(directory / _FILE_NAME)

    @cached_property
    def _lines(self) -> Ragged:
        text = np.frombuffer(self._rows.data, np.uint8)
        return Ragged(text, np.append(0, np.flatnonzero(text == ord("\n")) + 1))

    @property
    def root(self) -> NDArray:
        """int64[1, 3]: the trie's root node."""
        return np.array([[0, self._lines.size, 0]], np.int64)

    def get_word(self, letters: str) -> KnownWord | None:
        """Return the entry for `letters`, or None."""
        for spelling, *numbers in self._rows.get(letters):
            return KnownWord(letters, spelling, *map(float, numbers))
        return None

    def extend_nodes(self, nodes: NDArray, chunks: Ragged, choices: NDArray) -> NDArray:
        """Follow the UTF-8 bytes of chunk `choices[i]` from `nodes[i]`.

        A node is an int64 row: first line, end line and depth. It is invalid if its range is empty.
        """
        return _extend_nodes(self._lines, nodes, chunks, choices)


@kernel
def _extend_nodes(lines: Ragged, nodes: NDArray, chunks: Ragged, choices: NDArray) -> NDArray:
    extended = np.empty_like(nodes)
    # Consecutive rows share a node and chunks share prefixes, so most steps repeat a recent one.
    steps = np.empty((_STEP_CACHE_SIZE, 3), np.int64)
    for slot in range(_STEP_CACHE_SIZE):
        steps[slot, 0] = -1
    for row in range(len(nodes)):
        first, end, depth = nodes[row, 0], nodes[row, 1], nodes[row, 2]
        for index in range(chunks.offsets[choices[row]], chunks.offsets[choices[row] + 1]):
            if first == end:
                break
            byte = chunks.values[index]
            key = (first << 16 | depth) << 8 | byte
            slot = extend_hash(0, key) & (_STEP_CACHE_SIZE - 1)
            if steps[slot, 0] != key:
                steps[slot, 0] = key
                steps[slot, 1] = _find_lower_bound(lines, first, end, depth, byte)
                steps[slot, 2] = _find_lower_bound(lines, steps[slot, 1], end, depth, byte + 1)
            first, end, depth = steps[slot, 1], steps[slot, 2], depth + 1
        extended[row, 0], extended[row, 1], extended[row, 2] = first, end, depth
    return extended


@internal_kernel
def _find_lower_bound(lines: Ragged, first: int, end: int, depth: int, byte: int) -> int:
    while first < end:
        middle = (first + end) // 2
        if lines.values[lines.offsets[middle] + depth] < byte:
            first = middle + 1
        else:
            end = middle
    return first
