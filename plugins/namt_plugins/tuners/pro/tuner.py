"""Pairwise ranking optimization: a linear classifier on feature differences."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from namt_core.executor import Executor
from namt_core.tuning.lists import Lists
from namt_plugins.tuners.pro import ProSettings
from namt_plugins.tuners.pro.interpolation import interpolate_weights


@dataclass(frozen=True)
class Pro:
    """Pairwise ranking optimization with recursive feature elimination."""

    settings: ProSettings
    handles_sparse = True

    def tune(
        self, lists: Lists, initial_weights: NDArray, rng: Generator, executor: Executor
    ) -> NDArray:
        """Return the best interpolation of `initial_weights` and the rescaled SVM weights."""
        better, worse = self._sample_pairs(lists, lists.gains(initial_weights), rng)
        if len(better) < 2:
            return initial_weights
        # The fixed score is a column too, so that the features learn only the residual.
        features = hstack(
            [csr_array(lists.features), csr_array(lists.fixed[:, None])], format="csr"
        )
        svm_weights = self._fit_with_elimination(features[better] - features[worse])
        return interpolate_weights(lists, initial_weights, svm_weights[:-1], features @ svm_weights)

    def _sample_pairs(
        self, lists: Lists, gains: NDArray, rng: Generator
    ) -> tuple[NDArray, NDArray]:
        """Return the row indices of the better and the worse hypothesis of each sampled pair."""
        starts, ends = lists.offsets[:-1, None], lists.offsets[1:, None]
        sampled_rows = rng.integers(starts, ends, (2, len(lists), self.settings.draws))
        gain_differences = gains[sampled_rows[0]] - gains[sampled_rows[1]]
        largest = np.argsort(-np.abs(gain_differences), axis=1, kind="stable")[
            :, : self.settings.pairs
        ]
        first, second, gain_differences = (
            np.take_along_axis(a, largest, axis=1).ravel()
            for a in (*sampled_rows, gain_differences)
        )
        is_distinct = np.abs(gain_differences) > 1e-6
        return np.where(gain_differences > 0, first, second)[is_distinct], np.where(
            gain_differences > 0, second, first
        )[is_distinct]

    def _fit_with_elimination(self, differences: csr_array) -> NDArray:
        """Fit with recursive feature elimination. The last column is never eliminated."""
        columns = np.arange(differences.shape[1])
        while True:
            fitted = self._fit_svm(differences[:, columns])
            if len(columns) - 1 <= self.settings.keep:
                break
            strongest = np.argsort(-np.abs(fitted[:-1]), kind="stable")
            retained = strongest[: max(self.settings.keep, len(strongest) // 2)]
            columns = np.append(columns[np.sort(retained)], columns[-1])
        weights = np.zeros(differences.shape[1])
        weights[columns] = fitted
        return weights

    def _fit_svm(self, differences: csr_array) -> NDArray:
        # The SVM needs two classes. Without an intercept, negating a pair and its label is neutral.
        labels = np.resize([1.0, -1.0], differences.shape[0])
        signed = csr_array(differences * labels[:, None])
        signed.indices, signed.indptr = (
            signed.indices.astype(np.int32),
            signed.indptr.astype(np.int32),
        )
        cost = self.settings.cost / self.settings.pairs
        svm = LinearSVC(C=cost, dual=False, fit_intercept=False, tol=1e-3)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return svm.fit(signed, labels).coef_[0]
