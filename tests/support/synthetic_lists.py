"""N-best lists with known best weights, for testing tuners."""

import numpy as np

from namt_core.ragged import compute_offsets
from namt_core.tuning.lists import Lists

TRUE_WEIGHTS = np.array([0.5, -0.4, 0.3, 0.0, 0.2])
INITIAL_WEIGHTS = np.array([0.5, 0.1, 0.0, 0.3, 0.0])


class MeanMetric:
    """A metric whose statistics are (score, 1), so that the corpus score is the mean."""

    higher_is_better = True

    def score(self, totals):
        return totals[..., 0] / totals[..., 1]


def generate_lists(sentence_count=150, seed=0, true_weights=TRUE_WEIGHTS):
    """Generate lists whose metric score is `features @ true_weights` plus noise."""
    rng = np.random.default_rng(seed)
    offsets = compute_offsets(rng.integers(1, 30, sentence_count))
    features = rng.standard_normal((offsets[-1], len(true_weights))).astype(np.float32)
    metric_scores = features @ true_weights + 0.1 * rng.standard_normal(len(features))
    statistics = np.column_stack([metric_scores, np.ones(len(metric_scores))]).astype(np.float32)
    return Lists(offsets, features, np.zeros(len(metric_scores)), statistics, MeanMetric())
