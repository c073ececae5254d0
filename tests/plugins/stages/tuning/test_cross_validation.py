from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from namt_core.config.tuning import SparseTuning
from namt_core.tuning.lists import Lists
from namt_plugins.stages.tuning.cross_validation import (
    assign_folds,
    average_fold_weights,
    cross_validate,
)
from namt_toolkit.executors.local import LocalExecutor
from support.synthetic_lists import MeanMetric

SENTENCES, SIZE, WORDS = 200, 20, 60
DOCUMENTS = np.arange(SENTENCES) // 5


def generate_word_lists(seed):
    """Build lists of word count features: five raise the metric, five lower it, all cost 0.2."""
    rng = np.random.default_rng(seed)
    counts = rng.poisson(0.1, (SENTENCES * SIZE, WORDS)).astype(np.float32)
    lengths = counts.sum(axis=1)
    metric_scores = counts[:, :5].sum(axis=1) - counts[:, 5:10].sum(axis=1) - 0.2 * lengths
    statistics = np.column_stack(
        [metric_scores + rng.normal(size=len(metric_scores)), np.ones(len(metric_scores))]
    )
    fixed = rng.normal(0, 0.3, len(metric_scores))
    offsets = np.arange(SENTENCES + 1) * SIZE
    return Lists(offsets, csr_array(counts), fixed, statistics, MeanMetric(), lengths)


def run_cross_validation(lists, tuner):
    folds, rng = assign_folds(DOCUMENTS, 4), np.random.default_rng(0)
    settings = SparseTuning(tuner=tuner)
    return cross_validate(lists, DOCUMENTS, folds, settings, rng, LocalExecutor(1))


@pytest.mark.parametrize("tuner", ["pro", "ridge", "mira"])
def test_cross_validate_improves_unseen_lists_and_keeps_length(tuner):
    lists, unseen = generate_word_lists(0), generate_word_lists(1)
    weights = average_fold_weights(run_cross_validation(lists, tuner), lists)
    assert unseen.quality(weights) > unseen.quality(0 * weights) + 1
    before, after = (
        unseen.lengths[unseen.select_best_rows(unseen.compute_scores(w))]
        for w in (0 * weights, weights)
    )
    assert after.sum() > 0.93 * before.sum()


def test_feature_selection_keeps_informative_features():
    lists = generate_word_lists(0)
    weights = average_fold_weights(run_cross_validation(lists, {"use": "pro", "keep": 10}), lists)
    assert np.flatnonzero(weights).tolist() == list(range(10))


def test_feature_in_single_document_gets_no_weight():
    lists = generate_word_lists(0)
    features = lists.features.toarray()
    features[5 * SIZE :, 0] = 0
    vectors = run_cross_validation(replace(lists, features=csr_array(features)), "pro")
    assert vectors[:, 1].all() and not vectors[:, 0].any()


def test_cross_validate_with_optimal_dense_score_returns_zeros():
    lists = generate_word_lists(0)
    assert not run_cross_validation(replace(lists, fixed=lists.statistics[:, 0]), "pro").any()


def test_assign_folds_keeps_documents_whole_and_folds_nonempty():
    assert assign_folds(np.array([0, 1, 1, 2, 3, 3, 3, 3]), 2).tolist() == [0] * 4 + [1] * 4
    assert assign_folds(np.array([0] * 9 + [2]), 4).tolist() == [0] * 9 + [1]
