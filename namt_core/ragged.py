"""Ragged arrays (variable-length rows in two flat arrays) and memory-mapped loading."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray


def map_array(path: Path) -> NDArray:
    """Memory-map a .npy file, copy-on-write so that kernels see the same type as in memory."""
    return np.asarray(np.load(path, mmap_mode="c", allow_pickle=False))


def compute_offsets(lengths: NDArray | Sequence[int]) -> NDArray:
    """Return int64[len(lengths) + 1]: 0, then the cumulative sums of `lengths`."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def concatenate_ranges(starts: NDArray, lengths: NDArray) -> NDArray:
    """Return the concatenation of `arange(start, start + length)` for each start and length."""
    offsets = compute_offsets(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


class Ragged(NamedTuple):
    """Row i is `values[offsets[i]:offsets[i + 1]]`. It can be passed to Numba kernels."""

    values: NDArray
    offsets: NDArray

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[Any]], dtype: DTypeLike = np.int32) -> "Ragged":
        """Copy a sequence of rows into a ragged array of `dtype`."""
        values = np.array(list(chain.from_iterable(rows)), dtype)
        return cls(values, compute_offsets([len(row) for row in rows]))

    @classmethod
    def concatenate(cls, parts: Sequence["Ragged"]) -> "Ragged":
        """Return the rows of all `parts`, in order."""
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(np.concatenate([part.values for part in parts]), compute_offsets(lengths))

    @classmethod
    def load(cls, directory: Path, name: str) -> "Ragged":
        """Memory-map the files that `save` wrote."""
        return cls(
            map_array(directory / f"{name}.npy"), map_array(directory / f"{name}.offsets.npy")
        )

    def save(self, directory: Path, name: str) -> None:
        """Write `<name>.npy` and `<name>.offsets.npy` to `directory`."""
        np.save(directory / f"{name}.npy", self.values)
        np.save(directory / f"{name}.offsets.npy", self.offsets)

    @property
    def size(self) -> int:
        """The number of rows."""
        return len(self.offsets) - 1

    @property
    def lengths(self) -> NDArray:
        """int64[size]: the length of each row."""
        return np.diff(self.offsets)

    @property
    def row_of_value(self) -> NDArray:
        """int64[len(values)]: the row index of each value."""
        return np.repeat(np.arange(self.size), self.lengths)

    def row(self, index: int) -> NDArray:
        """Return a view of row `index`."""
        return self.values[self.offsets[index] : self.offsets[index + 1]]

    def rows(self) -> Iterable[NDArray]:
        """Iterate over views of the rows."""
        return (self.row(index) for index in range(self.size))

    def take(self, indices: NDArray) -> "Ragged":
        """Return a copy of the rows at `indices`."""
        starts = self.offsets[indices]
        lengths = self.offsets[indices + 1] - starts
        return Ragged(self.values[concatenate_ranges(starts, lengths)], compute_offsets(lengths))


CHUNK_VALUE_COUNT = 1_000_000


def iter_row_chunks(rows: Ragged, row_range: range | None = None, size: int = 0) -> Iterator[range]:
    """Split `row_range` (default: all rows) into ranges of at most `size` values.

    A longer row is a range of its own. If `size` is 0, the limit is `CHUNK_VALUE_COUNT`.
    """
    start, stop = (0, rows.size) if row_range is None else (row_range.start, row_range.stop)
    while start < stop:
        limit = rows.offsets[start] + (size or CHUNK_VALUE_COUNT)
        end = min(max(int(np.searchsorted(rows.offsets, limit, "right")) - 1, start + 1), stop)
        yield range(start, end)
        start = end


def slice_rows(rows: Ragged, row_range: range) -> Ragged:
    """Return the rows in `row_range` without copying their values."""
    offsets = rows.offsets[row_range.start : row_range.stop + 1]
    return Ragged(rows.values[offsets[0] : offsets[-1]], offsets - offsets[0])


def count_ids(ids: NDArray, id_count: int) -> NDArray:
    """Return int64[id_count] counts, like `np.bincount` but without its int64 copy of `ids`."""
    counts = np.zeros(id_count, np.int64)
    np.add.at(counts, ids, 1)
    return counts
