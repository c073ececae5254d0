"""Batch MIRA: per sentence, update toward the hope hypothesis and away from the fear."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse import csr_array

from namt_core.executor import Executor
from namt_core.jit import internal_kernel, kernel
from namt_core.tuning.lists import Lists
from namt_plugins.tuners.mira import MiraSettings


class _CsrLists(NamedTuple):
    """`Lists` as a tuple for kernels, with the features in CSR format."""

    offsets: NDArray
    row_offsets: NDArray
    columns: NDArray
    values: NDArray
    fixed: NDArray


@dataclass(frozen=True)
class Mira:
    """Batch k-best MIRA with weight averaging."""

    settings: MiraSettings
    handles_sparse = True

    def tune(
        self, lists: Lists, initial_weights: NDArray, rng: Generator, executor: Executor
    ) -> NDArray:
        """Return the best of `initial_weights` and the averaged weights after each epoch."""
        matrix = csr_array(lists.features, dtype=np.float32)
        row_offsets, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32)
        table = _CsrLists(lists.offsets, row_offsets, columns, matrix.data, lists.fixed)
        weights, total, averages = (
            initial_weights.astype(float),
            np.zeros(len(initial_weights)),
            [initial_weights],
        )
        for epoch in range(1, self.settings.epochs + 1):
            gains, order = lists.gains(averages[-1]), rng.permutation(len(lists))
            total += _run_epoch(table, gains, order, weights, self.settings.max_update)
            averages.append(total / epoch)
        return max(averages, key=lists.quality)


@kernel
def _run_epoch(
    table: _CsrLists, gains: NDArray, order: NDArray, weights: NDArray, max_update: float
) -> NDArray:
    """Update `weights` in place once per sentence, and return their average over the updates."""
    average, difference = weights.copy(), np.zeros(len(weights))
    for step in range(len(order)):
        hope, fear = _find_hope_and_fear(table, gains, order[step], weights)
        loss = (
            gains[hope]
            - gains[fear]
            - _score_row(table, hope, weights)
            + _score_row(table, fear, weights)
        )
        if loss <= 0:
            continue
        _add_scaled_row(table, hope, 1.0, difference)
        _add_scaled_row(table, fear, -1.0, difference)
        norm = _compute_dot_product(table, hope, difference) - _compute_dot_product(
            table, fear, difference
        )
        _add_scaled_row(table, hope, -1.0, difference)
        _add_scaled_row(table, fear, 1.0, difference)
        step_size = min(max_update, loss / norm) if norm > 1e-9 else 0.0
        for row, signed_step in ((hope, step_size), (fear, -step_size)):
            _add_scaled_row(table, row, signed_step, weights)
            _add_scaled_row(table, row, signed_step * (1 - step / len(order)), average)
    return average


@internal_kernel
def _find_hope_and_fear(
    table: _CsrLists, gains: NDArray, sentence: int, weights: NDArray
) -> tuple[int, int]:
    hope = fear = table.offsets[sentence]
    best_hope = best_fear = -np.inf
    for row in range(table.offsets[sentence], table.offsets[sentence + 1]):
        score = _score_row(table, row, weights)
        if score + gains[row] > best_hope:
            hope, best_hope = row, score + gains[row]
        if score - gains[row] > best_fear:
            fear, best_fear = row, score - gains[row]
    return hope, fear


@internal_kernel
def _score_row(table: _CsrLists, row: int, weights: NDArray) -> float:
    return table.fixed[row] + _compute_dot_product(table, row, weights)


@internal_kernel
def _compute_dot_product(table: _CsrLists, row: int, vector: NDArray) -> float:
    total = 0.0
    for offset in range(table.row_offsets[row], table.row_offsets[row + 1]):
        total += table.values[offset] * vector[table.columns[offset]]
    return total


@internal_kernel
def _add_scaled_row(table: _CsrLists, row: int, factor: float, vector: NDArray) -> None:
    for offset in range(table.row_offsets[row], table.row_offsets[row + 1]):
        vector[table.columns[offset]] += factor * table.values[offset]
