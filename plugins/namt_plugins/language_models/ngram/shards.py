"""Kneser-Ney estimation for a text whose n-grams do not all fit in memory.

A shard contains the n-grams whose penultimate word is in a range of ids. It therefore contains all
n-grams with the same context, and all their left extensions. Given the unigrams and the discounts,
each shard computes its probabilities and backoffs independently.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, kernel, no_allocation_kernel
from namt_core.ragged import Ragged, compute_offsets, count_ids
from namt_core.search.hashing import EMPTY_HASH, extend_hash
from namt_core.search.ngram_table import EXTENDS_LEFT
from namt_core.vocabulary import END, START
from namt_plugins.language_models.ngram.counting import extend_left
from namt_plugins.language_models.ngram.kneser_ney import (
    compute_adjusted_counts,
    compute_counts_of_counts,
    interpolate_probabilities,
)
from namt_plugins.language_models.ngram.table_file import make_backoff_records, make_ngram_records
from namt_toolkit.kernels.intrinsics import count_trailing_zeros
from namt_toolkit.lm.levels import extend_hashes

MIN_SHARD_POSITIONS = 250_000
"""Small shards stay in the CPU cache."""
_MAX_SHARDS = 64
"""Approximate limit, because each shard scans the whole text."""


class Shard(NamedTuple):
    """The word ids [first, end), and their number of occurrences in the text."""

    first: int
    end: int
    positions: int


class ShardStatistics(NamedTuple):
    """The statistics of a shard that the discounts and the unigrams depend on."""

    counts_of_counts: NDArray
    """int64[order - 1, 5]: one row for each order from 2."""
    last_words: NDArray
    """int32[bigram_count]: the last word of each bigram."""
    keep_mask: NDArray
    """bool[bigram_count]: whether each bigram survives pruning."""


class _Order(NamedTuple):
    """A shard's n-grams of one length."""

    positions: NDArray
    """One position at which each n-gram occurs."""
    suffixes: NDArray
    counts: NDArray
    """Adjusted counts."""
    keep_mask: NDArray
    extends_left: NDArray


def count_words(sentences: Ragged, size: int) -> NDArray:
    """Return the count of each word id below `size`, including the sentence markers."""
    counts = count_ids(sentences.values, size)
    counts[[START, END]] = sentences.size
    return counts


