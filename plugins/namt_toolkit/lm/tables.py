"""N-gram lookup in the tables of the active language models."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, internal_kernel
from namt_core.search.compiled_lm import CompiledLm
from namt_core.search.hashing import hash_to_slot
from namt_core.search.ngram_table import ENTRY, FLAGS, LOW_BITS, OCCUPIED, Mixture, NgramTable
from namt_toolkit.kernels.intrinsics import prefetch, read_float32, read_int32, read_int64
from namt_toolkit.lm.compiled_call import compile_score_word
from namt_toolkit.lm.ngram_filter import (
    BACKOFF_CODES,
    BACKOFF_SHIFT,
    CODES,
    FINGERPRINT_SHIFT,
    PROBABILITY_CODES,
    PROBABILITY_SHIFT,
    NgramFilter,
    locate_cells,
)
from namt_toolkit.lm.quantization import KEY_MASK, decode_values

TABLE = np.dtype(
    [
        ("address", np.int64),
        ("slot_count", np.int64),
        ("end_address", np.int64),  # probing wraps here
        ("key_mask", np.int64),  # the bits of an entry that identify its n-gram
        ("segment_length", np.int64),  # 0 unless it is a filter
        ("function", np.int64),  # address of `CompiledLm.score_word`, or 0 for an n-gram table
        ("item_size", np.int32),  # in bytes
        ("order", np.int32),
        ("interpolation_weight", np.float64),  # within its mixture
        ("weight", np.float64),  # the log-linear weight of its mixture
        ("is_standalone", np.bool_),
        ("ends_mixture", np.bool_),
        ("unknown_in_ngrams", np.bool_),
    ],
    align=True,
)
"""The descriptor of a mixture member. For a `CompiledLm`, the storage is its `parameters`."""

ABSENT = -1
"""Returned instead of the flags of an n-gram that is not in the table."""

_ENTRY_BYTES = ENTRY.itemsize
_PROBABILITY_OFFSET, _BACKOFF_OFFSET = 8, 12
_CELL_BYTES = 4
_CACHE_LINE_BYTES = 64


def build_table_descriptors(models: Sequence[tuple[Mixture, float]]) -> NDArray:
    """Return a TABLE record for each member of each (mixture, feature weight) pair.

    The records contain raw addresses, so the caller must keep `models` alive while it uses them.
    """
    rows = [
        (
            *_describe_storage(table),
            table.order,
            interpolation_weight,
            weight,
            len(mixture) == 1,
            position == len(mixture),
            # This flag disables the backoff shortcut, which a compiled model cannot use either.
            isinstance(table, CompiledLm) or table.unknown_in_ngrams,
        )
        for mixture, weight in models
        for position, (table, interpolation_weight) in enumerate(mixture, 1)
    ]
    return np.array(rows, TABLE)


def _describe_storage(table: NgramTable | CompiledLm) -> tuple[int, ...]:
    """Return the fields of a `TABLE` record up to `item_size`."""
    if isinstance(table, CompiledLm):
        array = table.parameters
        return array.ctypes.data, len(array), 0, 0, 0, compile_score_word(table), array.itemsize
    array, address = table.entries, table.entries.ctypes.data
    if isinstance(table, NgramFilter):
        return address, table.slot_count, 0, 0, table.segment_length, 0, array.itemsize
    slot_count = len(array) - table.overflow_slots
    key_mask = ~FLAGS if array.dtype == ENTRY else ~FLAGS & KEY_MASK
    return address, slot_count, address + array.nbytes, key_mask, 0, 0, array.itemsize


@inline
def prefetch_ngram(table: Any, hash_value: int) -> None:
    """Prefetch the memory that `lookup_ngram` will read."""
    if table.segment_length:
        _prefetch_in_filter(table.address, table.slot_count, table.segment_length, hash_value)
    else:
        # Probing for an absent n-gram often continues into the next cache line.
        entry = table.address + hash_to_slot(hash_value, table.slot_count) * table.item_size
        prefetch(entry)
        prefetch(entry + _CACHE_LINE_BYTES)


@inline
def lookup_ngram(table: Any, hash_value: int) -> tuple[int, float, float]:
    """Return the n-gram's flags (or `ABSENT`), log-probability and backoff.

    Args:
        table: The TABLE record of an `NgramTable` or `NgramFilter`.
        hash_value: `extend_hash` folded over the n-gram's word keys.
    """
    if table.segment_length:
        return _lookup_in_filter(table.address, table.slot_count, table.segment_length, hash_value)
    expected_key = (hash_value & ~LOW_BITS | OCCUPIED) & table.key_mask
    entry = table.address + hash_to_slot(hash_value, table.slot_count) * table.item_size
    while True:
        key = read_int64(entry)
        if key & table.key_mask == expected_key:
            if table.item_size == _ENTRY_BYTES:
                probability = float(read_float32(entry + _PROBABILITY_OFFSET))
                backoff = float(read_float32(entry + _BACKOFF_OFFSET))
            else:
                probability, backoff = decode_values(key)
            return key & FLAGS, probability, backoff
        if key == 0:
            return ABSENT, 0.0, 0.0
        entry += table.item_size
        if entry == table.end_address:
            entry = table.address


@internal_kernel
def _prefetch_in_filter(
    address: int, slot_count: int, segment_length: int, hash_value: int
) -> None:
    for cell in locate_cells(hash_value, slot_count, segment_length)[:3]:
        prefetch(address + (CODES + cell) * _CELL_BYTES)


@internal_kernel
def _lookup_in_filter(
    address: int, slot_count: int, segment_length: int, hash_value: int
) -> tuple[int, float, float]:
    first, second, third, fingerprint = locate_cells(hash_value, slot_count, segment_length)
    value = 0
    for cell in (first, second, third):
        value ^= read_int32(address + (CODES + cell) * _CELL_BYTES) & 0xFFFFFFFF
    if value >> FINGERPRINT_SHIFT != fingerprint:
        return ABSENT, 0.0, 0.0
    backoff = value >> BACKOFF_SHIFT & (BACKOFF_CODES - 1)
    probability = BACKOFF_CODES + (value >> PROBABILITY_SHIFT & (PROBABILITY_CODES - 1))
    return (
        value & FLAGS,
        float(read_float32(address + probability * _CELL_BYTES)),
        float(read_float32(address + backoff * _CELL_BYTES)),
    )
