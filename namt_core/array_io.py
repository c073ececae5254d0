"""Page release and truncation checks for .npy files."""

import errno
import mmap
from math import prod
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def release_pages(array: NDArray) -> None:
    """Release a writable memory map's resident pages to the page cache. Values are unchanged."""
    mapping = array.base
    # A copy-on-write mapping would lose its changes.
    if isinstance(mapping, np.memmap) and mapping.mode == "r+" and hasattr(mmap, "MADV_DONTNEED"):
        assert isinstance(mapping.base, mmap.mmap)
        mapping.base.madvise(mmap.MADV_DONTNEED)


def require_complete_arrays(directory: Path) -> None:
    """Raise `OSError` if a .npy file under `directory` is shorter than its header specifies."""
    from numpy.lib import format as npy

    for path in directory.rglob("*.npy"):
        with path.open("rb") as file:
            is_version_1 = npy.read_magic(file) == (1, 0)
            read_header = npy.read_array_header_1_0 if is_version_1 else npy.read_array_header_2_0
            shape, _, dtype = read_header(file)
            expected_size = file.tell() + prod(shape) * dtype.itemsize
        if not dtype.hasobject and path.stat().st_size < expected_size:
            raise OSError(errno.ENOSPC, "The disk filled up while writing this file", str(path))
