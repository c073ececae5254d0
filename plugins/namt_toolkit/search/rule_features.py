"""Quantizes the features of a rule table to 8 bits, and reads either form in kernels."""

import numpy as np
from numpy.typing import NDArray

from namt_core.array_io import release_pages
from namt_core.jit import inline
from namt_core.search.rule_table import QuantizedFeatures, RuleTable

_CODE_COUNT = 256
_BATCH_SIZE = 1 << 14
_NO_CODEBOOKS = np.zeros((0, _CODE_COUNT), np.float32)


def quantize_features(features: NDArray, codes: NDArray) -> QuantizedFeatures:
    """Quantize the nonempty float32 matrix `features` into `codes`, uint8 of the same shape.

    The values of a codebook are evenly spaced in their signed square roots, so the error is
    smallest for the log-probabilities of good rules. A column's minimum and maximum are exact.
    """
    batches = [slice(start, start + _BATCH_SIZE) for start in range(0, len(codes), _BATCH_SIZE)]
    extremes = []
    for batch in batches:
        columns = features[batch].T.copy()
        extremes += [columns.min(axis=1), columns.max(axis=1)]
        release_pages(features)
    minimums, maximums = np.min(extremes, axis=0), np.max(extremes, axis=0)
    low, high = _compute_signed_roots(minimums), _compute_signed_roots(maximums)
    steps = np.maximum((high - low) / (_CODE_COUNT - 1), np.finfo(np.float32).tiny)
    for batch in batches:
        codes[batch] = np.rint((_compute_signed_roots(features[batch]) - low) / steps)
        release_pages(features)
        release_pages(codes)
    roots = np.linspace(low, high, _CODE_COUNT, axis=1)
    codebooks = np.ascontiguousarray(roots * np.abs(roots), np.float32)
    codebooks[:, 0], codebooks[:, -1] = minimums, maximums
    return QuantizedFeatures(codes, codebooks)


def _compute_signed_roots(values: NDArray) -> NDArray:
    return np.copysign(np.sqrt(np.abs(values)), values)


def get_feature_arrays(table: RuleTable) -> tuple[NDArray, NDArray]:
    """Return the stored matrix and the codebooks, which are empty unless it is quantized."""
    features = table.features
    if isinstance(features, QuantizedFeatures):
        return features.codes, features.codebooks
    return features, _NO_CODEBOOKS


@inline
def read_feature(features: tuple[NDArray, NDArray], rule: int, column: int) -> float:
    """Return one feature value of `rule`. `features` is from `get_feature_arrays`."""
    matrix, codebooks = features
    value = matrix[rule, column]
    return codebooks[column, np.uint8(value)] if len(codebooks) else np.float32(value)  # type: ignore[return-value]
