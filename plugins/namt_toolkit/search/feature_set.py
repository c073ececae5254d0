"""A model's features under one weight vector: their names, columns and scores."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from namt_core.batches import Firings, MatchBatch, RuleBatch
from namt_core.contracts import (
    LanguageModel,
    RuleFeature,
    SentenceScorer,
    SpanFeature,
    SparseRuleFeature,
    SparseSpanFeature,
    TransitionFeature,
)
from namt_core.errors import NamtError
from namt_core.model import Model
from namt_core.text import Document, Sentence
from namt_core.weights import LENGTH, UNKNOWN_FEATURE, Weights
from namt_toolkit.search.bracketing import BracketingFeature
from namt_toolkit.search.match_pruning import MatchPruner
from namt_toolkit.sparse.proposals import SparseProposalFeature
from namt_toolkit.sparse.weight_table import WeightTable

CORE_WEIGHTS = {LENGTH: 1.3, UNKNOWN_FEATURE: -2.0}
STATIC_LM_WEIGHT = 0.5
"""The sum of the weights of the static language models. It fixes the scale of beam widths."""


def get_lm_feature_name(name: str) -> str:
    """Return the feature name of the entry `name` of `language_models`."""
    return f"lm.{name}"


def list_static_models(models: Mapping[str, Any]) -> list[str]:
    """Return the names of the non-adaptive models. Adaptive models fall back to the first.

    Raises:
        NamtError: A model is not a `LanguageModel`, or all models are adaptive.
    """
    for name, lm in models.items():
        if not isinstance(lm, LanguageModel):
            hint = (
                "It is a SentenceScorer: list it under the 'language_models' reranker instead."
                if isinstance(lm, SentenceScorer)
                else "Add both to its class."
            )
            raise NamtError(
                f"language_models.{name} cannot be used in search, which requires the attribute "
                f"'adaptive' and the method 'mixture'. {hint}"
            )
    if static := [name for name, lm in models.items() if not lm.adaptive]:
        return static
    raise NamtError("Every language model adapts to the document. Add one that does not.")


def get_initial_weights(model: Model) -> dict[str, float]:
    """Return the default weight of every dense search feature, in column order."""
    models = model.get_components("language_model")
    static_weight = STATIC_LM_WEIGHT / len(list_static_models(models))
    lm_weights = {
        get_lm_feature_name(name): 0.0 if lm.adaptive else static_weight
        for name, lm in models.items()
    }
    components = [model.decoder, *model.get_components("feature").values(), *model.proposers]
    declared = [model.rules.weights, CORE_WEIGHTS, lm_weights]
    weights: dict[str, float] = {}
    for group in declared + [getattr(component, "weights", {}) for component in components]:
        if duplicates := weights.keys() & group.keys():
            raise NamtError(
                f"Two components have a feature '{min(duplicates)}'. Rename or remove one."
            )
        weights |= group
    return weights


class FeatureSet:
    """The feature functions of a model, bound to weights.

    A dense weight comes from `weights`, else from the config, else from its component.

    Attributes:
        weights: The weights, with a value for every dense feature.
        names: The dense feature names in column order.
        columns: The column of each name.
        vector: float64[len(names)], the dense weights.
        transition_columns: The columns of the transition features.
        bracketing_functions: The feature functions that add bracketing rules.
        match_pruners: The feature functions that prune matches.
        scores_rules: Whether `score_rules` has any feature to compute.
        scores_matches: Whether `score_matches` has any feature to compute.
    """

    def __init__(self, model: Model, weights: Weights) -> None:
        initial_weights = get_initial_weights(model)
        configured_weights = model.config.weights
        dense = {
            name: float(weights.dense.get(name, configured_weights.get(name, weight)))
            for name, weight in initial_weights.items()
        }
        self.weights = Weights(dense, weights.sparse, weights.rerank)
        self.names = tuple(dense)
        self.columns = {name: column for column, name in enumerate(dense)}
        self.vector = np.array(list(dense.values()))
        self._tables = {name: WeightTable(sparse) for name, sparse in weights.sparse.items()}
        functions = model.get_components("feature")

        def select_functions(contract: type) -> dict[str, Any]:
            return {
                name: function
                for name, function in functions.items()
                if isinstance(function, contract)
            }

        self._rule, self._span = select_functions(RuleFeature), select_functions(SpanFeature)
        self._sparse_rule, self._sparse_span = (
            select_functions(SparseRuleFeature),
            select_functions(SparseSpanFeature),
        )
        self.bracketing_functions = list(select_functions(BracketingFeature).values())
        self.match_pruners = list(select_functions(MatchPruner).values())
        self._transition = select_functions(TransitionFeature)
        self.transition_columns = [
            column
            for function in self._transition.values()
            for column in self.get_columns(function.weights)
        ]
        self._sparse_proposal = select_functions(SparseProposalFeature)
        self.scores_rules = bool(self._rule or self._sparse_rule.keys() & weights.sparse.keys())
        self.scores_matches = bool(self._span or self._sparse_span.keys() & weights.sparse.keys())

    def get_columns(self, weights: Mapping[str, float]) -> list[int]:
        """Return the column of each feature name in `weights`."""
        return [self.columns[name] for name in weights]

    def score_rules(self, rules: RuleBatch) -> NDArray:
        """Return float64[len(rules)]: the weighted sum of the rule features."""
        sparse = {
            name: function.fire_rules(rules)
            for name, function in self._sparse_rule.items()
            if name in self.weights.sparse
        }
        return self._sum_scores(len(rules), self._iter_rule_values(rules), sparse)

    def score_matches(self, matches: MatchBatch) -> NDArray:
        """Return float64[len(matches)]: the weighted sum of the span features."""
        sparse = {
            name: function.fire_matches(matches)
            for name, function in self._sparse_span.items()
            if name in self.weights.sparse
        }
        return self._sum_scores(len(matches), self._iter_span_values(matches), sparse)

    def fire_proposals(self, sentence: Sentence, document: Document) -> dict[str, Firings]:
        """Return the sparse firings of `sentence.proposals`, by feature function."""
        functions = self._sparse_proposal.items()
        return {name: function.fire_proposals(sentence, document) for name, function in functions}

    def score_proposals(self, sentence: Sentence, document: Document) -> NDArray:
        """Return float64[len(sentence.proposals)]: the weighted sum of their sparse features."""
        firings = self.fire_proposals(sentence, document) if self._tables else {}
        weighted = {name: values for name, values in firings.items() if name in self._tables}
        return self._sum_scores(len(sentence.proposals), iter(()), weighted)

    def compute_orientation_values(self, rules: RuleBatch) -> NDArray:
        """Return float[len(rules), len(transition_columns)]: unweighted transition features."""
        return np.hstack(
            [
                _validate_values(name, function, function.score_orientations(rules), len(rules))
                for name, function in self._transition.items()
            ]
        )

    def explain(self, matches: MatchBatch, dense: NDArray) -> dict[str, Firings]:
        """Add rule and span features to `dense`[match, column], and return the sparse firings."""
        for columns, values in (
            *self._iter_rule_values(matches.rules),
            *self._iter_span_values(matches),
        ):
            dense[:, columns] += values
        firings: dict[str, list[Firings]] = {}
        for name, function in self._sparse_rule.items():
            firings.setdefault(name, []).append(function.fire_rules(matches.rules))
        for name, function in self._sparse_span.items():
            firings.setdefault(name, []).append(function.fire_matches(matches))
        return {
            name: Firings(*map(np.concatenate, zip(*parts, strict=True)))
            for name, parts in firings.items()
        }

    def _iter_rule_values(self, rules: RuleBatch) -> Iterator[tuple[list[int], NDArray]]:
        for name, function in self._rule.items():
            yield (
                self.get_columns(function.weights),
                _validate_values(name, function, function.score_rules(rules), len(rules)),
            )

    def _iter_span_values(self, matches: MatchBatch) -> Iterator[tuple[list[int], NDArray]]:
        for name, function in self._span.items():
            values = _validate_values(name, function, function.score_matches(matches), len(matches))
            yield self.get_columns(function.weights), values

    def _sum_scores(
        self, row_count: int, dense: Iterator[tuple[list[int], NDArray]], sparse: dict[str, Firings]
    ) -> NDArray:
        total = np.zeros(row_count)
        for columns, values in dense:
            for index, column in enumerate(columns):
                total += values[:, index] * self.vector[column]
        for name, firings in sparse.items():
            self._tables[name].add_scores(firings, total)
        return total


def _validate_values(name: str, function: Any, values: NDArray, row_count: int) -> NDArray:
    expected = (row_count, len(function.weights))
    if np.shape(values) != expected or not np.isfinite(values).all():
        raise NamtError(
            f"The feature '{name}' must return finite values in an array of shape {expected}: one "
            f"column per weight. It returned shape {np.shape(values)}."
        )
    return values
