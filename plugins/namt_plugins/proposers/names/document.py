"""Ranks the candidates of mentions with the evidence of their document."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from namt_core.characters import strip_invisible
from namt_core.text import Name, NameType
from namt_plugins.proposers.names.ranker import CandidateRanker, Ranking
from namt_toolkit.names.matching import fold_name
from namt_toolkit.names.origins import MentionContext
from namt_toolkit.names.ranking import Evidence, RankedCandidate, RankedMention

_CONTEXT_LENGTH = 30
_MAX_CONTEXTS = 6
_GLOSS = re.compile(r"[》”]?\s*[(（]\s*([A-Z][A-Za-z\u00c0-\u024f .'’&-]{1,60}?)\s*[)）,，]")
_BRACKETS = (("《", "》"), ("“", "”"), ("(", ")"))
_MAX_NUMERAL_LENGTH = 3
_PART_SEPARATOR = "·"
_GLOSS_PROBABILITY = 0.9
_SHORT_FORM_PROBABILITY = 0.8


class MentionRanker:
    """The `DocumentRanker` of the raw `lines` with the tagged `names_by_line`."""

    def __init__(
        self,
        ranker: CandidateRanker,
        normalize: Callable[[str], str],
        lines: Sequence[str],
        names_by_line: Sequence[Sequence[Name]],
    ) -> None:
        self._ranker, self._raw_lines = ranker, lines
        self._lines = [normalize(line) for line in lines]
        self._cues = ranker.read_document(lines)
        self._rankings: dict[tuple[str, NameType, int, bool], Ranking] = {}
        self._mentions: dict[str, list[tuple[int, Name]]] = defaultdict(list)
        self._full_names: dict[str, dict[str, None]] = defaultdict(dict)
        for line_index, names in enumerate(names_by_line):
            for name in names:
                text = self.get_text(line_index, name)
                self._mentions[text].append((line_index, name))
                if name.type == "PER" and _PART_SEPARATOR in text:
                    self._full_names[text.rpartition(_PART_SEPARATOR)[2]][text] = None

    def get_text(self, line_index: int, name: Name) -> str:
        """Return the normalized text of `name`."""
        start, end = self.repair_span(line_index, name)
        return strip_invisible(self._lines[line_index][start:end])

    def repair_span(self, line_index: int, name: Name) -> tuple[int, int]:
        """Return the span without an unpaired bracket, and with all of a listed name's numeral."""
        line, (start, end) = self._lines[line_index], name[:2]
        for opening, closing in _BRACKETS if end - start > 1 else ():
            text = line[start:end]
            start += text.startswith(opening) and closing not in text
            end -= text.endswith(closing) and opening not in text
        for first in range(start - 1, max(start - _MAX_NUMERAL_LENGTH, 0) - 1, -1):
            if line[first : start + 1].isnumeric() and self._ranker.has_entry(
                line[first:end], name.type
            ):
                return first, end
        return (start, end) if start < end else name[:2]

    def rank_in_context(
        self, line_index: int, name: Name, limit: int, include_guessers: bool = True
    ) -> Ranking:
        """Return the translators' candidates, given the origin that the document suggests."""
        text = self.get_text(line_index, name)
        key = text, name.type, limit, include_guessers
        if key not in self._rankings:
            surroundings = [
                (
                    self._lines[index][max(start - _CONTEXT_LENGTH, 0) : start],
                    self._lines[index][end : end + _CONTEXT_LENGTH],
                )
                for index, (start, end, _, _) in self._list_mentions(line_index, name)
            ]
            context = MentionContext(surroundings, self._cues)
            self._rankings[key] = self._ranker.rank(
                text, name.type, limit, context, include_guessers
            )
        return self._rankings[key]

    def rank_mention(
        self,
        line_index: int,
        name: Name,
        limit: int = 8,
        glossary_target: str | None = None,
        *,
        include_guessers: bool = True,
    ) -> RankedMention:
        """Return at most `limit` candidates, with the glossary's and the document's first."""
        mention = self.rank_in_context(line_index, name, limit, include_guessers).mention
        candidates = mention.candidates
        for text, evidence, probability in self._iter_document_candidates(
            line_index, name, include_guessers
        ):
            candidates = _promote(
                candidates, RankedCandidate(text, evidence, probability, "document")
            )
        if glossary_target:
            entry = RankedCandidate(glossary_target, "glossary", 1.0, "glossary")
            candidates = _promote(candidates, entry)
        return mention._replace(candidates=candidates[:limit])

    def _list_mentions(self, line_index: int, name: Name) -> list[tuple[int, Name]]:
        tagged = self._mentions.get(self.get_text(line_index, name), ())
        return list(tagged[:_MAX_CONTEXTS]) or [(line_index, name)]

    def _iter_document_candidates(
        self, line_index: int, name: Name, include_guessers: bool
    ) -> Iterator[tuple[str, Evidence, float]]:
        """Yield the surname of the only matching full name, then a parenthesized spelling."""
        full_names = self._full_names.get(self.get_text(line_index, name), {})
        if name.type == "PER" and len(full_names) == 1:
            (full_name,) = full_names
            first_mention = self._mentions[full_name][0]
            ranked = self.rank_mention(*first_mention, 1, include_guessers=include_guessers)
            for best in ranked.candidates:
                words = best.text.split()
                if best.evidence != "guess" and len(words) == full_name.count(_PART_SEPARATOR) + 1:
                    yield words[-1], "document", _SHORT_FORM_PROBABILITY * best.probability
        for index, mention in self._list_mentions(line_index, name):
            gloss = _GLOSS.match(self._raw_lines[index], mention.end)
            # After a person's name, capitals alone are an employer or a party.
            if gloss and not (name.type == "PER" and gloss[1].isupper()):
                yield gloss[1], "document", _GLOSS_PROBABILITY
                return


def _promote(candidates: Sequence[RankedCandidate], new: RankedCandidate) -> list[RankedCandidate]:
    """Add `new`, scaling the probabilities of `candidates` to the remainder."""
    scaled = [c._replace(probability=c.probability * (1 - new.probability)) for c in candidates]
    others = [
        c for c in scaled if (fold_name(c.text) or c.text) != (fold_name(new.text) or new.text)
    ]
    shared = sum(c.probability for c in scaled) - sum(c.probability for c in others)
    ranked = [new._replace(probability=new.probability + shared), *others]
    return sorted(ranked, key=lambda candidate: -candidate.probability)
