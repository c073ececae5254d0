"""The best path through a lattice of words and names, with posterior probabilities."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from math import exp, inf, log1p
from typing import NamedTuple

from namt_core.text import NameType


class Arc(NamedTuple):
    """A word or a name at the characters [start, end)."""

    start: int
    end: int
    score: float
    """Log-probability."""
    type: NameType | None = None
    tag: str = ""
    """jieba's part of speech, for a dictionary word."""


def find_best_path(arcs: Sequence[Arc], length: int) -> list[tuple[Arc, float]]:
    """Return the Viterbi path, with the probability that a typed arc's span is a name of any type.

    The probability of an arc without a type is 0.

    Args:
        arcs: Sorted by `start`. They must connect offset 0 to `length`.
    """
    best, last_indices = [0.0] + [-inf] * length, [0] * (length + 1)
    # No arc crosses the start of a segment, so each segment has its own posteriors.
    segment_starts, max_end = [], 0
    for index, (start, end, score, _, _) in enumerate(arcs):
        if end > max_end:
            if start == max_end:
                segment_starts.append(index)
            max_end = end
        if best[start] + score > best[end]:
            best[end], last_indices[end] = best[start] + score, index
    segment_starts.append(len(arcs))
    posteriors: dict[tuple[int, int], float] = {}
    path, end = [], length
    while end:
        arc = arcs[last_indices[end]]
        if arc.type and arc[:2] not in posteriors:
            segment = bisect_right(segment_starts, last_indices[end])
            posteriors = _compute_posteriors(
                arcs[slice(*segment_starts[segment - 1 : segment + 1])]
            )
        path.append((arc, min(posteriors[arc[:2]], 1.0) if arc.type else 0.0))
        end = arc.start
    return path[::-1]


def _compute_posteriors(arcs: Sequence[Arc]) -> dict[tuple[int, int], float]:
    """Return the probability that each span of a typed arc is a name, by forward-backward."""
    last_offset = max(arc.end for arc in arcs)
    forward, backward = {arcs[0].start: 0.0}, {last_offset: 0.0}
    for start, end, score, _, _ in arcs:
        forward[end] = _add_logs(forward.get(end, -inf), forward.get(start, -inf) + score)
    posteriors: dict[tuple[int, int], float] = defaultdict(float)
    for start, end, score, name_type, _ in reversed(arcs):
        suffix_score = score + backward.get(end, -inf)
        backward[start] = _add_logs(backward.get(start, -inf), suffix_score)
        if name_type:
            posteriors[start, end] += exp(
                forward.get(start, -inf) + suffix_score - forward[last_offset]
            )
    return posteriors


def _add_logs(first: float, second: float) -> float:
    low, high = (first, second) if first < second else (second, first)
    return high if low == -inf else high + log1p(exp(low - high))
