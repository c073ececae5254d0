"""The `name_spans` proposer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from namt_core.model import Loadable
from namt_core.text import Document, Name, Proposal, Sentence
from namt_plugins.proposers.name_spans import SpanSettings
from namt_plugins.proposers.name_spans.abbreviations import AbbreviationIndex
from namt_plugins.proposers.name_spans.listed_spans import find_listed_spans
from namt_toolkit.names.candidates import get_name_lists, make_name_word
from namt_toolkit.names.list_index import ListIndex

if TYPE_CHECKING:
    from namt_core.model import Model
    from namt_core.training_data import TrainingData

_LISTED_CONFIDENCE, _UNLISTED_CONFIDENCE = 0.7, 0.45
_MIN_UNLISTED_LENGTHS = {"PER": 4, "ORG": 7, "LOC": 9}
_ABBREVIATION_CONFIDENCE = 0.7
_MIN_FULL_NAME_CONFIDENCE = 0.45


class SpanProposer:
    """Adds proposals for listed spans, a second tagger's names and abbreviations."""

    def __init__(self, settings: SpanSettings) -> None:
        self._tagger = settings.tagger.create() if settings.tagger else None
        self._trains_tagger = bool(settings.tagger and settings.tagger.trains_on is not None)
        self.weights = {
            "span.alternative": 0.0,
            "span.listed": 0.5,
            "span.unconfirmed": 0.0,
            "span.abbreviation": 1.0,
        }

    def train(self, data: TrainingData, directory: Path) -> None:
        """Train the second tagger, if there is one and it needs training."""
        if self._tagger and self._trains_tagger:
            self._tagger.train(data, directory)

    def load(self, directory: Path, model: Model) -> None:
        """Load the second tagger and the name lists."""
        self._model = model
        self._index = ListIndex(get_name_lists(model).values())
        if isinstance(self._tagger, Loadable):
            self._tagger.load(directory, model)

    def propose(self, document: Document) -> None:
        """Add the proposals. A span that overlaps no tagged name also joins `Sentence.names`."""
        texts = list(map(self._model.source_tokenizer.normalize, document.lines))
        alternatives = [
            self._find_alternatives(sentence, texts[sentence.line_index])
            for sentence in document.sentences
        ]
        if any(alternatives):
            self._propose_alternatives(document, alternatives)
        _propose_abbreviations(document, texts)

    def _propose_alternatives(
        self, document: Document, alternatives: Sequence[Mapping[Name, Mapping[str, float]]]
    ) -> None:
        # The tagged names stay, since they are evidence of the alternatives' origins.
        copies = [
            replace(sentence, names=sorted([*sentence.names, *spans]), proposals=[])
            for sentence, spans in zip(document.sentences, alternatives, strict=True)
        ]
        self._model.name_proposer.propose_names(replace(document, sentences=copies), alternatives)
        for sentence, copy, spans in zip(document.sentences, copies, alternatives, strict=True):
            proposals = [_add_features(p, spans[p.name]) for p in copy.proposals if p.name]
            _add_proposals(sentence, proposals)

    def _find_alternatives(self, sentence: Sentence, text: str) -> dict[Name, dict[str, float]]:
        """Return the features of each new span, and mark the names that nothing confirms."""
        listed = {name[:2]: name for name in find_listed_spans(sentence, text, self._index)}
        found = dict(listed)
        if self._tagger:
            offset, end = sentence.tokens[0].start, sentence.tokens[-1].end
            for name in self._tagger.tag([sentence.line[offset:end]], "source")[0]:
                span = offset + name.start, offset + name.end
                found.setdefault(span, Name(*span, name.type))
            sentence.proposals = [
                _add_features(p, {"span.unconfirmed": 1.0})
                if p.name and not p.forced and p.name[:2] not in found
                else p
                for p in sentence.proposals
            ]
        starts, ends = ({token[side] for token in sentence.tokens} for side in (1, 2))
        alternatives = {}
        for name in found.values():
            source = text[name.start : name.end]
            is_listed = any(names.translate(source, name.type, 1) for names in self._index.lists)
            is_aligned = name.start in starts and name.end in ends
            if is_aligned and self._is_worth_proposing(sentence, name, source, is_listed):
                confidence = _LISTED_CONFIDENCE if is_listed else _UNLISTED_CONFIDENCE
                features = {"span.alternative": 1.0, "span.listed": float(is_listed)}
                alternatives[name._replace(confidence=confidence)] = features
        return alternatives

    def _is_worth_proposing(
        self, sentence: Sentence, name: Name, source: str, is_listed: bool
    ) -> bool:
        """Exclude the kinds of span that are mostly false, or that rules translate as well."""
        assert self._model.config.names is not None
        overlapping = [n for n in sentence.names if n.start < name.end and name.start < n.end]
        if any(n.start <= name.start and name.end <= n.end for n in overlapping):
            return False
        if self._model.name_table.get_count(source) >= max(self._model.config.names.rare_below, 1):
            return False
        if is_listed:
            return len(source) > 2 or name.type == "ORG"
        return bool(overlapping) and len(source) >= _MIN_UNLISTED_LENGTHS[name.type]


