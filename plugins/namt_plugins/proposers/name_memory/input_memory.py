"""Keeps each name's first translation through an input whose lines are translated one by one."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from namt_core.text import Document, Name, NameType, Proposal, Sentence
from namt_plugins.proposers.name_memory.candidate_propagation import ORIGIN
from namt_plugins.proposers.name_memory.mentions import (
    Mention,
    derive_short_translation,
    generate_short_forms,
    iter_tagged_mentions,
    make_span_key,
)
from namt_toolkit.names.candidates import make_name_word

if TYPE_CHECKING:
    from namt_core.hypotheses import Hypotheses

MAX_NAMES = 50_000
"""Beyond this count, the least recently mentioned name is evicted."""
_MAX_NAME_TOKENS = 12
_MIN_UNTAGGED_LENGTH = 3
"""The lines may be unrelated, and a shorter name of a single token is too often a common word."""
_UNTAGGED_CONFIDENCE = 0.5


class _Entry(NamedTuple):
    proposal: Proposal
    type: NameType
    matches_untagged: bool


@dataclass
class InputMemory:
    """A stateful `Reviser` for one input. It must see the documents in input order."""

    group_mentions: Callable[[Document], Mapping[str, list[Mention]]]
    """Returns the mentions of each name that is to be tracked, by key."""
    find_translation: Callable[[Mention, Sentence, Hypotheses], Proposal | None]
    """Returns a proposal that reproduces the mention's translation in the best hypothesis."""
    automatic_origins: set[str]
    """The origins of proposals that may be overridden."""
    is_reranked: bool
    _entries: OrderedDict[str, _Entry] = field(default_factory=OrderedDict)
    _initials: set[str] = field(default_factory=set)
    """The first character of every key that was stored."""

    def revise(
        self, document: Document, best: Sequence[Hypotheses]
    ) -> Mapping[int, list[Proposal]]:
        """Force the stored translation of each known name, and store those of new names."""
        tracked_keys, revised = self.group_mentions(document), {}
        for index, sentence in enumerate(document.sentences):
            mentions = list(self._iter_mentions(index, sentence))
            forced, is_stale = [], False
            for mention in mentions:
                current = self.find_translation(mention, sentence, best[index])
                is_specified = self._is_specified(mention, sentence)
                is_new = mention.key in tracked_keys and mention.key not in self._entries
                if current and (is_new or (is_specified and current.forced)):
                    self._store_name(mention, current, is_specified)
                if is_specified or not (entry := self._entries.get(mention.key)):
                    continue
                self._entries.move_to_end(mention.key)
                start, end, name = mention.start, mention.end, mention.name
                forced.append(replace(entry.proposal, start=start, end=end, name=name, forced=True))
                # A reranker could select a different translation from the n-best list.
                is_stale |= self.is_reranked or _get_text(current) != _get_text(entry.proposal)
            if is_stale:
                sentence.names = names = sorted(mention.name for mention in mentions)
                kept_names = {None, *names} - {proposal.name for proposal in forced}
                revised[index] = forced + [p for p in sentence.proposals if p.name in kept_names]
        while len(self._entries) > MAX_NAMES:
            self._entries.popitem(last=False)
        return revised

    def _is_specified(self, mention: Mention, sentence: Sentence) -> bool:
        """Return whether a glossary, markup or the source text forces a part of the mention."""
        return any(
            p.forced and p.start < mention.end and mention.start < p.end
            for p in sentence.proposals
            if p.origin not in self.automatic_origins
        )

    def _iter_mentions(self, index: int, sentence: Sentence) -> Iterator[Mention]:
        """Yield the tagged mentions, and known names that the tagger missed or truncated."""
        tagged = {mention.start: mention for mention in iter_tagged_mentions(index, sentence)}
        interior = {i for mention in tagged.values() for i in range(mention.start + 1, mention.end)}
        start = 0
        while start < len(sentence.tokens):
            mention = tagged.get(start)
            may_match = sentence.tokens[start].word[0] in self._initials
            last_end = min(start + _MAX_NAME_TOKENS, len(sentence.tokens)) if may_match else 0
            for end in range(last_end, mention.end if mention else start, -1):
                entry = self._entries.get(key := make_span_key(sentence, start, end))
                is_distinctive = len(key) >= _MIN_UNTAGGED_LENGTH or (mention and end - start > 1)
                if entry and entry.matches_untagged and is_distinctive and end not in interior:
                    span = sentence.tokens[start].start, sentence.tokens[end - 1].end
                    name = Name(*span, entry.type, _UNTAGGED_CONFIDENCE)
                    if not self._is_specified(
                        found := Mention(index, name, start, end, key), sentence
                    ):
                        mention = found
                        break
            if mention:
                yield mention
            start = mention.end if mention else start + 1

    def _store_name(self, mention: Mention, proposal: Proposal, is_specified: bool) -> None:
        """Store a name and its short forms. A short form that came first is kept in the name."""
        forms = generate_short_forms(mention.key) if mention.name.type == "PER" else []
        self._initials.update(mention.key[:1], (form.key[0] for form in forms))
        for form in forms:
            text, entry = _get_text(proposal), self._entries.get(form.key)
            known_text = _get_text(entry.proposal if entry else None)
            if not (part := derive_short_translation(text, form, [known_text])):
                continue
            # Unrelated people share a one-character surname, so it follows the latest of them.
            if entry is None or is_specified or len(form.key) == 1:
                self._entries[form.key] = _Entry(
                    _make_proposal(part), "PER", not form.is_given_name
                )
            elif entry.type == "PER" and not form.is_given_name and part != known_text:
                proposal = _make_proposal(text.replace(part, known_text, 1))
        origin = proposal.origin if proposal.origin in self.automatic_origins else ORIGIN
        self._entries[mention.key] = _Entry(
            replace(proposal, origin=origin), mention.name.type, True
        )


def _make_proposal(text: str) -> Proposal:
    return Proposal(0, 0, (make_name_word(text, "PER"),), origin=ORIGIN)


def _get_text(proposal: Proposal | None) -> str:
    return " ".join(word.text for word in proposal.words) if proposal else ""
