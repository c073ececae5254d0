"""A backoff language model as one set of arrays per order.

Estimation and the ARPA reader produce this form, and search tables are built from it.
"""

from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.files import get_cache_directory
from namt_core.jit import kernel, no_allocation_kernel
from namt_core.search.hashing import EMPTY_HASH, extend_hash, hash_to_slot, next_slot
from namt_core.search.ngram_table import EXTENDS_LEFT, EXTENDS_RIGHT, LOW_BITS, OCCUPIED, NgramTable
from namt_core.vocabulary import UNKNOWN, Vocabulary

_BATCH_SIZE = 1 << 20
_BYTES_IN_MEMORY = 1 << 29


class Level(NamedTuple):
    """The n-grams of one order. The level below the unigrams has only the empty n-gram, index 0."""

    words: NDArray
    """int32[n]: the id of the last word."""
    prefixes: NDArray
    """int32[n]: the index, one level down, of the n-gram without its last word."""
    suffixes: NDArray
    """int32[n]: the index, one level down, of the n-gram without its first word."""
    probabilities: NDArray
    """float32[n]: natural logarithms, as are the backoffs."""
    backoffs: NDArray


@kernel
def extend_hashes(shorter: NDArray, prefixes: NDArray, words: NDArray, keys: NDArray) -> NDArray:
    """Return int64[n] n-gram hashes, from the lower level's hashes and the word `keys`."""
    hashes = np.empty(len(words), np.int64)
    for index in range(len(words)):
        hashes[index] = extend_hash(shorter[prefixes[index]], keys[words[index]])
    return hashes


def build_table(levels: Iterable[Level], vocabulary: Vocabulary) -> NgramTable:
    """Build the search table of `levels`, which are iterated once, lowest order first."""
    get_cache_directory().mkdir(parents=True, exist_ok=True)
    # A large model is spooled to disk, so its levels and its table are never both in memory.
    with SpooledTemporaryFile(_BYTES_IN_MEMORY, dir=get_cache_directory()) as spool:  # type: ignore[call-overload]
        builder = _EntryBuilder(vocabulary)
        batch_count = 0
        for batch in builder.iter_batches(levels):
            for column in batch:
                np.save(spool, column)
            batch_count += 1
        spool.seek(0)
        table = NgramTable.empty(builder.count, builder.order, builder.unknown_in_ngrams)
        for _ in range(batch_count):
            insert_ngrams(table.entries, *(np.load(spool) for _ in range(4)))
    return table


class _EntryBuilder:
    """Converts levels to arguments of `insert_ngrams`, and collects the table's metadata."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.keys = vocabulary.keys
        self.count = 0
        self.order = 0
        self.unknown_in_ngrams = False

    def iter_batches(self, levels: Iterable[Level]) -> Iterator[list[NDArray]]:
        remaining = iter(levels)
        level = next(remaining, None)
        hashes = np.array([EMPTY_HASH], np.int64)
        while level is not None:
            hashes = extend_hashes(hashes, level.prefixes, level.words, self.keys)
            longer = next(remaining, None)
            flags = _compute_flags(level, longer)
            if self.order == 0:
                self.unknown_in_ngrams = bool(flags[level.words == UNKNOWN].any())
            self.order += 1
            self.count += len(hashes)
            for start in range(0, len(hashes), _BATCH_SIZE):
                batch = slice(start, start + _BATCH_SIZE)
                yield [
                    hashes[batch],
                    level.probabilities[batch],
                    level.backoffs[batch],
                    flags[batch],
                ]
            level = longer


def _compute_flags(level: Level, longer: Level | None) -> NDArray:
    flags = np.zeros(len(level.words), np.uint8)
    if longer is not None:
        flags[level.backoffs != 0] = EXTENDS_RIGHT
        flags[longer.prefixes] = EXTENDS_RIGHT
        flags[longer.suffixes] |= EXTENDS_LEFT
    return flags


@no_allocation_kernel
def insert_ngrams(
    entries: NDArray, hashes: NDArray, probabilities: NDArray, backoffs: NDArray, flags: NDArray
) -> None:
    """Insert distinct n-grams by linear probing. Fastest when `hashes` is sorted.

    Args:
        entries: The `ENTRY` array of a table. It must retain at least one empty slot.
        hashes: int64[n].
        probabilities: float32[n] natural logarithms, as are `backoffs`.
        flags: uint8[n], a combination of `EXTENDS_LEFT` and `EXTENDS_RIGHT`.
    """
    for index in range(len(hashes)):
        slot = hash_to_slot(hashes[index], len(entries))
        while entries[slot].key != 0:
            slot = next_slot(slot, len(entries))
        entries[slot].key = (hashes[index] & ~LOW_BITS) | OCCUPIED | flags[index]
        entries[slot].probability = probabilities[index]
        entries[slot].backoff = backoffs[index]
