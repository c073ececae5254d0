"""Partitions records into equal hash ranges that can be processed independently."""

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import kernel
from namt_core.ragged import Ragged
from namt_core.search.hashing import hash_to_slot


def partition_by_hash(records: NDArray, partition_count: int) -> Ragged:
    """Stably partition `records` into rows by `hash_to_slot` of their int64 field `key`."""
    partitions = Ragged(np.empty_like(records), np.zeros(partition_count + 1, np.int64))
    _scatter_records(records, partitions)
    return partitions


@kernel
def _scatter_records(records: NDArray, partitions: Ragged) -> None:
    ends = partitions.offsets[1:]
    for record in records:
        ends[hash_to_slot(record.key, len(ends))] += 1
    start = 0
    for row in range(len(ends)):
        start, ends[row] = start + ends[row], start
    for record in records:
        row = hash_to_slot(record.key, len(ends))
        partitions.values[ends[row]] = record
        ends[row] += 1
