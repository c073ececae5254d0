import numpy as np
import pytest

from namt_toolkit.search.rule_features import quantize_features


def quantize(features):
    return quantize_features(features, np.empty(features.shape, np.uint8))


def test_quantize_features_keeps_indicators_and_constants_exact():
    rng = np.random.default_rng(0)
    columns = [rng.integers(0, 2, 100), np.zeros(100), np.full(100, -2.718)]
    features = np.stack(columns, axis=1).astype(np.float32)
    assert quantize(features)[:].tolist() == features.tolist()


def test_quantize_features_is_most_precise_near_zero():
    features = np.linspace(-80, 3, 50_000, dtype=np.float32)[:, None]
    errors = np.abs(quantize(features)[:] - features)
    assert errors.max() < 0.4
    assert errors[np.abs(features) < 1].max() < 0.045


@pytest.mark.parametrize("rows", [1, slice(1, None), np.array([2, 0, 2])])
def test_quantized_features_index_like_an_array(rows):
    features = np.array([[0, -1], [1, -1], [0, -4]], np.float32)
    assert quantize(features)[rows].tolist() == features[rows].tolist()
