"""Packs an exact table into the filter that `namt_toolkit.lm.ngram_filter` describes."""

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import kernel
from namt_core.search.hashing import hash_to_slot, next_slot
from namt_core.search.ngram_table import FLAGS, NgramTable
from namt_toolkit.lm.ngram_filter import (
    BACKOFF_CODES,
    BACKOFF_SHIFT,
    FINGERPRINT_SHIFT,
    PROBABILITY_CODES,
    PROBABILITY_SHIFT,
    NgramFilter,
    compute_segment_length,
    locate_cells,
)

PACKING_BYTES_PER_SLOT = 12
"""Per slot of the exact table: two copies of the filter, the peeling order and the owners."""
_STEPS_PER_NAT = 256
"""Resolution to which log values are rounded before the codebook is built."""
_BATCH_SIZE = 1 << 22


def pack_table(table: NgramTable) -> NgramFilter:
    """Quantize `table` and store it in a binary fuse filter."""
    entries = table.entries
    ngram_count = max(2, int(np.count_nonzero(entries["key"])))
    # Graf and Lemire's size, at which a first attempt nearly always succeeds.
    size = int(ngram_count * max(1.125, 0.875 + 0.25 * np.log(1e6) / np.log(ngram_count)))
    while True:
        size = _round_to_segments(size)
        segment = compute_segment_length(size)
        order, owners, remaining_count = _compute_peeling_order(
            entries, len(entries) - table.overflow_slots, size - 2 * segment, segment
        )
        if not remaining_count:
            break
        size += 1
    backoffs = _build_codebook(entries["backoff"], BACKOFF_CODES)
    probabilities = _build_codebook(entries["probability"], PROBABILITY_CODES)
    cells = _assign_cells(
        entries,
        order,
        owners,
        segment,
        _compute_bin_edges(backoffs),
        _compute_bin_edges(probabilities),
    )
    packed = np.concatenate([backoffs.view(np.int32), probabilities.view(np.int32), cells])
    return NgramFilter(packed, table.order, table.unknown_in_ngrams)


def _round_to_segments(size: int) -> int:
    while size % compute_segment_length(size) or size < 3 * compute_segment_length(size):
        size += compute_segment_length(size) - size % compute_segment_length(size)
    return size


def _build_codebook(values: NDArray, code_count: int) -> NDArray:
    """Return `code_count` sorted values, including 0, evenly spaced over the ranges in use.

    The spacing ignores density, because rare values belong to the most frequent n-grams.
    """
    starts = range(0, len(values), _BATCH_SIZE)
    rounded = [
        np.unique(np.round(values[start : start + _BATCH_SIZE] * _STEPS_PER_NAT))
        for start in starts
    ]
    in_use = np.unique(np.concatenate(rounded)).astype(np.float64) / _STEPS_PER_NAT
    step = 1 / _STEPS_PER_NAT
    while len(selected := np.unique(np.round(np.append(in_use, 0) / step)) * step) > code_count:
        step *= 1.02
    return np.pad(selected, (0, code_count - len(selected)), "edge").astype(np.float32)


def _compute_bin_edges(codebook: NDArray) -> NDArray:
    return (codebook[:-1] + codebook[1:]) / 2


@kernel
def _compute_peeling_order(
    entries: NDArray, table_slots: int, slots: int, segment: int
) -> tuple[NDArray, NDArray, int]:
    """Repeatedly remove an n-gram that is the only one mapped to some cell.

    Returns:
        Those cells in peeling order, the entry that owns each cell, and the unpeeled count.
    """
    degrees = np.zeros(slots + 2 * segment, np.uint16)
    # The XOR of the entries that map to a cell, which is the entry itself at degree 1.
    owners = np.zeros(len(degrees), np.uint32)
    remaining_count = 0
    for index in range(len(entries)):
        if _is_first_of_its_key(entries, table_slots, index):
            remaining_count += 1
            for cell in locate_cells(entries[index].key, slots, segment)[:3]:
                degrees[cell] += 1
                owners[cell] ^= index
    order, peeled = np.empty(remaining_count, np.uint32), 0
    for start in range(len(degrees)):
        if degrees[start] != 1:
            continue
        pending = [start]
        while pending:
            owned_cell = pending.pop()
            if degrees[owned_cell] != 1:
                continue
            order[peeled], index = owned_cell, owners[owned_cell]
            peeled += 1
            for cell in locate_cells(entries[index].key, slots, segment)[:3]:
                degrees[cell] -= 1
                if cell != owned_cell:
                    owners[cell] ^= index
                    if degrees[cell] == 1:
                        pending.append(cell)
    return order, owners, remaining_count - peeled


@kernel
def _is_first_of_its_key(entries: NDArray, table_slots: int, index: int) -> bool:
    """Detect duplicate keys, which can occur in a huge model and could never be peeled."""
    key = entries[index].key
    if key == 0:
        return False
    slot = hash_to_slot(key, table_slots)
    while entries[slot].key & ~FLAGS != key & ~FLAGS:
        slot = next_slot(slot, len(entries))
    return slot == index


@kernel
def _assign_cells(
    entries: NDArray,
    order: NDArray,
    owners: NDArray,
    segment: int,
    backoff_edges: NDArray,
    probability_edges: NDArray,
) -> NDArray:
    """In reverse peeling order, set each owned cell so that its three cells XOR to the value."""
    cells = np.zeros(len(owners), np.int32)
    for owned_cell in order[::-1]:
        entry = entries[owners[owned_cell]]
        first, second, third, fingerprint = locate_cells(
            entry.key, len(cells) - 2 * segment, segment
        )
        value = (
            fingerprint << FINGERPRINT_SHIFT
            | np.searchsorted(probability_edges, entry.probability) << PROBABILITY_SHIFT
            | np.searchsorted(backoff_edges, entry.backoff) << BACKOFF_SHIFT
            | entry.key & FLAGS
        )
        cells[owned_cell] = value ^ cells[first] ^ cells[second] ^ cells[third]
    return cells
