"""Quantized n-gram tables, with 8 bytes per slot.

An entry is the `key` of an `ENTRY`, with its 20 high bits replaced by two 10-bit multiples
of `VALUE_STEP`: the log-probability, then the backoff. The slot index depends on the replaced
bits, so a large table loses almost no protection against hash collisions.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, no_allocation_kernel
from namt_core.search.hashing import hash_to_slot
from namt_core.search.ngram_table import ENTRY, SLOTS_PER_NGRAM, NgramTable

VALUE_BITS = 10
KEY_BITS = 64 - 2 * VALUE_BITS
KEY_MASK = (1 << KEY_BITS) - 1
VALUE_STEP = 1 / 32
"""In natural log units. Log-probabilities lie in [-32, 0], and backoffs in [-16, 16)."""
_CODE_MASK = (1 << VALUE_BITS) - 1
_ZERO_BACKOFF = 1 << VALUE_BITS - 1


def quantize_entries(entries: NDArray) -> NDArray:
    """Convert occupied `ENTRY` records to int64. Values outside the range are clipped."""
    probabilities = np.rint(entries["probability"] / -VALUE_STEP)
    backoffs = np.rint(entries["backoff"] / VALUE_STEP) + _ZERO_BACKOFF
    high, low = (codes.clip(0, _CODE_MASK).astype(np.int64) for codes in (probabilities, backoffs))
    return (high << VALUE_BITS | low) << KEY_BITS | entries["key"] & KEY_MASK


@inline
def decode_values(entry: int) -> tuple[float, float]:
    """Return the log-probability and the backoff of a quantized entry."""
    return (
        (entry >> KEY_BITS + VALUE_BITS & _CODE_MASK) * -VALUE_STEP,
        ((entry >> KEY_BITS & _CODE_MASK) - _ZERO_BACKOFF) * VALUE_STEP,
    )


def compute_slot_count(ngram_count: int) -> int:
    """Return the number of slots that hashes map to, in a table of `ngram_count` n-grams."""
    return int(ngram_count * SLOTS_PER_NGRAM) + 1


def iter_table_slices(
    batches: Iterable[NDArray], slot_count: int, quantize: bool
) -> Iterator[NDArray]:
    """Yield consecutive slices of a table whose entries are in ascending order of hashes.

    Probing never wraps in it: the slices have more than `slot_count` slots, and the last is free.

    Args:
        batches: Arrays of occupied `ENTRY` records, in ascending order of keys overall.
        slot_count: The result of `compute_slot_count`.
        quantize: Whether to yield int64 entries instead of `ENTRY` records.
    """
    dtype, size = np.int64 if quantize else ENTRY, 0
    for batch in filter(len, batches):
        slots = batch["key"].copy()
        _assign_slots(slots, slot_count, size)
        entries = np.zeros(slots[-1] + 1 - size, dtype)
        entries[slots - size] = quantize_entries(batch) if quantize else batch
        size += len(entries)
        yield entries
    yield np.zeros(max(slot_count - size, 0) + 1, dtype)


@no_allocation_kernel
def _assign_slots(keys: NDArray, slot_count: int, free_slot: int) -> None:
    """Replace each of the sorted `keys` with its slot, which is at least `free_slot`."""
    for index in range(len(keys)):
        keys[index] = max(hash_to_slot(keys[index], slot_count), free_slot)
        free_slot = keys[index] + 1


def get_sorted_entries(table: NgramTable) -> NDArray:
    """Return the occupied `ENTRY` records of an exact table, in ascending order of keys."""
    entries = table.entries.compress(table.entries["key"] != 0)
    return entries.take(np.argsort(entries["key"]))


def quantize_table(table: NgramTable) -> NgramTable:
    """Return `table` in half the size, with values rounded to `VALUE_STEP`.

    A table that is already quantized or packed is returned unchanged.
    """
    if table.entries.dtype != ENTRY:
        return table
    entries = get_sorted_entries(table)
    slot_count = compute_slot_count(len(entries))
    slots = np.concatenate([*iter_table_slices([entries], slot_count, quantize=True)])
    return NgramTable(slots, table.order, table.unknown_in_ngrams, len(slots) - slot_count)


def restore_entries(table: NgramTable, high_bits: NDArray) -> NDArray:
    """Return the sorted `ENTRY` records of a quantized table.

    Args:
        table: A table from `iter_table_slices`.
        high_bits: int64[ngram_count], `key >> KEY_BITS` of each n-gram, ascending.
    """
    packed = table.entries[table.entries != 0]
    entries = np.empty(len(packed), ENTRY)
    entries["key"] = high_bits << KEY_BITS | packed & KEY_MASK
    entries["probability"], entries["backoff"] = decode_values.py_func(packed)  # type: ignore[attr-defined]
    return entries
