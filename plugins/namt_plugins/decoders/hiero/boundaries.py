"""Estimates the LM score that an item will gain from the translations next to its span.

Most translations are locally monotone. The word before an item is then one of the last words of the
best prefixes, which are already built, and the word after it begins one of the best options there.
These estimates only order and prune items. They are no part of a model score.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, internal_kernel
from namt_core.search.hashing import extend_hash
from namt_core.search.task import NONE, TranslationOptions
from namt_toolkit.kernels.buffers import Buffers
from namt_toolkit.lm.chart_state import (
    EMPTY_LEFT_STATE,
    append_word,
    get_first_word,
    prefetch_first_word,
    rescore_first_word,
)
from namt_toolkit.lm.query_cache import LmQueryCache
from namt_toolkit.lm.word_scoring import END_KEY, NO_CONTEXT
from namt_toolkit.search.options import get_rule_states

_NEIGHBOR = np.dtype([("key", np.int64), ("state", np.int32), ("score", np.float32)])
"""A right state before a position or a left state after it, keyed by its boundary word."""
_ESTIMATE = np.dtype([("key", np.int64), ("value", np.float32)], align=True)

_BEFORE, _AFTER = 0, 1
_NEIGHBOR_COUNT = 3
_MIN_NEIGHBOR_SCORE = -3.0
_MAX_PREFIX_COUNT = 40
_CACHE_SIZE = 1 << 11
# A neighbor is only a prediction, so both its score and its LM gain are discounted.
_NEIGHBOR_SCORE_WEIGHT, _GAIN_WEIGHT, _GAIN_OFFSET = 0.7, 0.5, 0.15
# An item that fits no neighbor may still be good after reordering.
_MIN_GAIN = -1.0


class Boundaries(NamedTuple):
    """The likely neighbors at each position between tokens, and memoized estimates."""

    neighbors: NDArray
    """_NEIGHBOR[side, position, _NEIGHBOR_COUNT], by descending score relative to the best."""
    cache: NDArray
    """_ESTIMATE[_CACHE_SIZE], direct-mapped by side, position and the item's boundary word."""


def create_boundaries(buffers: Buffers, length: int) -> Boundaries:
    """Return the uninitialized arrays for a sentence of `length` tokens."""
    neighbors = np.empty((2, length + 1, _NEIGHBOR_COUNT), _NEIGHBOR)
    return Boundaries(neighbors, buffers.get("boundary_cache", _CACHE_SIZE, _ESTIMATE))


@inline
def reset_boundaries(lm: LmQueryCache, boundaries: Boundaries) -> None:
    """Remove all estimates and neighbors, and add `END_KEY` after the last position."""
    for cached in boundaries.cache:
        cached.key = 0
    for side in range(2):
        for position in range(boundaries.neighbors.shape[1]):
            for neighbor in boundaries.neighbors[side, position]:
                neighbor.key, neighbor.state, neighbor.score = 0, NONE, _MIN_NEIGHBOR_SCORE
    end_state = append_word(lm, EMPTY_LEFT_STATE, NO_CONTEXT, END_KEY)[1]
    _insert_neighbor(boundaries.neighbors[_AFTER, -1], END_KEY, end_state, 0.0)


@inline
def _insert_neighbor(neighbors: NDArray, key: int, state: int, score: float) -> None:
    """Replace the neighbor with `key`, or else the worst, if `score` is higher than its score."""
    index = 0
    while index + 1 < len(neighbors) and neighbors[index].key != key:
        index += 1
    if score > neighbors[index].score:
        while index and neighbors[index - 1].score < score:
            neighbors[index] = neighbors[index - 1]
            index -= 1
        neighbors[index].key, neighbors[index].state, neighbors[index].score = key, state, score


@inline
def add_preceding_words(
    lm: LmQueryCache, boundaries: Boundaries, position: int, prefixes: NDArray
) -> None:
    """Add the last words of `prefixes`, the ITEM records that end at `position`."""
    for prefix in prefixes[:_MAX_PREFIX_COUNT]:
        key, score = lm.contexts[prefix.right].last, prefix.score - prefixes[0].score
        _insert_neighbor(boundaries.neighbors[_BEFORE, position], key, prefix.right, score)


@internal_kernel
def add_following_words(
    lm: LmQueryCache,
    option_table: TranslationOptions,
    boundaries: Boundaries,
    match_index: int,
    marginal_gap: float,
) -> None:
    """Add the first words of a match's options. `marginal_gap` is that of the match's span."""
    match = option_table.matches[match_index]
    neighbors = boundaries.neighbors[_AFTER, match.start]
    options = option_table.options[match.first_option : match.end_option]
    for option in options:
        score = option.estimate - options[0].estimate - marginal_gap
        if score <= neighbors[-1].score:
            break
        left = get_rule_states(lm, option_table, option).left[0]
        if left != EMPTY_LEFT_STATE:
            _insert_neighbor(neighbors, get_first_word(lm, left), left, score)


@inline
def estimate_left_gain(lm: LmQueryCache, boundaries: Boundaries, start: int, left: int) -> float:
    """Return the estimate for an item with the left state `left`, whose span begins at `start`."""
    if left == EMPTY_LEFT_STATE:
        return 0.0
    return _get_estimate(lm, boundaries, _BEFORE, start, left, get_first_word(lm, left))


@inline
def estimate_right_gain(lm: LmQueryCache, boundaries: Boundaries, end: int, right: int) -> float:
    """Return the estimate for an item with the context `right`, whose span ends at `end`."""
    last = lm.contexts[right].last
    return _get_estimate(lm, boundaries, _AFTER, end, last, last)


@inline
def _get_estimate(
    lm: LmQueryCache, boundaries: Boundaries, side: int, position: int, state: int, word: int
) -> float:
    key = extend_hash(2 * position + side, word)
    cached = boundaries.cache[key & (_CACHE_SIZE - 1)]
    if cached.key != key:
        cached.key, cached.value = key, _compute_estimate(lm, boundaries, side, position, state)
    return float(cached.value)


@internal_kernel
def _compute_estimate(
    lm: LmQueryCache, boundaries: Boundaries, side: int, position: int, state: int
) -> float:
    neighbors, count, best = boundaries.neighbors[side, position], 0, _MIN_GAIN
    while count < len(neighbors) and neighbors[count].state != NONE:
        context, left = _order_states(side, state, neighbors[count].state)
        prefetch_first_word(lm, context, left)
        count += 1
    for neighbor in neighbors[:count]:
        context, left = _order_states(side, state, neighbor.state)
        score = _NEIGHBOR_SCORE_WEIGHT * (neighbor.score - neighbors[0].score)
        best = max(best, score + rescore_first_word(lm, context, left))
    return _GAIN_WEIGHT * best + _GAIN_OFFSET if count else 0.0


@inline
def _order_states(side: int, state: int, neighbor_state: int) -> tuple[int, int]:
    return (state, neighbor_state) if side == _AFTER else (neighbor_state, state)
