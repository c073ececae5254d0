"""Lexicon-based word alignment, for sentence pairs without aligner or decoder links."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from namt_core.lexicon import Lexicon

_MIN_AFFINITY = 0.01
"""Word pairs with a lower affinity are never linked."""
_DISTANCE_COST = 2.0
"""Penalty on the difference of relative positions, which favors the diagonal."""


def link_words(lexicon: Lexicon, source: Sequence[str], target: Sequence[str]) -> NDArray:
    """Align two lists of lowercase tokens. The result is that of `link_by_affinity`."""
    return link_by_affinity(compute_word_affinities(lexicon, source, target))


def compute_word_affinities(
    lexicon: Lexicon, source: Sequence[str], target: Sequence[str]
) -> NDArray:
    """Return the [source word, target word] affinity matrix.

    An affinity is the geometric mean of both translation probabilities, or 1 for identical words.
    """
    affinities = np.sqrt(lexicon.get_probabilities(source, target).prod(axis=0))
    affinities[np.array(source, object)[:, None] == np.array(target, object)] = 1
    return affinities


def link_by_affinity(affinities: NDArray) -> NDArray:
    """Intersect the best links of both directions, then grow with links from their union.

    A union link is added if it is adjacent to an intersection link, or both its words are unlinked.

    Returns:
        int16 [link, 2]: sorted (source position, target position) rows.
    """
    if not affinities.size:
        return np.zeros((0, 2), np.int16)
    source_positions, target_positions = (
        (np.arange(size) + 0.5) / size for size in affinities.shape
    )
    scores = affinities * np.exp(
        -_DISTANCE_COST * np.abs(source_positions[:, None] - target_positions)
    )
    allowed = affinities >= _MIN_AFFINITY
    by_source = allowed & (scores == scores.max(axis=1, keepdims=True))
    by_target = allowed & (scores == scores.max(axis=0, keepdims=True))
    linked, union = by_source & by_target, by_source | by_target
    padded = np.pad(linked, 1)
    adjacent = padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:]
    linked |= union & adjacent
    both_unlinked = ~linked.any(axis=1, keepdims=True) & ~linked.any(axis=0, keepdims=True)
    return np.argwhere(linked | (union & both_unlinked)).astype(np.int16)
