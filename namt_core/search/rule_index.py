"""The hash index from source sides and their prefixes to rule groups."""

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, kernel
from namt_core.ragged import Ragged
from namt_core.search.hashing import EMPTY_HASH, extend_hash, hash_to_slot, next_slot

PATTERN = np.dtype([("key", np.uint32), ("check", np.uint32), ("group", np.int32)])
"""An index entry for a source side or a prefix of one.

`key` and `check` are the low and high halves of its hash. `group` is `FREE`, `PREFIX_ONLY`, or
`FIRST_GROUP` plus the index of its rule group.
"""

FREE, PREFIX_ONLY, FIRST_GROUP = 0, 1, 2


@inline
def find_slot(index: NDArray, hash_value: int) -> int:
    """Return the slot that contains the pattern, or the free slot where it would be inserted."""
    low, high = np.uint32(hash_value & 0xFFFFFFFF), np.uint32((hash_value >> 32) & 0xFFFFFFFF)
    slot = hash_to_slot(hash_value, len(index))
    while index[slot].group != FREE and (index[slot].key != low or index[slot].check != high):
        slot = next_slot(slot, len(index))
    return slot


@kernel
def compute_prefix_hashes(sources: Ragged) -> NDArray:
    """Return int64[len(sources.values)]: the hash of the prefix that ends at each symbol."""
    hashes = np.empty(len(sources.values), np.int64)
    for group in range(len(sources.offsets) - 1):
        hash_value = EMPTY_HASH
        for position in range(sources.offsets[group], sources.offsets[group + 1]):
            hash_value = extend_hash(hash_value, sources.values[position])
            hashes[position] = hash_value
    return hashes


@kernel
def _fill_index(index: NDArray, prefix_hashes: NDArray, source_hashes: NDArray) -> None:
    for hash_value in prefix_hashes:
        entry = index[find_slot(index, hash_value)]
        entry.key, entry.check, entry.group = hash_value & 0xFFFFFFFF, hash_value >> 32, PREFIX_ONLY
    for group in range(len(source_hashes)):
        index[find_slot(index, source_hashes[group])].group = FIRST_GROUP + group


def build_pattern_index(sources: Ragged) -> NDArray:
    """Return a hash table of PATTERN records for `sources`, the source side of each group."""
    hashes = compute_prefix_hashes(sources)
    source_hashes = hashes[sources.offsets[1:] - 1]
    hashes.sort()
    prefix_hashes = hashes[np.r_[True, hashes[1:] != hashes[:-1]]] if len(hashes) else hashes
    index = np.zeros(len(prefix_hashes) * 3 // 2 + 1, PATTERN)
    _fill_index(index, prefix_hashes, source_hashes)
    return index
