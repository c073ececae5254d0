"""The parameters of one direction: jumps between linked positions, and unlinked words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_plugins.aligners.joint_hmm.stems import CLASS_COUNT
from namt_plugins.aligners.joint_hmm.vectors import VECTOR_SIZE

MAX_TOKENS = 1024
"""A pair with a longer side gets no links."""
ZERO_JUMP = MAX_TOKENS + VECTOR_SIZE
"""The index of a jump of 0 in a row of weights, which is padded for vector reads."""
MAX_JUMP = 10
"""Longer jumps in one direction share a count."""
ORIGIN, CURRENT, PREVIOUS = range(3)
"""The words whose class conditions a jump: the conditioning word that it starts from, the
generated word, and the generated word before that."""

JUMP_PRIOR = 100.0
"""The pseudocount with which a class's jumps are smoothed toward those of all classes."""
LONG_JUMP_SHARE = 0.06
"""The share of one jump in the probability of all jumps of `MAX_JUMP` or more."""
MIN_JUMP_WEIGHT = 5e-4
NULL_PRIOR, PRIOR_NULL_RATE, MAX_NULL_RATE = 3.0, 0.1, 0.5
NULL_ODDS_FACTOR = 3.0
"""Maximum likelihood links too many function words, so the odds of no link are raised."""

_JUMPS = np.arange(-ZERO_JUMP, ZERO_JUMP + 1)
_BUCKETS = np.clip(_JUMPS, -MAX_JUMP, MAX_JUMP) + MAX_JUMP


class Transitions(NamedTuple):
    """The transition weights of one HMM."""

    jump_weights: NDArray
    """float32[3, CLASS_COUNT, 2 * ZERO_JUMP + 1]. A jump's weight is the product of the three."""
    cumulative_weights: NDArray
    """The exclusive prefix sums of `jump_weights[ORIGIN]`, which normalize it for a sentence."""
    null_odds: NDArray
    """float32[generated_stem_count]: the odds that a word is unlinked."""


def create_jump_counts() -> NDArray:
    """Return zero counts, by direction, conditioning word, class and clipped jump."""
    return np.zeros((2, 3, CLASS_COUNT, 2 * MAX_JUMP + 1))


def estimate_transitions(jump_counts: NDArray, null_counts: NDArray) -> Transitions:
    """Return smoothed weights for one direction.

    Args:
        jump_counts: One direction of `create_jump_counts`.
        null_counts: float[2, generated_stem_count]: the counts of unlinked tokens and of tokens.
    """
    initial = 1 / (1 + np.abs(np.arange(-MAX_JUMP, MAX_JUMP + 1) - 1)) ** 1.5
    initial[[0, -1]] *= 5
    pooled = _normalize_rows(
        jump_counts[ORIGIN].sum(axis=0) + JUMP_PRIOR * _normalize_rows(initial)
    )
    weights = (_normalize_rows(jump_counts + JUMP_PRIOR * pooled) / pooled)[:, :, _BUCKETS]
    shares = np.where(np.abs(_JUMPS) < MAX_JUMP, 1, LONG_JUMP_SHARE)
    weights[ORIGIN] = weights[ORIGIN] * pooled[_BUCKETS] * shares + MIN_JUMP_WEIGHT
    null_rates = (null_counts[0] + NULL_PRIOR * PRIOR_NULL_RATE) / (null_counts[1] + NULL_PRIOR)
    null_rates = np.minimum(null_rates, MAX_NULL_RATE)
    return Transitions(
        np.ascontiguousarray(weights, np.float32),
        np.ascontiguousarray(np.cumsum(weights[ORIGIN], axis=1) - weights[ORIGIN]),
        (NULL_ODDS_FACTOR * null_rates / (1 - null_rates)).astype(np.float32),
    )


def _normalize_rows(counts: NDArray) -> NDArray:
    probabilities: NDArray = counts / counts.sum(axis=-1, keepdims=True)
    return probabilities
