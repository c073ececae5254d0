"""Coverage vectors and future costs.

A coverage vector is `gap`, the first uncovered token, and `bits`, one bit per token from `gap` on.
The distortion limit keeps `bits` within one integer for any sentence length.
"""

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, kernel
from namt_core.search.task import NONE
from namt_toolkit.search.cells import MIN_SCORE

WINDOW = 62
MONOTONE, SWAP, DISCONTINUOUS = range(3)
FORWARD_OFFSET = 3
"""Added to an orientation to index the scores of the earlier of two phrases."""


@inline
def is_uncovered(gap: int, bits: int, start: int, end: int) -> bool:
    """Return whether no token of [start, end) is covered. Requires `start >= gap`."""
    if start - gap >= WINDOW:
        return True
    return bits >> (start - gap) & ((1 << min(end - start, WINDOW)) - 1) == 0


@inline
def extend_coverage(gap: int, bits: int, start: int, end: int) -> tuple[int, int]:
    """Return `gap` and `bits` after covering [start, end)."""
    if start > gap:
        return gap, bits | ((1 << (end - start)) - 1) << (start - gap)
    bits >>= min(end - start, WINDOW)
    while bits & 1:
        end, bits = end + 1, bits >> 1
    return end, bits


@inline
def classify_orientation(previous_start: int, previous_end: int, start: int, end: int) -> int:
    """Return the MSD orientation of [start, end) relative to the previous phrase."""
    return MONOTONE if previous_end == start else SWAP if previous_start == end else DISCONTINUOUS


@inline
def predict_next_orientation(gap: int, bits: int, start: int, end: int, length: int) -> int:
    """Return the likely orientation after the covered [start, end), or NONE if all is covered."""
    if gap >= length:
        return NONE
    if gap <= end < length and is_uncovered(gap, bits, end, end + 1):
        return MONOTONE
    return SWAP if gap < start and is_uncovered(gap, bits, start - 1, start) else DISCONTINUOUS


@kernel
def compute_future_costs(
    matches: NDArray, order: NDArray, estimates: NDArray, length: int, limit: int
) -> tuple[NDArray, NDArray]:
    """Compute the future cost tables (Koehn et al. 2003).

    Args:
        matches: MATCH[match_count].
        order: Match indices, sorted by end.
        estimates: float[match_count], the best estimate of each match.
        length: The token count.
        limit: The distortion limit, which bounds the width of an interior gap.

    Returns:
        float64[length + 1, limit + 1] by start and width, and float64[length + 1] for the suffix at
        each start.
    """
    span_costs = np.full((length + 1, limit + 1), MIN_SCORE)
    suffix_costs = np.full(length + 1, MIN_SCORE)
    span_costs[:, 0] = suffix_costs[length] = 0.0
    for index in order[::-1]:
        start, end = matches[index].start, matches[index].end
        suffix_costs[start] = max(suffix_costs[start], estimates[index] + suffix_costs[end])
        for width in range(end - start, limit + 1):
            cost = estimates[index] + span_costs[end, width - (end - start)]
            span_costs[start, width] = max(span_costs[start, width], cost)
    return span_costs, suffix_costs


@inline
def lookup_future_cost(
    span_costs: NDArray, suffix_costs: NDArray, gap: int, bits: int
) -> tuple[float, int]:
    """Return the estimate for all uncovered tokens, and the covered token count between them."""
    cost, start, position, covered_between, run_length = 0.0, gap, gap, 0, 0
    while bits:
        if bits & 1:
            cost += span_costs[start, position - start]
            start, run_length = position + 1, run_length + 1
        else:
            covered_between, run_length = covered_between + run_length, 0
        position, bits = position + 1, bits >> 1
    return cost + suffix_costs[start], covered_between + (
        run_length if start < len(suffix_costs) - 1 else 0
    )
