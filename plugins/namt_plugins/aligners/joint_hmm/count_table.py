"""Expected link counts of pairs of ids, in a hash table that kernels can query."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from namt_core.jit import inline, no_allocation_kernel
from namt_core.ragged import compute_offsets
from namt_toolkit.kernels.intrinsics import prefetch_item

_SLOT = np.dtype([("key", np.int32), ("count", np.float32)])
"""`key` is the target id plus 1, or 0 in an empty slot."""


class CountTable(NamedTuple):
    """Each source id has its own range of slots, so that its lookups share cache lines."""

    slots: NDArray
    offsets: NDArray
    """int64[source_count + 1]: the bounds of each range."""
    source_totals: NDArray
    target_totals: NDArray
    total: float


def build_count_table(counts: csr_array) -> CountTable:
    """Return the table of `counts`, which is float32[source_count, target_count]."""
    offsets = compute_offsets(3 * np.diff(counts.indptr).astype(np.int64) + 1)
    table = CountTable(
        np.zeros(offsets[-1], _SLOT),
        offsets,
        np.zeros(counts.shape[0]),
        np.zeros(counts.shape[1]),
        float(counts.data.sum(dtype=np.float64)),
    )
    row_offsets = counts.indptr.astype(np.int64)
    _insert_counts(table, row_offsets, counts.indices.astype(np.int32, copy=False), counts.data)
    return table


@no_allocation_kernel
def _insert_counts(table: CountTable, offsets: NDArray, targets: NDArray, counts: NDArray) -> None:
    for source in range(len(offsets) - 1):
        for index in range(offsets[source], offsets[source + 1]):
            slot = table.slots[_find_slot(table, source, targets[index])]
            slot["key"], slot["count"] = targets[index] + 1, counts[index]
            table.source_totals[source] += counts[index]
            table.target_totals[targets[index]] += counts[index]


@inline
def get_count(table: CountTable, source: int, target: int) -> float:
    """Return the count of a pair of ids, or 0."""
    count: float = table.slots[_find_slot(table, source, target)]["count"]
    return count


@inline
def prefetch_count(table: CountTable, source: int, target: int) -> None:
    """Start loading the slot that `get_count` reads first."""
    slot = np.int64(_hash_to_slot(table, source, target))
    prefetch_item(table.slots, slot)  # type: ignore[arg-type]


@inline
def _hash_to_slot(table: CountTable, source: int, target: int) -> np.uint64:
    # Unsigned indices spare Numba's check for negative ones.
    start, end = np.uint64(table.offsets[source]), np.uint64(table.offsets[source + 1])
    return start + (np.uint64((target * 0x9E3779B1) & 0xFFFFFFFF) * (end - start) >> np.uint64(32))


@inline
def _find_slot(table: CountTable, source: int, target: int) -> np.uint64:
    slot = _hash_to_slot(table, source, target)
    while (table.slots[slot]["key"] != target + 1) & (table.slots[slot]["key"] != 0):
        slot += np.uint64(1)
        if np.int64(slot) == table.offsets[source + 1]:
            slot = np.uint64(table.offsets[source])
    return slot


def sum_entries(
    weights: NDArray, rows: NDArray, columns: NDArray, shape: tuple[int, int]
) -> csr_array:
    """Sum duplicate entries in linear time, as a matrix product. `sum_duplicates` would sort."""
    offsets = np.arange(len(weights) + 1, dtype=np.int32)
    selection = csr_array((np.ones(len(rows), np.float32), rows, offsets), (len(rows), shape[0]))
    return selection.T.tocsr() @ csr_array((weights, columns, offsets), (len(rows), shape[1]))
