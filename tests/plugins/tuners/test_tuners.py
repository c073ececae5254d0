"""Contract tests for every built-in tuner."""

from dataclasses import replace

import numpy as np
import pytest

from namt_core.registry import load_installed_registry
from namt_core.tuning.lists import Tuner
from namt_toolkit.executors.local import LocalExecutor
from support.synthetic_lists import INITIAL_WEIGHTS, TRUE_WEIGHTS, generate_lists


@pytest.fixture(params=["mert", "pro", "ridge", "mira"])
def tuner(request):
    component = load_installed_registry().get("tuner", request.param)
    return component.resolve()(component.settings())


def run_tuner(tuner, lists, start=INITIAL_WEIGHTS, workers=1):
    return tuner.tune(lists, start, np.random.default_rng(1), LocalExecutor(workers))


def test_tune_approaches_true_weights_on_unseen_lists(tuner):
    assert isinstance(tuner, Tuner)
    lists, unseen, weights = generate_lists(), generate_lists(seed=1), INITIAL_WEIGHTS
    for _ in range(5):
        weights = run_tuner(tuner, lists, weights)
    assert unseen.quality(INITIAL_WEIGHTS) < 0.6 * unseen.quality(TRUE_WEIGHTS)
    assert unseen.quality(weights) > 0.97 * unseen.quality(TRUE_WEIGHTS)


def test_tune_is_deterministic_across_thread_counts(tuner):
    lists = generate_lists()
    assert np.array_equal(run_tuner(tuner, lists), run_tuner(tuner, lists, workers=3))


def test_tune_with_constant_metric_keeps_weights(tuner):
    lists = generate_lists(20)
    equal = replace(lists, statistics=np.ones_like(lists.statistics))
    single = replace(lists, offsets=np.arange(len(lists.fixed) + 1))
    assert np.array_equal(run_tuner(tuner, equal), INITIAL_WEIGHTS)
    assert np.array_equal(run_tuner(tuner, single), INITIAL_WEIGHTS)
