"""The step from the current weights toward those of a fitted ranking model."""

from numpy.typing import NDArray

from namt_core.tuning.lists import Lists

_STEP_FRACTIONS = (0.5, 0.25, 0.1, 0.03)
"""Candidate interpolation weights between the current weights and the fitted ones."""


def interpolate_weights(
    lists: Lists, initial_weights: NDArray, fitted_weights: NDArray, fitted_scores: NDArray
) -> NDArray:
    """Return the best interpolation. `fitted_scores` has the fitted model's score of each row."""
    # The fitted model's scale is arbitrary, and the search needs the previous score scale.
    old_scale, new_scale = (
        lists.center_rows(scores).std()
        for scores in (lists.compute_scores(initial_weights), fitted_scores)
    )
    change = fitted_weights * (old_scale or 1) / max(new_scale, 1e-12) - initial_weights
    return max((initial_weights + step * change for step in _STEP_FRACTIONS), key=lists.quality)
