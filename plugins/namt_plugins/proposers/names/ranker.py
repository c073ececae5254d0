"""Builds the one ranked candidate list of a name from all name translators."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import exp, log
from typing import TYPE_CHECKING, NamedTuple

from namt_core.text import Candidate, NameType
from namt_toolkit.names.candidates import (
    NAME_TABLE,
    MergedCandidate,
    get_name_lists,
    merge_candidates,
    normalize_counts,
)
from namt_toolkit.names.origins import (
    DocumentCues,
    MentionContext,
    OriginAnalysis,
    OriginClassifier,
    RuleTranslator,
)
from namt_toolkit.names.ranking import (
    EVIDENCE_ORDER,
    LIST_RANKING_WEIGHT,
    Evidence,
    EvidenceSource,
    Origin,
    RankedCandidate,
    RankedMention,
)

if TYPE_CHECKING:
    from namt_core.model import Model

_MIN_QUERY_LIMIT = 8
_MIN_GENERATED_SCALE = 0.03
_LIST_DISPLACEMENT = 0.7
"""How much of a generated candidate's probability a certain list entry takes away."""
_MIN_SETTLED_PROBABILITY = 0.9
_MAX_WESTERN_PROBABILITY = 0.2
_COMPLETION_SHARE = 0.4
_MIN_RULE_PROBABILITY = 0.4
_MIN_RULE_ORIGIN_PROBABILITY = 0.75
_MIN_EVIDENCE_PROBABILITY = 0.15
"""An entry with a lower probability in its own list is only a guess."""

CandidatesByTranslator = Mapping[str, Sequence[Candidate]]


class Ranking(NamedTuple):
    """A ranked mention, with each candidate's probabilities by translator in the same order."""

    mention: RankedMention
    merged: list[MergedCandidate]


