from dataclasses import replace

import numpy as np
import pytest

from namt_plugins.tuners.mert import MertSettings
from namt_plugins.tuners.mert.envelope import find_breakpoints
from namt_plugins.tuners.mert.tuner import LineSearchOptimizer, Mert
from namt_toolkit.executors.local import LocalExecutor
from support.synthetic_lists import INITIAL_WEIGHTS, generate_lists


@pytest.mark.parametrize("decimals", [0, 6], ids=["ties", "no ties"])
def test_find_breakpoints_gives_best_row_at_every_step(decimals):
    lists = generate_lists(40)
    scores, slopes = lists.features[:, 0].round(decimals), lists.features[:, 1].round(decimals)
    first, breakpoints = find_breakpoints(lists.offsets, scores.astype(float), slopes, -2.0, 3.0)
    for step in np.random.default_rng(0).uniform(-2, 3, 50):
        best_rows = first.copy()
        for change in breakpoints[breakpoints["step"] < step]:
            best_rows[best_rows == change["old"]] = change["new"]
        at_step = scores + step * slopes.astype(float)
        assert at_step[best_rows] == pytest.approx(at_step[lists.select_best_rows(at_step)])


def test_line_search_matches_or_beats_fine_grid():
    lists, direction = generate_lists(30), np.array([0.2, -1, 0.5, 0, 0])
    optimizer = LineSearchOptimizer(
        lists, INITIAL_WEIGHTS, INITIAL_WEIGHTS - 1, INITIAL_WEIGHTS + 1
    )
    assert optimizer.search_line(direction)
    on_grid = max(
        lists.quality(INITIAL_WEIGHTS + step * direction) for step in np.linspace(-1, 1, 400)
    )
    assert lists.quality(optimizer.weights) >= on_grid


def test_tune_bounds_steps_and_keeps_constant_feature_weight():
    lists = generate_lists()
    lists = replace(lists, features=lists.features * np.float32([1, 1, 1, 0, 1]))
    tuned = Mert(MertSettings(max_step=0.05)).tune(
        lists, INITIAL_WEIGHTS, np.random.default_rng(0), LocalExecutor(1)
    )
    assert 0.02 < np.abs(tuned - INITIAL_WEIGHTS).max() < 0.06
    assert tuned[3] == pytest.approx(INITIAL_WEIGHTS[3])
