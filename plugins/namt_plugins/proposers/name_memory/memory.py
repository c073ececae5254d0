"""The `name_memory` proposer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from namt_core.text import Document, Proposal, Sentence, Word
from namt_plugins.proposers.name_memory import MemorySettings
from namt_plugins.proposers.name_memory.accepted_names import select_accepted_names
from namt_plugins.proposers.name_memory.candidate_propagation import ORIGIN, propagate_candidates
from namt_plugins.proposers.name_memory.input_memory import InputMemory
from namt_plugins.proposers.name_memory.mentions import (
    Mention,
    ShortForm,
    derive_short_translation,
    generate_short_forms,
    iter_tagged_mentions,
)
from namt_plugins.proposers.name_memory.parenthetical_names import apply_parenthetical_spellings
from namt_toolkit.names.candidates import NAME_TABLE, make_name_word
from namt_toolkit.names.matching import fold_name, locate_name

if TYPE_CHECKING:
    from namt_core.hypotheses import Hypotheses
    from namt_core.model import Model


class _FirstPassTranslation(NamedTuple):
    """The translation of a mention in the first decoding pass."""

    text: str
    proposal: Proposal
    """A proposal that reproduces the translation."""
    votes: float


class NameMemory:
    """Shares candidates among a name's mentions, then enforces a single translation."""

    def __init__(self, settings: MemorySettings) -> None:
        self._settings = settings
        self.weights = {"memory.untagged": -0.8, "memory.short_form": 1.0}

    def load(self, directory: Path, model: Model) -> None:
        """Keep `model`, for its name table, writer and name translators."""
        self._model = model

    def propose(self, document: Document) -> None:
        """Propagate each name's candidates to its untagged mentions and its short forms."""
        for sentence in document.sentences:
            apply_parenthetical_spellings(sentence)
        propagate_candidates(document, self._group_mentions(document), self._model.name_table)

    def revise(
        self, document: Document, best: Sequence[Hypotheses]
    ) -> Mapping[int, list[Proposal]]:
        """Force each name's majority translation. Return new proposals by index of sentence to
        redo.
        """
        groups = select_accepted_names(document, self._group_mentions(document), best)
        forms = [(key, form) for key in groups for form in self._find_short_forms(groups, key)]
        related = {key for key, _ in forms} | {form.key for _, form in forms}
        first_pass = {
            mention: self._extract_translation(
                mention, document.sentences[mention.index], best[mention.index]
            )
            for key, mentions in groups.items()
            if len(mentions) > 1 or key in related
            for mention in mentions
        }
        selected: dict[Mention, _FirstPassTranslation] = {}
        for mentions in groups.values():
            if winner := _select_majority([first_pass.get(mention) for mention in mentions]):
                selected |= dict.fromkeys(mentions, winner)
        selected |= dict(_translate_short_forms(document, groups, forms, selected))
        revised: dict[int, list[Proposal]] = {}
        stale = set()
        for mention, winner in selected.items():
            sentence, previous = document.sentences[mention.index], first_pass[mention]
            if any(
                p.forced and p.origin not in self._automatic_origins
                for p in mention.get_proposals(sentence)
            ):
                continue
            # A proposal may extend past its name, to absorb a word that it would double.
            ends = (
                p.end
                for p in mention.get_proposals(sentence)
                if _join_words(p.words) == winner.text
            )
            forced = replace(
                winner.proposal,
                start=mention.start,
                end=max(ends, default=mention.end),
                name=mention.name,
                forced=True,
            )
            others = revised.get(mention.index, sentence.proposals)
            revised[mention.index] = [forced, *(p for p in others if p.name != mention.name)]
            # A reranker could select a different translation from the n-best list.
            if not previous or previous.text != winner.text or self._model.config.rerankers:
                stale.add(mention.index)
        return {index: revised[index] for index in sorted(stale)}

    def create_input_reviser(self) -> InputMemory:
        """Return a reviser that keeps each name's first translation through one input."""

        def find_translation(
            mention: Mention, sentence: Sentence, hypotheses: Hypotheses
        ) -> Proposal | None:
            translation = self._extract_translation(mention, sentence, hypotheses)
            return translation.proposal if translation else None

        is_reranked = bool(self._model.config.rerankers)
        return InputMemory(
            self._group_mentions, find_translation, self._automatic_origins, is_reranked
        )

    @property
    def _automatic_origins(self) -> set[str]:
        """The origins of translations that neither the user nor the source text specified."""
        return {NAME_TABLE, ORIGIN, *self._model.get_components("name_translator")}

    def _group_mentions(self, document: Document) -> dict[str, list[Mention]]:
        groups: dict[str, list[Mention]] = defaultdict(list)
        for index, sentence in enumerate(document.sentences):
            for mention in iter_tagged_mentions(index, sentence):
                groups[mention.key].append(mention)
        return {key: group for key, group in groups.items() if self._should_track(document, group)}

    def _should_track(self, document: Document, mentions: list[Mention]) -> bool:
        most_confident = max(mentions, key=lambda mention: mention.name.confidence)
        proposals = most_confident.get_proposals(document.sentences[most_confident.index])
        is_frequent = any(proposal.origin == NAME_TABLE for proposal in proposals)
        return most_confident.name.confidence >= self._settings.min_confidence and (
            not is_frequent or most_confident.name.type in self._settings.frequent_types
        )

    @staticmethod
    def _find_short_forms(groups: Mapping[str, list[Mention]], key: str) -> list[ShortForm]:
        is_person = any(mention.name.type == "PER" for mention in groups[key])
        return (
            [form for form in generate_short_forms(key) if form.key in groups] if is_person else []
        )

    def _extract_translation(
        self, mention: Mention, sentence: Sentence, hypotheses: Hypotheses
    ) -> _FirstPassTranslation | None:
        """Return the translation of `mention`, or None if it was dropped or is discontiguous."""
        for index, _, _ in hypotheses.proposals.row(0).tolist() if hypotheses.proposals else ():
            if (used := sentence.proposals[index]).name == mention.name:
                votes = 1.0 if used.origin in self._automatic_origins else float("inf")
                return _FirstPassTranslation(_join_words(used.words), used, votes)
        links = hypotheses.links.row(0).tolist()
        targets = [target for source, target in links if mention.start <= source < mention.end]
        if not targets:
            return None
        first, end = min(targets), max(targets) + 1
        chunks = self._model.writer.write(hypotheses.words(0))
        nearby = "".join(chunks[max(first - 1, 0) : end + 1])
        for proposal in sorted(
            mention.get_proposals(sentence), key=lambda p: -len(_join_words(p.words))
        ):
            text = _join_words(proposal.words)
            if locate_name(text, nearby) and len(text.split()) >= end - first - 1:
                return _FirstPassTranslation(text, proposal, 1.0)
        if any(first <= t < end and not mention.start <= s < mention.end for s, t in links):
            return None
        words = tuple(hypotheses.words(0)[first:end])
        # Rules translate a name correctly only by chance, so any translator outvotes them.
        return _FirstPassTranslation(
            fold_name(_join_words(words)), Proposal(0, 0, words, origin=ORIGIN), 0.001
        )


