"""Logistic regression on named binary features, regularized toward prior weights."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from namt_core.ragged import compute_offsets
from namt_toolkit.kernels.blas import limit_blas_threads


def fit_logistic_regression(
    examples: Sequence[tuple[Sequence[str], bool]],
    example_weights: NDArray,
    l2_penalty: float,
    prior_weights: Mapping[str, float] | None = None,
    intercept: float = 0.0,
) -> dict[str, float]:
    """Return the feature weights that minimize the weighted, L2-regularized log loss.

    Args:
        examples: The feature names and the label of each example.
        example_weights: The weight of each example.
        l2_penalty: Multiplies half the squared distance from `prior_weights`.
        prior_weights: The weights without evidence; 0 for other features.
        intercept: Fixed log odds that are added to every example's.
    """
    prior_weights = prior_weights or {}
    if not examples:
        return dict(prior_weights)
    ids = {feature: index for index, feature in enumerate(prior_weights)}
    columns = [ids.setdefault(feature, len(ids)) for row, _ in examples for feature in row]
    offsets = compute_offsets([len(row) for row, _ in examples])
    matrix = csr_array((np.ones(len(columns)), columns, offsets), (len(examples), len(ids)))
    labels = np.array([label for _, label in examples], float)
    prior = np.array([prior_weights.get(feature, 0.0) for feature in ids])

    def compute_loss(weights: NDArray) -> tuple[float, NDArray]:
        odds, shift = intercept + matrix @ weights, weights - prior
        loss = example_weights @ (np.logaddexp(0, odds) - labels * odds)
        gradient = matrix.T @ (example_weights * (expit(odds) - labels))
        return loss + l2_penalty * shift @ shift / 2, gradient + l2_penalty * shift

    with limit_blas_threads():
        weights = minimize(compute_loss, prior, jac=True, method="L-BFGS-B").x
    return dict(zip(ids, weights.tolist(), strict=True))
