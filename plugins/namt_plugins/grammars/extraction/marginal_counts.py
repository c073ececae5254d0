"""Marginal counts that span all shards, such as the total count of a target side."""

from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.executor import Executor
from namt_plugins.grammars.extraction.key_grouping import group_keys
from namt_toolkit.kernels.spill_files import SpillFile, SpillReader

COUNT = np.dtype([("key", np.int64), ("count", np.float32)])
_LOOKUP = np.dtype([("key", np.int64), ("row", np.int64)])


def make_count_records(keys: NDArray, counts: NDArray) -> NDArray:
    """Return `COUNT` records from parallel arrays of int64 `keys` and `counts`."""
    records = np.empty(len(keys), COUNT)
    records["key"], records["count"] = keys, counts
    return records


class MarginalCounter:
    """Sums counts by key out of core, and joins the sums to the rows of a table."""

    def __init__(self, directory: Path) -> None:
        self.counts: list[SpillFile] = []
        """Spill files of `COUNT` records."""
        self._directory = directory
        self._lookup_files: list[SpillFile] = []
        self._row_count = 0

    def request_totals(self, keys: NDArray) -> None:
        """Record the int64 `keys` whose totals the next len(keys) table rows need."""
        lookups = np.empty(len(keys), _LOOKUP)
        lookups["key"], lookups["row"] = keys, self._row_count + np.arange(len(keys))
        self._lookup_files.append(SpillFile.write_batches([lookups], self._directory))
        self._row_count += len(keys)

    def compute_totals(self, executor: Executor, block_size: int) -> NDArray:
        """Return float32[row_count], the total for each row, and delete the spill files."""
        totals = np.empty(self._row_count, np.float32)
        counts, lookups = SpillReader(COUNT, self.counts), SpillReader(_LOOKUP, self._lookup_files)
        sum_block = partial(_sum_block, counts, lookups)
        for results in executor.map_threads(
            sum_block, counts.plan_blocks(block_size), "Summing counts"
        ):
            for rows, sums in results:
                totals[rows] = sums
        counts.delete_files()
        lookups.delete_files()
        return totals


def _sum_block(
    counts: SpillReader, lookups: SpillReader, block: list[int]
) -> list[tuple[NDArray, NDArray]]:
    return list(map(_sum_shard, counts.read_block(block), lookups.read_block(block)))


def _sum_shard(counts: NDArray, lookups: NDArray) -> tuple[NDArray, NDArray]:
    group_ids, first_indices = group_keys(np.concatenate([counts["key"], lookups["key"]]))
    sums = np.bincount(group_ids[: len(counts)], counts["count"], len(first_indices))
    return lookups["row"], sums[group_ids[len(counts) :]]
