"""Disables read-ahead for large memory-mapped tables, of which search reads single entries."""

import mmap

import numpy as np
from numpy.typing import NDArray

MIN_RULE_ARRAY_BYTES, MIN_NGRAM_TABLE_BYTES = 1 << 28, 1 << 30
"""Smaller files keep read-ahead. A hundred sentences touch about 1 GB of an n-gram table."""


def advise_random_access(array: NDArray, min_bytes: int) -> None:
    """Make a page fault in `array` read only that page, if it maps at least `min_bytes`.

    Pages that are already in the page cache are unaffected.
    """
    mapping = array.base
    is_large_map = isinstance(mapping, np.memmap) and array.nbytes >= min_bytes
    if is_large_map and hasattr(mmap, "MADV_RANDOM"):
        assert mapping is not None and isinstance(mapping.base, mmap.mmap)
        mapping.base.madvise(mmap.MADV_RANDOM)