def _add_features(proposal: Proposal, features: Mapping[str, float]) -> Proposal:
    return replace(proposal, features={**proposal.features, **features})


def _add_proposals(sentence: Sentence, proposals: Sequence[Proposal]) -> None:
    """Add the `proposals` that overlap no forced span, and their names where those fit."""
    forced = {i for p in sentence.proposals if p.forced for i in range(p.start, p.end)}
    for proposal in sorted(proposals, key=lambda p: p.start - p.end):
        if (name := proposal.name) and forced.isdisjoint(range(proposal.start, proposal.end)):
            sentence.proposals.append(proposal)
            if not any(n.start < name.end and name.start < n.end for n in sentence.names):
                sentence.names.append(name)
    sentence.names.sort()


def _propose_abbreviations(document: Document, texts: Sequence[str]) -> None:
    """Give each abbreviation the proposals of the first mention of its full name."""
    mentions: dict[str, tuple[Sentence, Name]] = {}
    full_names = []
    for sentence in document.sentences:
        for name in sentence.names:
            if name.type != "PER" and name.confidence >= _MIN_FULL_NAME_CONFIDENCE:
                text = texts[sentence.line_index][name.start : name.end]
                mentions.setdefault(text, (sentence, name))
                full_names.append((text, name.type))
    index = AbbreviationIndex(full_names)
    for sentence in document.sentences:
        proposals = []
        for start, end, full in _find_abbreviations(sentence, texts[sentence.line_index], index):
            full_sentence, full_name = mentions[full]
            span = sentence.tokens[start].start, sentence.tokens[end - 1].end
            name = next(
                (name for name in sentence.names if name[:2] == span),
                Name(*span, full_name.type, _ABBREVIATION_CONFIDENCE),
            )
            for proposal in full_sentence.proposals:
                if proposal.name == full_name:
                    word = make_name_word(" ".join(w.text for w in proposal.words), name.type)
                    features = {"name.tokens": float(end - start), "span.abbreviation": 1.0}
                    moved = replace(
                        proposal, start=start, end=end, words=(word,), forced=False, name=name
                    )
                    proposals.append(_add_features(moved, features))
        _add_proposals(sentence, proposals)


def _find_abbreviations(
    sentence: Sentence, text: str, index: AbbreviationIndex
) -> Iterator[tuple[int, int, str]]:
    """Yield (first token, end token, full name)."""
    tokens = sentence.tokens
    for start, token in enumerate(tokens):
        if full := index.expand_country(token.word, text[token.end : token.end + 3]):
            yield start, start + 1, full
    # Untagged words, such as 国会 in 中国红十字会, are subsequences by chance.
    for name in sentence.names:
        if name.type != "PER" and (full := index.expand_organization(text[name.start : name.end])):
            yield *sentence.find_token_span(name.start, name.end), full