def _join_words(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def _select_majority(
    translations: Sequence[_FirstPassTranslation | None],
) -> _FirstPassTranslation | None:
    """Return the earliest translation with the most votes."""
    votes: dict[str, float] = defaultdict(float)
    for first_pass in filter(None, translations):
        votes[first_pass.text] += first_pass.votes
    return max(
        filter(None, translations), key=lambda first_pass: votes[first_pass.text], default=None
    )


def _translate_short_forms(
    document: Document,
    groups: Mapping[str, list[Mention]],
    forms: Sequence[tuple[str, ShortForm]],
    selected: Mapping[Mention, _FirstPassTranslation],
) -> Iterator[tuple[Mention, _FirstPassTranslation]]:
    """Derive each short form's translation from the first full name that has that form."""
    done = set()
    for key, form in forms:
        full, mentions = selected.get(groups[key][0]), groups[form.key]
        if full is None or form.key in done:
            continue
        own_proposals = mentions[0].get_proposals(document.sentences[mentions[0].index])
        candidates = [_join_words(p.words) for p in own_proposals if p.origin != ORIGIN]
        if text := derive_short_translation(full.text, form, candidates):
            done.add(form.key)
            proposal = Proposal(0, 0, (make_name_word(text, "PER"),), origin=ORIGIN)
            yield from (
                (mention, _FirstPassTranslation(text, proposal, 1.0)) for mention in mentions
            )
