"""Turns name candidates into proposals, which compete with rules in search."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from math import log
from pathlib import Path
from typing import TYPE_CHECKING

from namt_core.text import (
    NAME_TYPES,
    Document,
    Name,
    NameType,
    Proposal,
    Sentence,
    TokenKind,
    Word,
)
from namt_plugins.proposers.names.document import MentionRanker
from namt_plugins.proposers.names.overlap import OverlapResolver
from namt_plugins.proposers.names.ranker import CandidateRanker
from namt_plugins.proposers.names.tag_repair import has_separator, repair_names
from namt_toolkit.names.candidates import (
    NAME_TABLE,
    MergedCandidate,
    get_name_lists,
    make_name_word,
)
from namt_toolkit.names.origins import MentionContext
from namt_toolkit.names.ranking import RankedMention

if TYPE_CHECKING:
    from namt_core.model import Model

_MIN_CONFIDENCE = 0.01
_MIN_PROBABILITY = 1e-4
_MIN_RELATIVE_PROBABILITY = 0.1
_MAX_RETYPED_LENGTH = 3


class NameProposer:
    """Proposes the ranked candidates of tagged names. It is also the model's `NameRanker`."""

    def load(self, model_directory: Path, model: Model) -> None:
        """Load the name translators and the name table, and set the default feature weights."""
        assert model.config.names is not None
        self._settings = model.config.names
        self._model = model
        self._lists = get_name_lists(model)
        self._ranker = CandidateRanker(model)
        self._overlaps = OverlapResolver(model)
        self.weights = {f"name.{NAME_TABLE}": 0.7}
        for translator_name in model.get_components("name_translator"):
            self.weights[f"name.{translator_name}"] = 2.2 if translator_name in self._lists else 1.0
        self.weights |= {f"name.{name_type}": 0.0 for name_type in NAME_TYPES}
        self.weights |= {"name.support": 0.6, "name.confidence": 1.3, "name.tokens": -0.9}
        self.weights |= {"name.known_words": -0.5}
        # Stored weights that were tuned without the ranking features stay valid if those are 0.
        scale = float("name.support" not in model.weights.dense)
        self.weights |= {"name.rank": 1.3 * scale, "name.extra_words": -0.5 * scale}

    def propose(self, document: Document) -> None:
        """Correct the tagged names, and add proposals for each one of an enabled type."""
        for sentence in document.sentences:
            sentence.names = repair_names(sentence, self._is_known, self._is_person)
        self.propose_names(document, [sentence.names for sentence in document.sentences])

    def propose_names(self, document: Document, selected_names: Sequence[Container[Name]]) -> None:
        """As `propose`, for only the `selected_names` of each sentence. The others are context."""
        names_by_line: list[list[Name]] = [[] for _ in document.lines]
        for sentence in document.sentences:
            names_by_line[sentence.line_index] += sentence.names
        ranker = self.open_document(document.lines, names_by_line)
        for sentence, selected in zip(document.sentences, selected_names, strict=True):
            for name in sentence.names:
                if name.type in self._settings.types and name in selected:
                    line = sentence.line
                    if has_separator(line, name) and not self._is_known(line, name):
                        continue
                    proposals = list(self._generate_proposals(sentence, name, ranker))
                    _add_proposals(sentence, name, proposals)

    def open_document(
        self, lines: Sequence[str], names_by_line: Sequence[Sequence[Name]]
    ) -> MentionRanker:
        """Return the ranker for the raw source `lines` and their tagged names."""
        normalize = self._model.source_tokenizer.normalize
        return MentionRanker(self._ranker, normalize, lines, names_by_line)

    def rank_name(self, name: str, name_type: NameType, limit: int = 8) -> RankedMention:
        """Return at most `limit` candidates for the normalized `name`, out of context."""
        return self._ranker.rank(name, name_type, limit, MentionContext()).mention

    def _is_known(self, line: str, name: Name) -> bool:
        text = self._model.source_tokenizer.normalize(line[name.start : name.end])
        return self._model.name_table.get_count(text) > 0 or any(
            name.type in names.get_types(text) for names in self._lists.values()
        )

    def _is_person(self, line: str, name: Name) -> bool:
        text = self._model.source_tokenizer.normalize(line[name.start : name.end])
        if len(text) > _MAX_RETYPED_LENGTH:
            return False
        return any(c.evidence != "guess" for c in self.rank_name(text, "PER", 1).candidates)

    def _generate_proposals(
        self, sentence: Sentence, name: Name, ranker: MentionRanker
    ) -> Iterator[Proposal]:
        ranking = ranker.rank_in_context(sentence.line_index, name, self._settings.candidates)
        span = ranker.repair_span(sentence.line_index, name)
        start, end = sentence.find_token_span(*span)
        name_features = {
            f"name.{name.type}": 1.0,
            "name.confidence": log(max(name.confidence, _MIN_CONFIDENCE)),
            "name.tokens": float(end - start),
        }
        # Rules translate known whole words well, so a generated candidate is less useful there.
        known = [t.word for t in sentence.tokens[start:end] if self._model.engine.has_word(t.word)]
        known_fraction = sum(len(word) for word in known if len(word) > 1) / (span[1] - span[0])
        best_text = ranking.merged[0].text if ranking.merged else ""
        proposing_translators: set[str] = set()
        is_frequent = any(NAME_TABLE in candidate.probabilities for candidate in ranking.merged)
        probabilities = [max(c.probability, _MIN_PROBABILITY) for c in ranking.mention.candidates]
        for candidate, probability in zip(ranking.merged, probabilities, strict=True):
            is_translators_best = candidate.translator not in proposing_translators
            proposing_translators.update(
                candidate.probabilities if is_frequent else [candidate.translator]
            )
            if NAME_TABLE in candidate.probabilities:
                # For a frequent name, the lists' agreement counts through `name.rank` alone.
                mined_probability = candidate.probabilities[NAME_TABLE]
                candidate = MergedCandidate(candidate.text, {NAME_TABLE: mined_probability})
            elif (
                not is_translators_best
                and probability < _MIN_RELATIVE_PROBABILITY * probabilities[0]
            ):
                # Language models cannot tell rare names apart, so the longest one would win.
                continue
            features = candidate.features | name_features
            features["name.rank"] = log(probability / probabilities[0])
            features["name.extra_words"] = candidate.text.count(" ") - best_text.count(" ")
            if candidate.translator != NAME_TABLE and candidate.translator not in self._lists:
                features["name.known_words"] = known_fraction
            for first, last, text in self._overlaps.resolve(sentence, start, end, candidate.text):
                words = (
                    tuple(map(self._make_known_word, text.split()))
                    if is_frequent
                    else (make_name_word(text, name.type),)
                )
                yield Proposal(first, last, words, features, name=name, origin=candidate.translator)

    def _make_known_word(self, text: str) -> Word:
        tokens = [] if text.isalnum() else self._model.target_tokenizer.tokenize(text)
        return Word(text, TokenKind.VERBATIM, tokens[0].word if tokens else None)


def _add_proposals(sentence: Sentence, name: Name, proposals: list[Proposal]) -> None:
    """Add the proposals of one name, respecting the forced proposals within its span."""
    start, end = sentence.find_token_span(name.start, name.end)
    forced = [p for p in sentence.proposals if p.forced and start <= p.start and p.end <= end]
    if not forced:
        sentence.proposals += proposals
    elif all(p.end - p.start < end - start for p in forced):
        # Forced copies, such as an initial, would exclude any proposal that is not also forced.
        copied = [word.text for proposal in forced for word in proposal.words]
        sentence.proposals[:0] = [
            replace(proposal, forced=True)
            for proposal in proposals
            if all(any(text in word.text for word in proposal.words) for text in copied)
        ]