class CandidateRanker:
    """Queries the name translators of `model`, and ranks their candidates in context."""

    def __init__(self, model: Model) -> None:
        assert model.config.names is not None
        self._rare_below, self._table = model.config.names.rare_below, model.name_table
        self._translators = model.get_components("name_translator")
        self._lists = get_name_lists(model)
        self._classifier_name = next(
            (key for key, t in self._translators.items() if isinstance(t, OriginClassifier)), None
        )
        self._rule_origins: dict[str, Origin] = {
            key: t.rule_origin
            for key, t in self._translators.items()
            if isinstance(t, RuleTranslator)
        }
        self._sources: dict[str, tuple[Evidence, float]] = {
            NAME_TABLE: ("corpus", LIST_RANKING_WEIGHT)
        }
        for key, translator in self._translators.items():
            if isinstance(translator, EvidenceSource):
                self._sources[key] = translator.evidence, translator.ranking_weight
            else:
                self._sources[key] = (
                    ("list", LIST_RANKING_WEIGHT) if key in self._lists else ("guess", 1.0)
                )
        self._guessers = [
            key
            for key in self._translators
            if key not in (*self._lists, *self._rule_origins, self._classifier_name)
        ]
        self._query = lru_cache(maxsize=100_000)(
            lambda key, *arguments: self._translators[key].translate(*arguments)
        )

    def read_document(self, lines: Sequence[str]) -> DocumentCues:
        """Return the origin cues of the raw `lines`, or none without an `OriginClassifier`."""
        if self._classifier_name is None:
            return DocumentCues()
        return self._translators[self._classifier_name].read_document(lines)

    def rank(
        self,
        name: str,
        name_type: NameType,
        limit: int,
        context: MentionContext,
        include_guessers: bool = True,
    ) -> Ranking:
        """Return at most `limit` candidates for the normalized `name`, the most probable first."""
        query = name, name_type, max(limit, _MIN_QUERY_LIMIT)
        queried = self._query_lists_and_rules(*query)
        listed = merge_candidates({k: c for k, c in queried.items() if self._is_listed(k)})
        rule_probabilities = {
            origin: sum(exp(c.score) for c in queried[key])
            for key, origin in self._rule_origins.items()
            if key in queried
        }
        analysis = OriginAnalysis(rule_probabilities, [], {})
        if self._classifier_name:
            context = context._replace(
                listed=[(c.text, max(c.probabilities.values())) for c in listed],
                rule_probabilities=rule_probabilities,
            )
            classifier = self._translators[self._classifier_name]
            analysis = classifier.analyze_mention(name, name_type, context)
        if NAME_TABLE not in queried:
            # Guessing is slow, and of no use for a person whose spelling follows by rule.
            is_settled = (
                self._classifier_name
                and name_type == "PER"
                and _is_settled(analysis, rule_probabilities)
            )
            if not is_settled:
                queried |= {
                    key: self._query(key, *query)
                    for key in self._guessers
                    if include_guessers or self._sources[key][0] != "guess"
                }
            if self._classifier_name:
                queried = self._displace_generated(queried, analysis.candidates)
        merged = merge_candidates(queried)
        if name_type == "PER" and analysis.origins.get("western", 1.0) < _MAX_WESTERN_PROBABILITY:
            merged = self._drop_truncations(merged, len(name))
        listed_mass = min(1.0, sum(max(c.probabilities.values()) for c in listed))
        scores = [self._score_candidate(candidate, listed_mass) for candidate in merged]
        if name_type != "PER":
            scores = self._prefer_complete_names(merged, scores, name_type)
        total = max(1.0, sum(scores), LIST_RANKING_WEIGHT * min(1.0, 2 * listed_mass))
        order = sorted(range(len(merged)), key=lambda index: -scores[index])[:limit]
        ranked = [self._describe(merged[i], scores[i] / total, analysis) for i in order]
        origin: Origin = "unknown"
        if analysis.origins:
            origin = max(analysis.origins, key=analysis.origins.__getitem__)
        origin_probability = analysis.origins.get(origin, 0.0)
        if not self._classifier_name and origin_probability < _MIN_RULE_PROBABILITY:
            origin, origin_probability = "unknown", 0.0
        mention = RankedMention(origin, min(origin_probability, 1.0), ranked)
        return Ranking(mention, [merged[index] for index in order])

    def has_entry(self, name: str, name_type: NameType) -> bool:
        """Return whether a name list has the normalized `name`."""
        return any(self._query(key, name, name_type, _MIN_QUERY_LIMIT) for key in self._lists)

    def _is_listed(self, translator_name: str) -> bool:
        return translator_name == NAME_TABLE or translator_name in self._lists

    def _query_lists_and_rules(
        self, name: str, name_type: NameType, limit: int
    ) -> dict[str, Sequence[Candidate]]:
        """Return the candidates out of context. Nothing is generated for a frequent name."""
        counts = self._table.renderings(name)
        if not counts or sum(count for _, count in counts) < self._rare_below:
            keys = [*self._lists, *self._rule_origins]
            return {key: self._query(key, name, name_type, limit) for key in keys}
        # Word links often truncate a long name, so the lists add their translations.
        keys = [key for key in self._lists if self._sources[key][0] != "corpus"]
        return {NAME_TABLE: normalize_counts(counts)[:limit]} | {
            key: self._query(key, name, name_type, limit) for key in keys
        }

    def _displace_generated(
        self, queried: CandidatesByTranslator, romanized: Sequence[Candidate]
    ) -> dict[str, Sequence[Candidate]]:
        """Add the `romanized` candidates, and take their probability from the generated ones."""
        assert self._classifier_name is not None
        log_scale = log(max(1 - sum(exp(c.score) for c in romanized), _MIN_GENERATED_SCALE))
        return {
            key: candidates
            if self._is_listed(key)
            else [Candidate(text, score + log_scale) for text, score in candidates]
            for key, candidates in queried.items()
        } | {self._classifier_name: romanized}

    def _score_candidate(self, candidate: MergedCandidate, listed_mass: float) -> float:
        generated_scale = 1 - _LIST_DISPLACEMENT * listed_mass
        return sum(
            probability * self._sources[key][1] * (1 if self._is_listed(key) else generated_scale)
            for key, probability in candidate.probabilities.items()
        )

    def _drop_truncations(
        self, merged: list[MergedCandidate], length: int
    ) -> list[MergedCandidate]:
        """Drop a mined surname that stands for a whole name of `length` characters."""
        words = {word for c in merged if " " in c.text for word in c.text.split()}
        return [
            c
            for c in merged
            if length < 3
            or c.text not in words
            or all(self._sources[k][0] != "corpus" for k in c.probabilities)
        ]

    def _prefer_complete_names(
        self, merged: Sequence[MergedCandidate], scores: Sequence[float], name_type: NameType
    ) -> list[float]:
        """Move score from the best candidate to a longer one that contains it.

        Word links often truncate a mined organization, and lists omit a place's unit, as in City.
        """
        adjusted = list(scores)
        if not merged:
            return adjusted
        best = max(range(len(merged)), key=scores.__getitem__)
        is_mined = self._sources[merged[best].translator][0] == "corpus"
        for index, candidate in enumerate(merged):
            if index == best or f" {merged[best].text} " not in f" {candidate.text} ":
                continue
            strong = [k for k, p in candidate.probabilities.items() if p >= _MIN_RULE_PROBABILITY]
            if any(
                key in self._rule_origins
                if name_type == "LOC"
                else is_mined and key in self._lists and self._sources[key][0] == "list"
                for key in strong
            ):
                adjusted[index] += _COMPLETION_SHARE * scores[best]
                adjusted[best] -= _COMPLETION_SHARE * scores[best]
                break
        return adjusted

    def _describe(
        self, candidate: MergedCandidate, probability: float, analysis: OriginAnalysis
    ) -> RankedCandidate:
        evidence = [analysis.evidence.get(candidate.text, "guess")]
        for key, own_probability in candidate.probabilities.items():
            if key in self._rule_origins:
                origin_probability = analysis.origins.get(self._rule_origins[key], 0.0)
                if (
                    origin_probability >= _MIN_RULE_ORIGIN_PROBABILITY
                    and own_probability >= _MIN_RULE_PROBABILITY
                ):
                    evidence.append("rule")
            elif own_probability >= _MIN_EVIDENCE_PROBABILITY:
                evidence.append(self._sources[key][0])
        strongest = min(evidence, key=EVIDENCE_ORDER.index)
        return RankedCandidate(candidate.text, strongest, probability, candidate.translator)


def _is_settled(analysis: OriginAnalysis, rule_probabilities: Mapping[Origin, float]) -> bool:
    """Return whether romanizations account for nearly all the probability of a name."""
    by_rule = sum(
        min(p, analysis.origins.get(origin, 0.0)) for origin, p in rule_probabilities.items()
    )
    return by_rule + sum(exp(c.score) for c in analysis.candidates) >= _MIN_SETTLED_PROBABILITY
