"""Append-only writers of .npy files, for arrays that need not fit in memory."""

from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Self

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike, NDArray

from namt_core.ragged import Ragged


class ClosingWriter:
    """A context manager whose output files are complete once it is closed."""

    def close(self) -> None:
        """Finalize and close the output files."""
        raise NotImplementedError

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.close()


class ArrayWriter(ClosingWriter):
    """Writes a `dtype[size, *row_shape]` array incrementally. `size` is the row count so far."""

    def __init__(self, path: Path, dtype: DTypeLike, row_shape: tuple[int, ...] = ()) -> None:
        self._start_file(path.open("wb"), dtype, row_shape)

    def _start_file(self, file: IO[bytes], dtype: DTypeLike, row_shape: tuple[int, ...]) -> None:
        self.size = 0
        self._dtype, self._row_shape = np.dtype(dtype), row_shape
        self._file = file
        self._write_header()

    def add(self, rows: NDArray) -> None:
        """Append `rows`, of shape [n, *row_shape], converted to the writer's dtype."""
        self._file.write(np.ascontiguousarray(rows, self._dtype).ravel().view(np.uint8).data)
        self.size += len(rows)

    def close(self) -> None:
        """Write the final row count to the header and close the file."""
        with self._file:
            self._write_header()

    def _write_header(self) -> None:
        # NumPy pads the header, so that its length does not depend on the number of rows.
        shape, descr = (self.size, *self._row_shape), npy.dtype_to_descr(self._dtype)
        self._file.seek(0)
        npy.write_array_header_1_0(
            self._file, {"descr": descr, "fortran_order": False, "shape": shape}
        )


class TemporaryArrayWriter(ArrayWriter):
    """An `ArrayWriter` whose file is anonymous and exists only while it is open or mapped."""

    def __init__(self, directory: Path, dtype: DTypeLike, row_shape: tuple[int, ...] = ()) -> None:
        self._start_file(TemporaryFile(dir=directory), dtype, row_shape)  # noqa: SIM115
        self._header_bytes = self._file.tell()

    def map_rows(self) -> NDArray:
        """Close the writer and return all rows as a writable memory-mapped array."""
        shape = (self.size, *self._row_shape)
        with self._file as file:
            file.flush()
            if file.tell() == self._header_bytes:
                return np.empty(shape, self._dtype)
            return np.asarray(np.memmap(file, self._dtype, "r+", self._header_bytes, shape))


class RaggedWriter(ClosingWriter):
    """Writes a ragged array incrementally, in the format that `Ragged.load` reads."""

    def __init__(self, directory: Path, name: str, dtype: DTypeLike) -> None:
        self._values = ArrayWriter(directory / f"{name}.npy", dtype)
        self._offsets = ArrayWriter(directory / f"{name}.offsets.npy", np.int64)
        self._offsets.add(np.zeros(1))

    def add(self, rows: Ragged) -> None:
        """Append all rows of `rows`."""
        self._offsets.add(rows.offsets[1:] + self._values.size)
        self._values.add(rows.values)

    def close(self) -> None:
        """Finalize the values file and the offsets file."""
        with self._values:
            self._offsets.close()
