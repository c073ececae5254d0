"""Hash-partitioned spill files, for record sets that do not fit in memory.

A record is an element of a structured array with an int64 `key` field. Any worker can write a
file, and any other worker can read it.
"""

from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from namt_toolkit.kernels.hash_partition import partition_by_hash

BUCKET_COUNT = 1 << 12
"""Default number of buckets. Buckets are equal, ascending ranges of keys."""
SHARD_RECORDS = 125_000
"""Records per shard, chosen so that a shard stays in the CPU cache while it is processed."""


def split_by_size(offsets: NDArray, size: int) -> list[tuple[int, int]]:
    """Split the rows that `offsets` delimits into half-open ranges of about `size` values."""
    boundaries = np.searchsorted(offsets, np.arange(size, offsets[-1], size)).tolist()
    return list(pairwise([0, *sorted({*boundaries, len(offsets) - 1})]))


class SpillFile(NamedTuple):
    """A file of record batches, each ordered by bucket."""

    path: Path
    offsets: NDArray
    """int64[batch_count, bucket_count + 1]: the record index at which each bucket starts."""

    @classmethod
    def write_batches(
        cls, batches: Iterable[NDArray], directory: Path, bucket_count: int = BUCKET_COUNT
    ) -> "SpillFile":
        """Partition each batch by `key` and write all batches to a new file in `directory`."""
        path, offsets, record_count = directory / uuid4().hex, [], 0
        with path.open("wb") as file:
            for batch in batches:
                buckets = partition_by_hash(batch, bucket_count)
                file.write(buckets.values.view(np.uint8).data)
                offsets.append(record_count + buckets.offsets)
                record_count += len(batch)
        return cls(path, np.array(offsets, np.int64).reshape(-1, bucket_count + 1))


class SpillReader:
    """Reads the records of one or more spill files by bucket range.

    Every read visits every batch, so it fetches a large block of buckets and returns the block
    as several small shards. A block is given as the list of its shards' bucket boundaries.
    """

    def __init__(self, dtype: np.dtype, files: Iterable[SpillFile]) -> None:
        files = list(files)
        self._dtype, self._paths = dtype, [file.path for file in files]
        self._batch_counts = [len(file.offsets) for file in files]
        self._offsets = np.concatenate([file.offsets for file in files])

    def plan_blocks(self, block_size: int) -> list[list[int]]:
        """Split all buckets into blocks of about `block_size` records."""
        offsets, blocks = self._offsets.sum(axis=0), []
        for first, last in split_by_size(offsets - offsets[0], block_size):
            shards = split_by_size(offsets[first : last + 1] - offsets[first], SHARD_RECORDS)
            blocks.append([first, *(first + end for _, end in shards)])
        return blocks

    def read_block(self, block: Sequence[int]) -> list[NDArray]:
        """Return the records of each shard. Records with equal keys keep their batch order."""
        byte_offsets = self._offsets[:, block] * self._dtype.itemsize
        ends = np.cumsum(np.diff(byte_offsets), axis=0)
        shards = [np.empty(size, np.uint8) for size in ends[-1]]
        destinations = pairwise([[0] * len(shards), *ends.tolist()])
        batches = zip(byte_offsets[:, 0].tolist(), destinations, strict=True)
        for path, batch_count in zip(self._paths, self._batch_counts, strict=True):
            with path.open("rb") as file:
                for file_offset, (starts, stops) in islice(batches, batch_count):
                    file.seek(file_offset)
                    for shard, start, stop in zip(shards, starts, stops, strict=True):
                        if file.readinto(shard.data[start:stop]) != stop - start:
                            raise OSError(f"The spill file {path} is truncated")
        return [shard.view(self._dtype) for shard in shards]

    def delete_files(self) -> None:
        """Delete the spill files."""
        for path in self._paths:
            path.unlink()
