"""Counting TER's edits (Snover et al. 2006), with the limits and tie-breaks that sacrebleu has.

Words are integer ids. The cost matrix has one row per prefix of the output, and stores only the
band of reference prefixes around the diagonal.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, internal_kernel, kernel

_MAX_SHIFT_SIZE = 10
_MAX_SHIFT_DISTANCE = 50
_HALF_BAND = 25
_MAX_SHIFT_CANDIDATES = 1000
_INFINITE_COST = 1 << 30


class _Alignment(NamedTuple):
    output_indices: NDArray
    """Per reference word: the index of its aligned output word, or of the one before its gap."""
    output_errors: NDArray
    """Per output word: whether it is not aligned to an equal word."""
    reference_errors: NDArray
    """Per reference word: whether it is not aligned to an equal word."""


@kernel
def count_edits(output: NDArray, reference: NDArray) -> int:
    """Return the number of greedy block shifts plus the remaining edit distance.

    Args:
        output: int32 (output_length,) word ids of the hypothesis.
        reference: int32 (reference_length,) word ids.
    """
    if not len(output) or not len(reference):
        return len(output) + len(reference)
    ratio = len(reference) / len(output)
    half_band = _HALF_BAND + (math.ceil(ratio / 2) if ratio / 2 > _HALF_BAND else 0)
    costs = np.empty((len(output) + 1, 2 * half_band), np.int32)
    words, shifted_words = output.copy(), np.empty_like(output)
    alignment = _Alignment(
        np.empty_like(reference), np.empty_like(output), np.empty_like(reference)
    )
    shifts, trials = 0, _MAX_SHIFT_CANDIDATES
    while True:
        distance = _compute_edit_distance(words, reference, costs)
        _backtrace_alignment(words, reference, costs, alignment)
        shifted_distance, trials = _find_best_shift(
            words, reference, costs, alignment, trials, shifted_words
        )
        if trials <= 0 or shifted_distance >= distance:
            return shifts + distance
        words, shifted_words, shifts = shifted_words, words, shifts + 1


@internal_kernel
def _find_best_shift(
    words: NDArray,
    reference: NDArray,
    costs: NDArray,
    alignment: _Alignment,
    trials: int,
    shifted_words: NDArray,
) -> tuple[int, int]:
    """Write the best shift to `shifted_words`.

    Return its edit distance and the remaining trials.
    """
    best = (_INFINITE_COST, 0, 0, 0)  # Ties go to the longest block, and then the earliest.
    for start in range(len(words)):
        min_start = max(start - _MAX_SHIFT_DISTANCE, 0)
        for reference_start in range(
            min_start, min(start + _MAX_SHIFT_DISTANCE + 1, len(reference))
        ):
            for length in _find_shift_lengths(words, reference, start, reference_start, alignment):
                previous_target = -1
                for reference_index in range(reference_start - 1, reference_start + length):
                    target_index = (
                        alignment.output_indices[reference_index] + 1 if reference_index >= 0 else 0
                    )
                    if target_index != previous_target:
                        _apply_shift(words, start, length, target_index, shifted_words)
                        trial = (
                            _compute_edit_distance(shifted_words, reference, costs),
                            -length,
                            start,
                            target_index,
                        )
                        best = trial if trial < best else best
                        trials, previous_target = trials - 1, target_index
                if trials <= 0:
                    return _INFINITE_COST, trials
    _apply_shift(words, best[2], -best[1], best[3], shifted_words)
    return best[0], trials


@internal_kernel
def _find_shift_lengths(
    words: NDArray, reference: NDArray, start: int, reference_start: int, alignment: _Alignment
) -> range:
    """Return the lengths of candidate blocks at `start`.

    A candidate matches the reference at `reference_start`, contains an error on both sides, and is
    not already aligned there.
    """
    output_indices, output_errors, reference_errors = alignment
    max_length = min(_MAX_SHIFT_SIZE, len(words) - start, len(reference) - reference_start)
    if output_indices[reference_start] >= start:
        max_length = min(max_length, output_indices[reference_start] - start)
    length, min_length, has_output_error, has_reference_error = 0, 1, 0, 0
    while length < max_length and words[start + length] == reference[reference_start + length]:
        has_output_error |= output_errors[start + length]
        has_reference_error |= reference_errors[reference_start + length]
        length += 1
        min_length += not (has_output_error and has_reference_error)
    return range(min_length, length + 1)


@internal_kernel
def _apply_shift(
    words: NDArray, start: int, length: int, target_index: int, shifted_words: NDArray
) -> None:
    new_start = (
        target_index - length
        if target_index > start + length
        else min(target_index, len(words) - length)
    )
    for index in range(len(words)):
        if new_start <= index < new_start + length:
            shifted_words[index] = words[start + index - new_start]
        else:
            remaining_index = index - length if index >= new_start else index
            shifted_words[index] = words[
                remaining_index + length if remaining_index >= start else remaining_index
            ]


@inline
def _get_band_start(costs: NDArray, row: int, columns: int) -> int:
    return math.floor(row * (columns / (len(costs) - 1))) - costs.shape[1] // 2


@inline
def _get_cost(costs: NDArray, row: int, column: int, band_start: int) -> int:
    if row == 0 or column < 0:
        return _INFINITE_COST if column < 0 else column
    return (
        costs[row, column - band_start]
        if 0 <= column - band_start < costs.shape[1]
        else _INFINITE_COST
    )


@internal_kernel
def _compute_edit_distance(words: NDArray, reference: NDArray, costs: NDArray) -> int:
    cost = previous_band_start = 0
    for row in range(1, len(words) + 1):
        band_start, cost = _get_band_start(costs, row, len(reference)), _INFINITE_COST
        for column in range(
            max(band_start, 0), min(band_start + costs.shape[1], len(reference) + 1)
        ):
            diagonal_cost = _get_cost(costs, row - 1, column - 1, previous_band_start)
            diagonal_cost += words[row - 1] != reference[column - 1]
            cost = min(
                diagonal_cost,
                _get_cost(costs, row - 1, column, previous_band_start) + 1,
                cost + 1,
                _INFINITE_COST,
            )
            costs[row, column - band_start] = cost
        previous_band_start = band_start
    return cost


@internal_kernel
def _backtrace_alignment(
    words: NDArray, reference: NDArray, costs: NDArray, alignment: _Alignment
) -> None:
    output_indices, output_errors, reference_errors = alignment
    row, column = len(words), len(reference)
    while row or column:
        cost = _get_cost(costs, row, column, _get_band_start(costs, row, len(reference)))
        previous_band_start = _get_band_start(costs, row - 1, len(reference))
        is_mismatch = words[row - 1] != reference[column - 1]
        if row and cost == _get_cost(costs, row - 1, column - 1, previous_band_start) + is_mismatch:
            row, column = row - 1, column - 1
            output_indices[column], output_errors[row], reference_errors[column] = (
                row,
                is_mismatch,
                is_mismatch,
            )
        elif row and cost == _get_cost(costs, row - 1, column, previous_band_start) + 1:
            row -= 1
            output_errors[row] = True
        else:
            column -= 1
            output_indices[column], reference_errors[column] = row - 1, True
