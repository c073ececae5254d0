"""Tuning as linear regression (Bazrafshan et al. 2012).

The squared error of scores that are centered per sentence equals that of all pairs' differences,
so no pairs are sampled.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from namt_core.executor import Executor
from namt_core.tuning.lists import Lists
from namt_plugins.tuners.pro import RidgeSettings
from namt_plugins.tuners.pro.interpolation import interpolate_weights

_MIN_DEVIATION = 0.1
_MAX_SOLVER_ITERATIONS = 30


@dataclass(frozen=True)
class Ridge:
    """Ridge regression from the features to each hypothesis's effect on the metric."""

    settings: RidgeSettings
    handles_sparse = True

    def tune(
        self, lists: Lists, initial_weights: NDArray, rng: Generator, executor: Executor
    ) -> NDArray:
        """Return the best interpolation of `initial_weights` and the rescaled regression."""
        gains, sizes = lists.gains(initial_weights), np.diff(lists.offsets)
        if np.abs(gains).max() < 1e-6:
            return initial_weights
        # Standardize per sentence, so that a few long sentences do not dominate.
        deviations = np.sqrt(np.add.reduceat(gains**2, lists.offsets[:-1]) / sizes)
        gains /= lists.expand_per_row(np.maximum(deviations, _MIN_DEVIATION))
        # The fixed score and the length are unpenalized, so the features learn only the residual.
        columns = [lists.fixed] if lists.lengths is None else [lists.fixed, lists.lengths]
        covariates = np.array([lists.center_rows(column) for column in columns])
        inverse_gram = np.linalg.pinv(np.einsum("ik,jk->ij", covariates, covariates))

        def compute_residuals(values: NDArray) -> NDArray:
            coefficients = inverse_gram @ np.einsum("ik,k->i", covariates, values)
            return lists.center_rows(values) - np.einsum("i,ik->k", coefficients, covariates)

        features = csr_array(lists.features, dtype=float)
        penalty = self.settings.penalty * sizes.mean()
        normal_matrix = LinearOperator(
            (len(initial_weights),) * 2,
            lambda w: features.T @ compute_residuals(features @ w) + penalty * w,
            dtype=float,
        )
        targets = features.T @ compute_residuals(gains)
        # Round off the last digits, which depend on the BLAS thread count.
        weights = cg(normal_matrix, targets, rtol=0.01, maxiter=_MAX_SOLVER_ITERATIONS)[0].round(7)
        fitted_scores = gains - compute_residuals(gains - features @ weights)
        return interpolate_weights(lists, initial_weights, weights, fitted_scores)
