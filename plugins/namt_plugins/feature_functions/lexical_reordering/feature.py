"""The log-probability of each orientation, conditioned on the phrase pair."""

from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from namt_core.batches import RuleBatch
from namt_core.errors import NamtError
from namt_core.model import Model
from namt_plugins.feature_functions.lexical_reordering import ReorderingSettings
from namt_plugins.feature_functions.lexical_reordering.smoothing import compute_log_probabilities

_SAMPLE_SIZE = 50_000


class LexicalReordering:
    """Scores orientations from `orientation_counts`, or from precomputed `orientation_scores`."""

    weights: ClassVar = {
        f"{direction}_{orientation}": 0.3
        for direction in ("previous", "next")
        for orientation in ("monotone", "swap", "discontinuous")
    }

    def __init__(self, settings: ReorderingSettings) -> None:
        self.smoothing = settings.smoothing

    def load(self, model_directory: Path, model: Model) -> None:
        """Estimate the table-wide orientation prior.

        Raises:
            NamtError: The rule table has no orientation data.
        """
        extras = model.rules.extras
        if "orientation_counts" in extras:
            # Groups are ordered by hash, so the first rules are an unbiased sample. Counts are
            # normalized per rule, or the most frequent rules would dominate the prior.
            sample = extras["orientation_counts"][:_SAMPLE_SIZE].reshape(-1, 2, 3)
            totals = (sample / np.maximum(sample.sum(axis=2, keepdims=True), 1)).sum(axis=0) + 1
            self._prior = (totals / totals.sum(axis=1, keepdims=True)).ravel()
        elif "orientation_scores" not in extras:
            raise NamtError(
                "The feature 'lexical_reordering' needs a grammar with orientations: 'phrase', "
                "or 'moses' with a reordering table. Change the grammar, or remove the feature."
            )

    def score_orientations(self, rules: RuleBatch) -> NDArray:
        """Return log-probabilities of shape (len(rules), 6), in the order of `weights`."""
        table = rules.table
        if "orientation_counts" not in table.extras:
            return table.extras["orientation_scores"][rules.ids]
        counts = table.extras["orientation_counts"]
        return compute_log_probabilities(
            rules.ids, counts, table.group_offsets, self._prior, self.smoothing
        )