def plan_shards(word_counts: NDArray) -> list[Shard]:
    """Split the vocabulary into shards. Depends only on the text, for reproducible tables."""
    offsets = compute_offsets(np.where(np.arange(len(word_counts)) == END, 0, word_counts))
    size = max(MIN_SHARD_POSITIONS, offsets[-1] // _MAX_SHARDS)
    # A frequent word that spans a shard boundary gets its own shard.
    spanning = np.searchsorted(offsets, np.arange(size, offsets[-1], size), "right") - 1
    large = spanning[word_counts[spanning] > size // 2]
    edges = sorted({0, *spanning.tolist(), *(large + 1).tolist(), len(word_counts)})
    shards = (
        Shard(start, end, int(offsets[end] - offsets[start])) for start, end in pairwise(edges)
    )
    return [shard for shard in shards if shard.positions]


@dataclass(frozen=True)
class ShardCounter:
    """Counts and estimates the n-grams of one shard at a time."""

    sentences: Ragged
    keys: NDArray
    """int64[vocabulary_size]: the hash of each word id."""
    thresholds: list[int]

    def collect_statistics(self, shard: Shard) -> ShardStatistics:
        """First pass: count the n-grams of `shard`."""
        windows = self._build_windows(shard)
        orders = self._iter_orders(windows)
        bigrams = next(orders)
        rows = [
            compute_counts_of_counts(bigrams.counts),
            *(compute_counts_of_counts(order.counts) for order in orders),
        ]
        return ShardStatistics(np.array(rows), bigrams.suffixes.copy(), bigrams.keep_mask)

    def iter_records(
        self, shard: Shard, unigrams: NDArray, discounts: NDArray
    ) -> Iterator[NDArray]:
        """Second pass: yield the table records of `shard`.

        Args:
            unigrams: float32[vocabulary_size], the probability of each word.
            discounts: float64[order - 1, 4], one row for each order from 2.
        """
        windows, lower = self._build_windows(shard), unigrams
        context_ids = np.zeros(shard.positions, np.int32)
        sizes = np.array([shard.positions], np.int32)
        for length, ngrams in enumerate(self._iter_orders(windows), 1):
            (first_positions, _, sizes), context_ids = extend_left(
                context_ids, sizes, windows[length]
            )
            contexts, order_discounts = context_ids[ngrams.positions], discounts[length - 1]
            lower, backoffs = interpolate_probabilities(
                contexts,
                len(sizes),
                ngrams.suffixes,
                ngrams.counts,
                ngrams.keep_mask,
                order_discounts,
                lower,
            )
            hashes = _hash_contexts(windows, first_positions, length, self.keys)
            extended = np.zeros(len(sizes), bool)
            extended[contexts[ngrams.keep_mask]] = True
            yield make_backoff_records(hashes[extended], np.log(backoffs[extended]))
            words = windows[0][ngrams.positions]
            hashes = extend_hashes(hashes, contexts, words, self.keys)
            flags = ngrams.extends_left * np.uint8(EXTENDS_LEFT)
            yield make_ngram_records(hashes, words, np.log(lower), flags).compress(ngrams.keep_mask)

    def _build_windows(self, shard: Shard) -> NDArray:
        windows = np.full((len(self.thresholds), shard.positions), END, np.int32)
        _fill_windows(windows, self.sentences, shard.first, shard.end)
        return windows

    def _iter_orders(self, windows: NDArray) -> Iterator[_Order]:
        """Yield the orders from bigrams up. A bigram's suffix is the id of its last word."""
        last_words = np.bincount(windows[0]).astype(np.int32)
        (positions, suffixes, counts), ids = extend_left(windows[0], last_words, windows[1])
        for length in range(2, len(windows) + 1):
            longer = (positions[:0], suffixes[:0], counts[:0])
            extends_left = np.zeros(len(counts), bool)
            if length < len(windows):
                longer, ids = extend_left(ids, counts, windows[length])
                extends_left[longer[1][longer[2] > self.thresholds[length]]] = True
            keep_mask = counts > self.thresholds[length - 1]
            yield _Order(
                positions,
                suffixes,
                compute_adjusted_counts(counts, longer[1]),
                keep_mask,
                extends_left,
            )
            positions, suffixes, counts = longer


@no_allocation_kernel
def _fill_windows(windows: NDArray, sentences: Ragged, first: int, end: int) -> None:
    """Fill a column per occurrence of ids [first, end): next word, word, preceding words."""
    words, offsets = sentences
    column = sentence = 0
    if first <= START < end:
        for column in range(len(offsets) - 1):
            _fill_window(windows, column, words, offsets[column] - 1, offsets[column : column + 2])
        column = len(offsets) - 1
    low, width = np.uint32(first), np.uint32(end - first)
    for block_start in range(0, len(words), 64):
        # Every shard scans the whole text, so this loop has no branch and is vectorized.
        block, matches = words[block_start : block_start + 64], 0
        for bit in range(len(block)):
            matches |= np.int64(np.uint32(np.uint32(block[bit]) - low) < width) << bit  # type: ignore[assignment]
        while matches:
            position = block_start + count_trailing_zeros(matches)
            matches &= matches - 1
            while offsets[sentence + 1] <= position:
                sentence += 1
            _fill_window(windows, column, words, position, offsets[sentence : sentence + 2])
            column += 1


@inline
def _fill_window(
    windows: NDArray, column: int, words: NDArray, position: int, sentence_bounds: NDArray
) -> None:
    start, stop = sentence_bounds[0], sentence_bounds[1]
    windows[0, column] = words[position + 1] if position + 1 < stop else END
    for distance in range(min(len(windows) - 1, position - start + 2)):
        inside = position - distance >= start
        windows[distance + 1, column] = words[position - distance] if inside else START


@kernel
def _hash_contexts(windows: NDArray, positions: NDArray, length: int, keys: NDArray) -> NDArray:
    hashes = np.empty(len(positions), np.int64)
    for context, position in enumerate(positions):
        hashed = EMPTY_HASH
        for row in range(length, 0, -1):
            hashed = extend_hash(hashed, keys[windows[row, position]])
        hashes[context] = hashed
    return hashes
