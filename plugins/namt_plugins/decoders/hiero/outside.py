"""A Viterbi inside-outside pass without LM context, which guides pruning."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, kernel
from namt_core.search.task import NONE
from namt_toolkit.search.cells import MIN_SCORE, get_cell_index


@inline
def _compute_inside_score(match: Any, options: NDArray, inside: NDArray, width: int) -> float:
    score = float(options[match.first_option].estimate)
    for gap in range(2):
        if match.gaps[gap, 0] != NONE:
            score += inside[get_cell_index(match.gaps[gap, 0], match.gaps[gap, 1], width)]
    return score


@kernel
def compute_max_marginal_gaps(
    matches: NDArray, options: NDArray, order: NDArray, length: int, width: int, glue: float
) -> NDArray:
    """Return float64[cell]: the best sentence score minus the max-marginal of each chart cell.

    `order` and `width` come from `sort_matches_by_cell`. `length` is the token count, and `glue` is
    the weight of the glue feature.
    """
    span_count = length * width
    inside, outside = np.full(span_count, MIN_SCORE), np.full(span_count + length + 1, MIN_SCORE)
    for index in order:
        match = matches[index]
        cell = get_cell_index(match.start, match.end, width)
        inside[cell] = max(inside[cell], _compute_inside_score(match, options, inside, width))

    forward, backward = np.full(length + 1, MIN_SCORE), np.full(length + 1, MIN_SCORE)
    forward[0] = backward[length] = 0.0
    for end in range(1, length + 1):
        for start in range(max(0, end - width), end):
            span_score = inside[get_cell_index(start, end, width)] + glue
            forward[end] = max(forward[end], forward[start] + span_score)
    for end in range(length, 0, -1):
        for start in range(max(0, end - width), end):
            cell = get_cell_index(start, end, width)
            backward[start] = max(backward[start], inside[cell] + glue + backward[end])
            outside[cell] = forward[start] + glue + backward[end]

    for index in order[::-1]:
        match = matches[index]
        max_marginal = outside[get_cell_index(match.start, match.end, width)]
        max_marginal += _compute_inside_score(match, options, inside, width)
        for gap in range(2):
            if match.gaps[gap, 0] != NONE and max_marginal > MIN_SCORE / 2:
                cell = get_cell_index(match.gaps[gap, 0], match.gaps[gap, 1], width)
                outside[cell] = max(outside[cell], max_marginal - inside[cell])
    for cell in range(span_count):
        outside[cell] = max(forward[length] - inside[cell] - outside[cell], 0.0)
    for end in range(length + 1):
        outside[span_count + end] = max(forward[length] - forward[end] - backward[end], 0.0)
    return outside
