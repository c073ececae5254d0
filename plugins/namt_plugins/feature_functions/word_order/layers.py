"""Kernels for the layers that are not matrix products. All real arrays are float32."""

import math

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, kernel, no_allocation_kernel

MAX_SPAN = 20
"""The network scores the pairs of tokens and the spans within this many tokens."""


@kernel
def list_token_pairs(length: int) -> NDArray:
    """Return int64[pair, 2]: each (first, last) token of a span of at most `MAX_SPAN`, sorted."""
    pairs, count = np.empty((length * MAX_SPAN, 2), np.int64), 0
    for first in range(length):
        for last in range(first, min(length, first + MAX_SPAN)):
            pairs[count, 0], pairs[count, 1] = first, last
            count += 1
    return pairs[:count]


@kernel
def compute_pair_layer(projections: NDArray, distances: NDArray, hidden: NDArray) -> None:
    """Fill `hidden`[sentence, pair, dimension], in the order of `list_token_pairs`.

    A pair's value is the ReLU of the sum of four vectors: one each for its first token, its last
    token and its distance, and the maximum over the tokens between them.

    Args:
        projections: [sentence, token, 4, dimension]: a token's vectors as the first, the last and
            an inner token. The fourth is not read.
        distances: [MAX_SPAN, dimension].
        hidden: The output.
    """
    sentence_count, length, _, dimension = projections.shape
    pooled, zero = np.empty(dimension, np.float32), np.float32(0)
    for sentence in range(sentence_count):
        pair = 0
        for first in range(length):
            pooled[:] = 0
            for last in range(first, min(length, first + MAX_SPAN)):
                for k in range(dimension):
                    total = projections[sentence, first, 0, k] + projections[sentence, last, 1, k]
                    hidden[sentence, pair, k] = max(
                        total + pooled[k] + distances[last - first, k], zero
                    )
                if last > first:
                    for k in range(dimension):
                        pooled[k] = max(pooled[k], projections[sentence, last, 2, k])
                pair += 1


@kernel
def backpropagate_pair_layer(
    projections: NDArray,
    hidden: NDArray,
    hidden_gradient: NDArray,
    projection_gradient: NDArray,
    distance_gradient: NDArray,
) -> None:
    """Add the gradients of the inputs of `compute_pair_layer`. `hidden_gradient` is overwritten."""
    sentence_count, length, _, dimension = projections.shape
    pooled, zero = np.zeros((MAX_SPAN + 1, dimension), np.float32), np.float32(0)
    pending = np.empty(dimension, np.float32)
    for sentence in range(sentence_count):
        first_pair = 0
        for first in range(length):
            width = min(length - first, MAX_SPAN)
            for distance in range(1, width):
                inner, before = projections[sentence, first + distance, 2], pooled[distance]
                after = pooled[distance + 1]
                for k in range(dimension):
                    after[k] = max(before[k], inner[k])
            pending[:] = 0
            for distance in range(width - 1, -1, -1):
                last, gradient = first + distance, hidden_gradient[sentence, first_pair + distance]
                if distance:
                    before, after = pooled[distance], pooled[distance + 1]
                    inner_gradient = projection_gradient[sentence, last, 2]
                    for k in range(dimension):
                        routed = pending[k] * np.float32(after[k] > before[k])
                        inner_gradient[k] += routed
                        pending[k] -= routed
                activations = hidden[sentence, first_pair + distance]
                for k in range(dimension):
                    gradient[k] *= np.float32(activations[k] > zero)
                _add_vector(pending, gradient)
                _add_vector(projection_gradient[sentence, first, 0], gradient)
                _add_vector(projection_gradient[sentence, last, 1], gradient)
                _add_vector(distance_gradient[distance], gradient)
            first_pair += width


@inline
def _add_vector(total: NDArray, vector: NDArray) -> None:
    for k in range(len(total)):
        total[k] += vector[k]


@no_allocation_kernel
def update_embeddings(
    embeddings: NDArray,
    squared_sums: NDArray,
    ids: NDArray,
    scales: NDArray,
    vectors: NDArray,
    learning_rate: float,
) -> None:
    """Apply row-wise AdaGrad, where row `ids[i, j]` has the gradient `scales[i, j] * vectors[i]`.

    `squared_sums` has each row's accumulated mean squared gradient.
    """
    for token, vector in enumerate(vectors):
        mean_square = 0.0
        for value in vector:
            mean_square += value * value / len(vector)
        for column in range(ids.shape[1]):
            row, scale = ids[token, column], scales[token, column]
            if abs(scale) > 1e-6:
                squared_sums[row] += scale * scale * mean_square
                step = np.float32(learning_rate * scale / math.sqrt(squared_sums[row]))
                embedding = embeddings[row]
                for k in range(len(vector)):
                    embedding[k] -= step * vector[k]
