"""The link posteriors of one sentence pair in one direction.

`scores` and the results are float32[generated_length, conditioning_length].
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, internal_kernel, kernel
from namt_plugins.aligners.joint_hmm.transitions import (
    CURRENT,
    MAX_JUMP,
    ORIGIN,
    PREVIOUS,
    ZERO_JUMP,
    Transitions,
)
from namt_plugins.aligners.joint_hmm.vectors import VECTOR_SIZE, add_vector_product

BEAM_THRESHOLD = 0.0025
"""Both passes drop a state with less than this share of the probability."""
MIN_JUMP_COUNT = 0.01
DIAGONAL_PENALTY = 0.8
"""Model 1's prior falls linearly by this much from the diagonal to the farthest corner."""


@kernel
def compute_model1_posteriors(scores: NDArray, null_odds: NDArray) -> NDArray:
    """Return the posteriors under IBM Model 1 with a weak preference for the diagonal."""
    length, width = scores.shape
    posteriors = np.empty((length, width), np.float32)
    for j in range(length):
        diagonal = np.float32((j + 0.5) * width / length - 0.5)
        slope, total = np.float32(DIAGONAL_PENALTY / width), np.float32(null_odds[j] * width)
        for i in range(width):
            prior = np.float32(1) - slope * abs(np.float32(i) - diagonal)
            posteriors[j, i] = scores[j, i] * prior
            total += posteriors[j, i]
        for i in range(width):
            posteriors[j, i] /= total
    return posteriors


class _Trellis(NamedTuple):
    """State 0 is the sentence start, and state i + 1 means that the last link was to position i.

    An unlinked word keeps the state. Row j of a matrix describes the states before word j.
    """

    scores: NDArray
    null_odds: NDArray
    state_classes: NDArray
    word_classes: NDArray
    """`START_CLASS`, then the class of each generated word."""
    normalizers: NDArray
    """For each state, the inverse sum of its jump weights."""
    beam_sizes: NDArray
    beams: NDArray
    forward: NDArray
    """The probability of each state in `beams`. Each row was multiplied by `scales` to sum to 1."""
    scales: NDArray


@kernel
def compute_hmm_posteriors(
    scores: NDArray,
    null_odds: NDArray,
    conditioning_classes: NDArray,
    generated_classes: NDArray,
    transitions: Transitions,
    jump_counts: NDArray,
) -> NDArray:
    """Return the posteriors by forward-backward with a beam, and add to `jump_counts`.

    Both class arrays begin with `START_CLASS`.
    """
    length, width = scores.shape
    trellis = _Trellis(
        scores,
        null_odds,
        conditioning_classes,
        generated_classes,
        np.empty(width + 1, np.float32),
        np.empty(length + 1, np.int32),
        np.empty((length + 1, width + 1), np.uint32),
        np.empty((length + 1, width + 1), np.float32),
        np.empty(length, np.float32),
    )
    buffers = np.zeros((2, 2 * (width + VECTOR_SIZE)), np.float32)
    _run_forward(trellis, transitions, buffers[0], buffers[1])
    posteriors = np.zeros((length, width), np.float32)
    _run_backward(trellis, transitions.jump_weights, buffers, posteriors, jump_counts)
    return posteriors


@internal_kernel
def _run_forward(
    trellis: _Trellis, transitions: Transitions, masses: NDArray, word_weights: NDArray
) -> None:
    scores, null_odds, classes, word_classes, normalizers, sizes, beams, forward, scales = trellis
    length, width = scores.shape
    weights, link_masses = transitions.jump_weights, masses[1:]
    for state in range(width + 1):
        sums = transitions.cumulative_weights[classes[state], ZERO_JUMP + 1 - state :]
        normalizers[state] = 1 / (sums[width] - sums[0])
    sizes[0], beams[0, 0], forward[0, 0] = 1, 0, 1
    for j in range(length):
        current = weights[CURRENT, word_classes[j + 1], ZERO_JUMP + 1 - width :]
        previous = weights[PREVIOUS, word_classes[j], ZERO_JUMP + 1 - width :]
        word_weights[:], masses[:] = 0, 0
        _add_products(word_weights, np.float32(1), current, previous, 2 * width)
        for rank in range(sizes[j]):
            state = np.int64(beams[j, rank])  # type: ignore[assignment]
            origin = weights[ORIGIN, classes[state], ZERO_JUMP + 1 - state :]
            factor = forward[j, rank] * normalizers[state]
            _add_products(link_masses, factor, origin, word_weights[width - state :], width)
        total = null_odds[j]
        for i in range(width):
            link_masses[i] *= scores[j, i]
            total += link_masses[i]
        for rank in range(sizes[j]):
            masses[beams[j, rank]] += forward[j, rank] * null_odds[j]
        scale, size = np.float32(1) / total, np.uint64(0)
        min_mass = total * np.float32(min(BEAM_THRESHOLD, 0.9 / (width + 1)))
        for state in range(width + 1):
            beams[j + 1, size], forward[j + 1, size] = state, masses[state] * scale
            size += np.uint64(masses[state] >= min_mass)
        scales[j], sizes[j + 1] = scale, size


@internal_kernel
def _run_backward(
    trellis: _Trellis, weights: NDArray, buffers: NDArray, posteriors: NDArray, jump_counts: NDArray
) -> None:
    scores, null_odds, classes, word_classes, normalizers, sizes, beams, forward, scales = trellis
    buffers[:] = 1
    for j in range(len(scores) - 1, -1, -1):
        backward, next_backward = buffers[j & 1], buffers[1 - (j & 1)]
        current_class, previous_class = word_classes[j + 1], word_classes[j]
        current, previous = weights[CURRENT, current_class], weights[PREVIOUS, previous_class]
        null_weight = null_odds[j] * scales[j]
        for state in range(len(classes)):
            backward[state] = 0
        for next_rank in range(sizes[j + 1]):
            next_state = beams[j + 1, next_rank]
            backward[next_state] += next_backward[next_state] * null_weight
            if (
                next_state == 0
                or forward[j + 1, next_rank] * next_backward[next_state] < BEAM_THRESHOLD
            ):
                continue
            suffix = next_backward[next_state] * scores[j, next_state - 1] * scales[j]
            posterior = np.float32(0)
            for rank in range(sizes[j]):
                state = beams[j, rank]
                jump = np.int64(next_state) - np.int64(state)
                origin_class, column = np.uint32(classes[state]), np.uint64(ZERO_JUMP + jump)
                weight = weights[ORIGIN, origin_class, column] * current[column] * previous[column]
                weight *= normalizers[state] * suffix
                backward[state] += weight
                count = weight * forward[j, rank]
                posterior += count
                if count > MIN_JUMP_COUNT:
                    bucket = min(max(jump, -MAX_JUMP), MAX_JUMP) + MAX_JUMP  # type: ignore[operator]
                    jump_counts[ORIGIN, origin_class, bucket] += count
                    jump_counts[CURRENT, current_class, bucket] += count
                    jump_counts[PREVIOUS, previous_class, bucket] += count
            posteriors[j, next_state - 1] = posterior


@inline
def _add_products(
    sums: NDArray, factor: np.float32, first: NDArray, second: NDArray, count: int
) -> None:
    """Add `factor * first * second` to `sums`, up to `count` rounded up to whole vectors."""
    for offset in range(0, 4 * count, 4 * VECTOR_SIZE):
        add_vector_product(
            sums.ctypes.data + offset,
            factor,
            first.ctypes.data + offset,
            second.ctypes.data + offset,
        )
