"""Scores sparse features by hash lookup, which is several times faster than binary search."""

import numpy as np
from numpy.typing import NDArray

from namt_core.batches import Firings
from namt_core.jit import inline, no_allocation_kernel
from namt_core.search.hashing import extend_hash, hash_to_slot, next_slot
from namt_core.weights import SparseWeights

_ENTRY = np.dtype([("key", np.int64), ("weight", np.float64)])
"""A free slot has weight 0."""
_SLOTS_PER_WEIGHT = 8
"""Most keys have no weight. At this load factor, most misses end at the first probe."""


class WeightTable:
    """A linear-probing hash table from sparse feature keys to weights."""

    def __init__(self, weights: SparseWeights) -> None:
        self._entries = np.zeros(_SLOTS_PER_WEIGHT * len(weights.keys) + 1, _ENTRY)
        _insert_weights(
            self._entries, weights.keys.astype(np.int64), weights.values.astype(np.float64)
        )

    def add_scores(self, firings: Firings, totals: NDArray) -> None:
        """Add each firing's value times its weight to its row of `totals`."""
        rows, keys, values = map(np.ascontiguousarray, firings, (np.int64, np.int64, np.float32))
        if not (
            len(rows) == len(keys) == len(values)
            and _accumulate_scores(self._entries, rows, keys, values, totals)
        ):
            raise ValueError(
                "Firings must have rows, keys and values of equal length, and each row must be a "
                f"row of the batch (0 to {len(totals) - 1})."
            )


@inline
def _find_slot(entries: NDArray, key: int) -> int:
    slot = hash_to_slot(extend_hash(0, key), len(entries))
    while entries[slot].weight != 0 and entries[slot].key != key:
        slot = next_slot(slot, len(entries))
    return slot


@no_allocation_kernel
def _insert_weights(entries: NDArray, keys: NDArray, weights: NDArray) -> None:
    for index in range(len(keys)):
        entry = entries[_find_slot(entries, keys[index])]
        entry.key, entry.weight = keys[index], weights[index]


@no_allocation_kernel
def _accumulate_scores(
    entries: NDArray, rows: NDArray, keys: NDArray, values: NDArray, totals: NDArray
) -> bool:
    for index in range(len(rows)):
        if not 0 <= rows[index] < len(totals):
            return False
        totals[rows[index]] += entries[_find_slot(entries, keys[index])].weight * values[index]
    return True
