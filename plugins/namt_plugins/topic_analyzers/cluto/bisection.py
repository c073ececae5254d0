"""Repeated bisection with the I2 criterion (Zhao and Karypis 2004).

I2 is the sum, over clusters, of the length of the sum of their documents' unit vectors.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

_BATCH_COUNT = 4
"""Documents are reassigned in batches. Moving all at once can oscillate indefinitely."""


class _Split(NamedTuple):
    gain: float
    left: NDArray
    right: NDArray


def cluster_documents(
    counts: csr_array, cluster_count: int, trials: int, iterations: int, seed: int
) -> NDArray:
    """Return the int32 cluster of each row of the term frequency matrix `counts`.

    `counts` must have at least `cluster_count` rows. `trials` and `iterations` are as in
    `ClutoSettings`.
    """
    vectors = csr_array(TfidfTransformer().fit_transform(counts))
    rng = np.random.default_rng(seed)

    def find_best_split(members: NDArray) -> _Split:
        if len(members) < 2:
            return _Split(-np.inf, members, members[:0])
        gain, right = _bisect_cluster(vectors[members], trials, iterations, rng)
        return _Split(gain, members[~right], members[right])

    splits = [find_best_split(np.arange(counts.shape[0]))]
    while len(splits) < cluster_count:
        chosen = splits.pop(int(np.argmax([split.gain for split in splits])))
        splits += [find_best_split(chosen.left), find_best_split(chosen.right)]
    clusters = np.empty(counts.shape[0], np.int32)
    for index, split in enumerate(splits):
        clusters[split.left] = clusters[split.right] = index
    return clusters


def _bisect_cluster(
    vectors: csr_array, trials: int, iterations: int, rng: np.random.Generator
) -> tuple[float, NDArray]:
    """Return the best split's I2 gain and its right-half mask. Trials run as array columns."""
    vectors = vectors[:, np.unique(vectors.indices)]
    rows = vectors.shape[0]
    seeds = np.array([rng.choice(rows, 2, replace=False) for _ in range(trials)]).T
    right = (vectors @ (vectors[seeds[1]] - vectors[seeds[0]]).T).toarray() > 0
    # Each seed stays on its side, so neither half is ever empty.
    right[seeds[0], np.arange(trials)], right[seeds[1], np.arange(trials)] = False, True
    total = vectors.sum(axis=0)[:, None]
    right_sum = vectors.T @ right.astype(np.float32)
    batches = [
        (batch_rows, vectors[batch_rows])
        for batch_rows in np.array_split(rng.permutation(rows), _BATCH_COUNT)
    ]
    for _ in range(iterations):
        for batch_rows, batch in batches:
            moves = (
                _compute_move_gains(batch, right[batch_rows], total - right_sum, right_sum) > 1e-5
            )
            moves &= ~(batch_rows[:, None, None] == seeds).any(axis=1)
            right_sum += batch.T @ (moves * np.where(right[batch_rows], -1, 1)).astype(np.float32)
            right[batch_rows] ^= moves
    criteria = np.linalg.norm(right_sum, axis=0) + np.linalg.norm(total - right_sum, axis=0)
    return criteria.max() - np.linalg.norm(total), right[:, criteria.argmax()]


def _compute_move_gains(
    vectors: csr_array, right: NDArray, left_sum: NDArray, right_sum: NDArray
) -> NDArray:
    """Return [document, trial]: the change in I2 if only that document changed halves."""
    gain = np.zeros(right.shape)
    for half, leaving in (left_sum, ~right), (right_sum, right):
        square = np.einsum("tk,tk->k", half, half, dtype=np.float64)
        after = square + np.where(leaving, -2, 2) * (vectors @ half) + 1
        gain += np.sqrt(np.maximum(after, 0)) - np.sqrt(square)
    return gain
