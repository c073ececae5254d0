"""The `feature` kind.

A row's values must not depend on the other rows of its batch, because search and tuning batch rows
differently. All values must be finite.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from namt_core.batches import Firings, MatchBatch, RuleBatch


@runtime_checkable
class RuleFeature(Protocol):
    """Dense features that depend only on the rule."""

    weights: Mapping[str, float]
    """The initial weight of each feature, by name, in column order."""

    def score_rules(self, rules: RuleBatch) -> NDArray:
        """Return the feature values as float[len(rules), len(weights)]."""


@runtime_checkable
class SpanFeature(Protocol):
    """Dense features that depend on the rule and its source span, sentence or document."""

    weights: Mapping[str, float]
    """The initial weight of each feature, by name, in column order."""

    def score_matches(self, matches: MatchBatch) -> NDArray:
        """Return the feature values as float[len(matches), len(weights)]."""


@runtime_checkable
class SparseRuleFeature(Protocol):
    """Sparse features that depend only on the rule. Their weights are 0 until tuned."""

    def fire_rules(self, rules: RuleBatch) -> Firings:
        """Return the nonzero feature values. `Firings.rows` index `rules`, and keys are int64."""

    def describe(self, key: int) -> str:
        """Return a non-empty, human-readable name for the feature `key`."""


@runtime_checkable
class SparseSpanFeature(Protocol):
    """Sparse features that depend on the rule and its source span, sentence or document."""

    def fire_matches(self, matches: MatchBatch) -> Firings:
        """Return the nonzero feature values. `Firings.rows` index `matches`, and keys are int64."""

    def describe(self, key: int) -> str:
        """Return a non-empty, human-readable name for the feature `key`."""


@runtime_checkable
class TransitionFeature(Protocol):
    """Lexicalized reordering features, which depend on the orientation of adjacent rules."""

    weights: Mapping[str, float]
    """The initial weights of six features, by name.

    The order is monotone, swap and discontinuous relative to the previous rule, then the same
    relative to the next rule.
    """

    def score_orientations(self, rules: RuleBatch) -> NDArray:
        """Return float[len(rules), 6]: each feature's value if its orientation occurs."""


FeatureFunction = (
    RuleFeature | SpanFeature | SparseRuleFeature | SparseSpanFeature | TransitionFeature
)
"""A feature function implements one or more of these protocols."""
