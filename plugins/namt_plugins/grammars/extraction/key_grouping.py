"""Grouping of records by their 64-bit hashes."""

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import kernel
from namt_core.search.hashing import next_slot

Range = tuple[int, int]
"""A half-open range of indices: (start, end)."""


@kernel
def group_keys(keys: NDArray) -> tuple[NDArray, NDArray]:
    """Assign consecutive ids to the distinct hashes in int64[n] `keys`, in order of occurrence.

    Returns:
        int64[n], the group id of each key, and int64[group_count], the first index of each group.
    """
    mask = 15
    while mask < 2 * len(keys):
        mask = 2 * mask + 1
    slots = np.zeros(mask + 1, np.int32)
    group_ids, first_indices = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    group_count = 0
    for index in range(len(keys)):
        slot = keys[index] & mask
        while slots[slot] and keys[first_indices[slots[slot] - 1]] != keys[index]:
            slot = next_slot(slot, mask + 1)
        if not slots[slot]:
            first_indices[group_count] = index
            group_count += 1
            slots[slot] = group_count
        group_ids[index] = slots[slot] - 1
    return group_ids, first_indices[:group_count]
