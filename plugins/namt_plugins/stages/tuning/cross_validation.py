"""Cross-validated sparse weights: scaled on held-out documents, preserving output length."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse import csr_array

from namt_core.config.tuning import SparseTuning
from namt_core.executor import Executor
from namt_core.tuning.lists import Lists, Tuner

SCORE_SCALES = (0.05, 0.1, 0.15, 0.22, 0.33, 0.5, 0.75, 1.1)
"""Candidate standard deviations of the sparse score within an n-best list."""
_LENGTH_FEATURE_COUNT = 40
_MAX_LENGTH_COEFFICIENT = 4.0


class _FoldWeights(NamedTuple):
    quality: NDArray
    """The tuner's weights, scaled so that scores have a standard deviation of 1."""
    length: NDArray
    """Weights whose score approximates a hypothesis's word count."""


def assign_folds(documents: NDArray, fold_count: int) -> NDArray:
    """Return each sentence's fold index. A fold is a contiguous range of whole documents.

    Adjacent sentences share a fold, which limits leakage for a set without document ids too.

    Args:
        documents: Non-decreasing document index of each sentence, shape (sentence_count,).
        fold_count: Maximum number of folds. Empty folds are dropped.
    """
    midpoints = np.searchsorted(documents, documents) + np.bincount(documents)[documents] / 2
    return np.unique((midpoints * fold_count / len(documents)).astype(int), return_inverse=True)[1]


def cross_validate(
    lists: Lists,
    documents: NDArray,
    folds: NDArray,
    settings: SparseTuning,
    rng: Generator,
    executor: Executor,
) -> NDArray:
    """Train one weight vector per fold on the remaining folds.

    Args:
        lists: N-best lists with CSR sparse features and `lengths`.
        documents: Document index of each sentence, shape (sentence_count,).
        folds: Fold index of each sentence, shape (sentence_count,).

    Returns:
        Weights of shape (fold_count, feature_count), all zero if the held-out score does not
        improve.
    """
    assert settings.tuner is not None
    tuner = settings.tuner.create()
    fold_weights = []
    quality, length = np.zeros((2, len(lists.fixed)))
    for fold in range(folds.max() + 1):
        training_indices = np.flatnonzero(folds != fold)
        training = lists.take(training_indices)
        columns = _filter_by_document_frequency(
            training, documents[training_indices], settings.min_documents
        )
        fold_weights.append(_fit_fold(training, columns, tuner, rng, executor))
        held_out = lists.expand_per_row(folds == fold)
        quality[held_out], length[held_out] = (
            (lists.features @ w)[held_out] for w in fold_weights[-1]
        )
    coefficients = _select_coefficients(replace(lists, features=np.column_stack([quality, length])))
    return np.array(
        [
            coefficients[0] * weights.quality + coefficients[1] * weights.length
            for weights in fold_weights
        ]
    )


def average_fold_weights(vectors: NDArray, lists: Lists) -> NDArray:
    """Return the mean of `vectors`, pruned by influence to the largest fold's nonzero count."""
    mean = vectors.mean(axis=0)
    influence = mean**2 * np.bincount(lists.features.indices, minlength=len(mean))
    mean[np.argsort(-influence, kind="stable")[np.count_nonzero(vectors, axis=1).max() :]] = 0
    return mean


def _filter_by_document_frequency(lists: Lists, documents: NDArray, min_documents: int) -> NDArray:
    """Return the feature columns that vary in at least `min_documents` documents."""
    row_documents = lists.expand_per_row(documents)
    membership = csr_array(
        (np.ones(len(row_documents), np.float32), (row_documents, np.arange(len(row_documents))))
    )
    occurrences = membership @ abs(lists.features)
    return np.flatnonzero(np.bincount(occurrences.indices) >= min_documents)


def _fit_fold(
    lists: Lists, columns: NDArray, tuner: Tuner, rng: Generator, executor: Executor
) -> _FoldWeights:
    quality, length = np.zeros((2, lists.features.shape[1]))
    if len(columns):
        filtered_lists = replace(lists, features=lists.features[:, columns])
        quality[columns] = tuner.tune(filtered_lists, np.zeros(len(columns)), rng, executor)
    if quality.any():
        quality /= max(lists.center_rows(lists.features @ quality).std(), 1e-12)
        occurrences = np.bincount(lists.features.indices, minlength=len(quality)) * (quality != 0)
        frequent_columns = np.argsort(-occurrences, kind="stable")[
            : min(_LENGTH_FEATURE_COUNT, np.count_nonzero(quality))
        ]
        length[frequent_columns] = _fit_length_regression(lists, frequent_columns)
    return _FoldWeights(quality, length)


def _fit_length_regression(lists: Lists, columns: NDArray) -> NDArray:
    """Fit a ridge regression from `columns` to hypothesis length, centered per sentence."""
    assert lists.lengths is not None
    features = lists.center_rows(lists.features[:, columns].toarray())
    gram = features.T @ features + 0.01 * len(features) * np.eye(len(columns))
    # Round off the last digits, which depend on the BLAS thread count.
    return np.linalg.solve(gram, features.T @ lists.center_rows(lists.lengths)).round(6)


def _select_coefficients(held_out: Lists) -> NDArray:
    """Return the best coefficients of the two columns of `held_out`: quality and length."""
    candidates = [np.zeros(2), *(_match_output_length(held_out, scale) for scale in SCORE_SCALES)]
    metric_scores = np.array([held_out.quality(coefficients) for coefficients in candidates])
    # Average each score with its neighbors, so that one noisy point cannot decide.
    smoothed = np.convolve(np.pad(metric_scores, 1, "edge"), [0.25, 0.5, 0.25], "valid")
    smoothed[metric_scores <= metric_scores[0]] = -np.inf
    return candidates[smoothed.argmax()]


def _match_output_length(held_out: Lists, scale: float) -> NDArray:
    """Return coefficients with quality `scale` that match the dense-only output length."""

    def count_words(*coefficients: float) -> int:
        assert held_out.lengths is not None
        return held_out.lengths[
            held_out.select_best_rows(held_out.compute_scores(np.array(coefficients)))
        ].sum()

    target_length = count_words(0, 0)
    if count_words(scale, 0) == target_length:
        return np.array([scale, 0])
    low, high = -_MAX_LENGTH_COEFFICIENT, _MAX_LENGTH_COEFFICIENT
    if count_words(scale, high) < target_length:
        return np.zeros(2)
    for _ in range(12):
        middle = (low + high) / 2
        low, high = (middle, high) if count_words(scale, middle) < target_length else (low, middle)
    return np.array([scale, high])
