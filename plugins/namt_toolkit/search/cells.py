"""Indexes matches by their source span."""

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, kernel

MIN_SCORE = -1e30
"""The score of an unreachable item. Unlike negative infinity, it is safe to subtract."""


@inline
def get_cell_index(start: int, end: int, width: int) -> int:
    """Return the index of the span [start, end), where `width` is the maximum span length.

    Cells are ordered by end and then by length, so each follows its subspans.
    """
    return (end - 1) * width + end - start - 1


@kernel
def sort_matches_by_cell(matches: NDArray, length: int) -> tuple[NDArray, NDArray, int]:
    """Counting-sort the nonempty MATCH records of a sentence of `length` tokens.

    Returns:
        The int64 match indices in cell order, the int64 offset of each cell in them, and the
        maximum span length.
    """
    width = 1
    for match in matches:
        width = max(width, match.end - match.start)
    offsets = np.zeros(length * width + 2, np.int64)
    for match in matches:
        if match.start < match.end:
            offsets[get_cell_index(match.start, match.end, width) + 2] += 1
    for cell in range(1, len(offsets)):
        offsets[cell] += offsets[cell - 1]
    order = np.empty(offsets[-1], np.int64)
    for index, match in enumerate(matches):
        if match.start < match.end:
            cell = get_cell_index(match.start, match.end, width)
            order[offsets[cell + 1]] = index
            offsets[cell + 1] += 1
    return order, offsets, width
