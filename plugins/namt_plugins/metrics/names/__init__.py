"""Metrics of name translation quality."""

from typing import Literal

from pydantic import Field

from namt_core.plugin import Component, Settings, hookimpl

Group = Literal["all", "PER", "ORG", "LOC", "rare", "common"]


class AccuracySettings(Settings):
    """Settings of the `name_accuracy` metric."""

    group: Group = "all"
    """The names to score: all, one type, or one rarity."""


class NameBleuSettings(Settings):
    """Settings of the `name_bleu` metric."""

    lowercase: bool = False
    """Ignore case."""
    sigma: float = Field(1.0, gt=0)
    """Variance of the name penalty. Larger values penalize a name word count mismatch less."""


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "metric",
            "name_accuracy",
            "namt_plugins.metrics.names.accuracy:NameAccuracy",
            "The percentage of reference names that occur in the output.",
            AccuracySettings,
        ),
        Component(
            "metric",
            "name_precision",
            "namt_plugins.metrics.names.f1:NamePrecision",
            "The percentage of the output's capitalized names that a reference also has.",
        ),
        Component(
            "metric",
            "name_f1",
            "namt_plugins.metrics.names.f1:NameF1",
            "The harmonic mean of name_accuracy and name_precision.",
        ),
        Component(
            "metric",
            "name_bleu",
            "namt_plugins.metrics.names.name_bleu:NameAwareBleu",
            "Name-aware BLEU, in which names and informative words weigh more.",
            NameBleuSettings,
        ),
    ]
