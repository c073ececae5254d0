from math import log

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from namt_toolkit.logistic_regression import fit_logistic_regression


def test_fit_logistic_regression_without_penalty_finds_log_odds():
    examples = [(["a"], True), (["a"], False)]
    weights = fit_logistic_regression(examples, np.array([3.0, 1.0]), 0.0, intercept=1.0)
    assert weights == {"a": pytest.approx(log(3) - 1, abs=1e-3)}


@pytest.mark.parametrize("examples", [[], [(["a"], True)]])
def test_fit_logistic_regression_unseen_feature_keeps_prior(examples):
    weights = fit_logistic_regression(examples, np.ones(len(examples)), 1.0, {"b": -2.0})
    assert weights["b"] == -2.0


def test_fit_logistic_regression_is_independent_of_blas_threads():
    rng = np.random.default_rng(1)
    examples = [(list(map(str, row)), row[0] % 2) for row in rng.integers(0, 30_000, (12_000, 2))]
    results = []
    for thread_count in (1, 2):
        with threadpool_limits(thread_count, user_api="blas"):
            results.append(fit_logistic_regression(examples, np.ones(len(examples)), 1.0))
    assert results[0] == results[1]
