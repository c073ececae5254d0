import numpy as np
import pytest

from namt_core.batches import Firings
from namt_core.weights import SparseWeights
from namt_toolkit.sparse.weight_table import WeightTable


@pytest.mark.parametrize("count", [0, 1, 300])
def test_add_scores_with_random_firings_matches_sorted_weights(count):
    rng = np.random.default_rng(0)
    weights = SparseWeights(np.arange(count) * 3 - 99, rng.integers(-3, 4, count) / 2)
    firings = Firings(rng.integers(20, size=999), rng.integers(-200, 900, 999), np.arange(999))
    totals = np.zeros(20)
    WeightTable(weights).add_scores(firings, totals)
    expected = np.bincount(firings.rows, weights.lookup_keys(firings.keys) * firings.values)
    assert totals == pytest.approx(expected)


def test_add_scores_with_row_out_of_range_raises():
    table = WeightTable(SparseWeights(np.array([1]), np.array([1.0])))
    with pytest.raises(ValueError, match="row of the batch"):
        table.add_scores(Firings(np.array([2]), np.array([1]), np.array([1.0])), np.zeros(2))
