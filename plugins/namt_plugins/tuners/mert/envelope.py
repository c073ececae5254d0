"""Upper envelopes for MERT's exact line search (Och 2003).

At step t, a hypothesis scores `scores + t * slopes`. The 1-best hypotheses form the upper
envelope of these lines, which is computed only between two bounds.
"""

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import internal_kernel, kernel, no_allocation_kernel

BREAKPOINT = np.dtype([("step", np.float64), ("old", np.int64), ("new", np.int64)])
"""A breakpoint: from `step` on, row `new` replaces row `old` as the 1-best."""


@no_allocation_kernel
def compute_slopes(columns: NDArray, direction: NDArray, slopes: NDArray) -> None:
    """Write `direction @ columns` to `slopes`.

    Args:
        columns: Transposed features, float32 of shape (feature_count, row_count).
        direction: float32 of shape (feature_count,).
        slopes: Output, float32 of shape (row_count,).
    """
    for row in range(len(slopes)):
        slopes[row] = 0
    for feature in range(len(direction)):
        if direction[feature] != 0:
            for row in range(len(slopes)):
                slopes[row] += direction[feature] * columns[feature, row]


@kernel
def find_breakpoints(
    offsets: NDArray, scores: NDArray, slopes: NDArray, low: float, high: float
) -> tuple[NDArray, NDArray]:
    """Compute each sentence's upper envelope between steps `low` and `high`.

    Args:
        offsets: First row of each sentence, shape (sentence_count + 1,).
        scores: Model scores at step 0, shape (row_count,).
        slopes: Score change per unit step, shape (row_count,).

    Returns:
        Each sentence's 1-best row at `low`, and unsorted `BREAKPOINT` records.
    """
    best_rows = np.empty(len(offsets) - 1, np.int64)
    breakpoints = np.empty(len(scores), BREAKPOINT)
    candidates = np.empty(len(scores), np.int64)
    count = 0
    for sentence in range(len(best_rows)):
        start, end = offsets[sentence], offsets[sentence + 1]
        first, last = _find_endpoint_rows(scores, slopes, start, end, low, high)
        best_rows[sentence] = first
        if slopes[last] > slopes[first]:
            candidate_count = _find_candidates(scores, slopes, start, end, first, last, candidates)
            count = _trace_envelope(
                scores, slopes, candidates[:candidate_count], first, breakpoints, count
            )
    return best_rows, breakpoints[:count]


@internal_kernel
def _find_endpoint_rows(
    scores: NDArray, slopes: NDArray, start: int, end: int, low: float, high: float
) -> tuple[int, int]:
    first = last = start
    best_low = best_high = -np.inf
    for row in range(start, end):
        low_score, high_score = scores[row] + low * slopes[row], scores[row] + high * slopes[row]
        if low_score > best_low:
            first, best_low = row, low_score
        if high_score > best_high:
            last, best_high = row, high_score
    return first, last


@internal_kernel
def _find_candidates(
    scores: NDArray,
    slopes: NDArray,
    start: int,
    end: int,
    first: int,
    last: int,
    candidates: NDArray,
) -> int:
    """Write `last`, and the rows above its intersection with `first`, to `candidates`.

    No other row can be the 1-best between the bounds. Returns the number of rows written.
    """
    step = _compute_intersection(scores, slopes, first, last)
    threshold = scores[last] + step * slopes[last]
    candidates[0], candidate_count = last, 1
    for row in range(start, end):
        if scores[row] + step * slopes[row] > threshold:
            candidates[candidate_count] = row
            candidate_count += 1
    return candidate_count


@internal_kernel
def _trace_envelope(
    scores: NDArray,
    slopes: NDArray,
    candidates: NDArray,
    best_row: int,
    breakpoints: NDArray,
    count: int,
) -> int:
    """Append the breakpoints from `best_row` to `candidates[0]` and return the new count."""
    last = candidates[0]
    while slopes[best_row] < slopes[last]:
        next_row, min_step = last, _compute_intersection(scores, slopes, best_row, last)
        for row in candidates:
            if slopes[best_row] < slopes[row] < slopes[last]:
                step = _compute_intersection(scores, slopes, best_row, row)
                if step < min_step:
                    next_row, min_step = row, step
        breakpoints[count].step, breakpoints[count].old, breakpoints[count].new = (
            min_step,
            best_row,
            next_row,
        )
        best_row = next_row
        count += 1
    return count


@internal_kernel
def _compute_intersection(scores: NDArray, slopes: NDArray, flatter: int, steeper: int) -> float:
    return (scores[flatter] - scores[steeper]) / (np.float64(slopes[steeper]) - slopes[flatter])
