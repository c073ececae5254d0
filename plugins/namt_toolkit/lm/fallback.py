"""The static language models that replace an adaptive one which has nothing to adapt to."""

from collections.abc import Mapping


def compute_fallback_fractions(static_weights: Mapping[str, float]) -> dict[str, float]:
    """Return the fraction of an adaptive model's weight that each static model receives.

    Fractions are proportional to the positive weights, so that their ratios do not change. If no
    weight is positive, they are equal.
    """
    positive = {name: max(weight, 0.0) for name, weight in static_weights.items()}
    total = sum(positive.values())
    return {name: w / total if total else 1 / len(positive) for name, w in positive.items()}
