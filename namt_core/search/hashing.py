"""Incremental hashes of word sequences, and addressing in linear-probing hash tables."""

import numpy as np

from namt_core.jit import inline

EMPTY_HASH = 0
"""The hash of the empty sequence."""

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_FINALIZER = np.uint64(0xD6E8FEB86659FD93)


@inline
def extend_hash(prefix: int, item: int) -> int:
    """Return the signed 64-bit hash of a sequence, from its prefix's hash and its last item."""
    mixed = (np.uint64(prefix) + np.uint64(1)) * _MULTIPLIER ^ np.uint64(item)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * _FINALIZER
    return np.int64(mixed ^ (mixed >> np.uint64(29)))  # type: ignore[return-value]


@inline
def hash_to_slot(hash_value: int, slot_count: int) -> int:
    """Map a hash to a slot below `slot_count` (less than 2**32), preserving the sort order."""
    high_bits = np.uint64(hash_value ^ (-1 << 63)) >> np.uint64(32)
    slot = (high_bits * np.uint64(slot_count)) >> np.uint64(32)
    return np.int64(slot)  # type: ignore[return-value]


@inline
def next_slot(slot: int, slot_count: int) -> int:
    """Return the slot that linear probing visits after `slot`, wrapping at `slot_count`."""
    return slot + 1 if slot + 1 < slot_count else 0
