"""The `org_chunks` name translator."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from math import exp, log, prod
from pathlib import Path
from typing import TYPE_CHECKING

from namt_core.text import Candidate, NameType
from namt_plugins.name_translators.org_chunks.chunking import Chunk, Chunker, Role
from namt_plugins.name_translators.org_chunks.lexicon import (
    ChunkLexicon,
    Forms,
    train_lexicon,
)
from namt_plugins.name_translators.org_chunks.ordering import Realization, reorder_chunks
from namt_toolkit.names.candidates import get_name_lists, query_name_translators

if TYPE_CHECKING:
    from namt_core.model import Model
    from namt_core.training_data import TrainingData
    from namt_plugins.name_translators.org_chunks import ChunkSettings

_MAX_NAME_LENGTH = 40
_MIN_PROBABILITY = 0.03
_UNSEEN_BIGRAM_WEIGHT = 0.5
_NO_SUFFIX_WEIGHT = 0.4
_COMPOSED_WEIGHT = 0.5
"""Weight of a word-by-word analysis of a name that is listed except for its region."""
_SUFFIX_ONLY_CONFIDENCE = 0.6
_MAX_HOST_LENGTH = 6
_COMPANY_SUFFIXES = ("公司", "银行", "集团")
_BRACKETS = str.maketrans("", "", "()《》“”")


class ChunkTranslator:
    """Translates organization and location names chunk by chunk."""

    def __init__(self, settings: ChunkSettings) -> None:
        self._settings = settings

    def train(self, data: TrainingData, directory: Path) -> None:
        """Learn patterns, word forms, glosses and bigrams from name pairs and the corpus."""
        train_lexicon(self._settings.lists, data, directory)

    def load(self, directory: Path, model: Model) -> None:
        """Load the chunk lexicon."""
        self._model = model
        self._lexicon = ChunkLexicon(directory)

    def translate(self, name: str, name_type: NameType, limit: int) -> list[Candidate]:
        """Return at most `limit` candidates by descending log-probability; none for a person."""
        name = name.translate(_BRACKETS).strip()
        if name_type == "PER" or not 1 < len(name) <= _MAX_NAME_LENGTH:
            return []
        probabilities: dict[str, float] = {}
        for confidence, realizations in self._iter_analyses(name, name_type):
            for text, probability in self._rescore_realizations(realizations).items():
                probabilities[text] = max(probabilities.get(text, 0.0), confidence * probability)
        ranked = sorted(probabilities.items(), key=lambda item: -item[1])[:limit]
        return [
            Candidate(text, log(probability))
            for text, probability in ranked
            if probability >= _MIN_PROBABILITY
        ]

    @cached_property
    def _chunker(self) -> Chunker:
        translators = self._model.get_components("name_translator")
        return Chunker(self._lexicon, {k: t for k, t in translators.items() if t is not self})

    def _iter_analyses(
        self, name: str, name_type: NameType
    ) -> Iterator[tuple[float, list[Realization]]]:
        """Yield (chunk confidence, realizations) for each analysis of the name's suffix."""
        locations = [self._lexicon.abbreviations.get(character, "") for character in name]
        if name_type == "LOC" and all(locations):
            # Two such characters are often a town name instead.
            yield 0.9 if len(name) > 2 else 0.2, [("-".join(locations), 1.0)]
        if name_type == "LOC" and (address := self._analyze_address(name)):
            yield address
            return
        if mission := self._analyze_mission(name):
            yield mission
            return
        suffixes = self._lexicon.suffixes
        whole = self._chunker.segment_body(name, has_brand=True) or []
        # A region followed by a listed name that includes its suffix, as in 美国 + 国务院.
        shape = [(chunk.role, chunk.level) for chunk in whole]
        is_pair = shape == [(Role.REGION, ""), (Role.NAME, "")]
        if is_pair and whole[1].listed and whole[1].source not in suffixes:
            listed = query_name_translators(get_name_lists(self._model), whole[1].source, "ORG", 2)
            for candidate in listed:
                body = whole[1]._replace(forms=Forms((candidate.text,), (candidate.text,)))
                confidence = _compute_confidence(whole) * candidate.support / listed[0].support
                yield confidence, list(reorder_chunks([whole[0], body], [("", 1.0)]))
            discount = _COMPOSED_WEIGHT
        else:
            discount = 1.0
        split = next((offset for offset in range(len(name)) if name[offset:] in suffixes), None)
        if (
            split is not None
            and (chunks := self._segment_body(name[:split], name[split:])) is not None
        ):
            patterns = self._lexicon.get_patterns([chunk.source for chunk in chunks], name[split:])
            yield discount * _compute_confidence(chunks), list(reorder_chunks(chunks, patterns))
        if split is None and len(whole) > 1:
            realizations = list(reorder_chunks(whole, [("", 1.0)]))
            yield _compute_confidence(whole) * _NO_SUFFIX_WEIGHT, realizations

    def _analyze_mission(self, name: str) -> tuple[float, list[Realization]] | None:
        """Analyze the pattern X驻Y, as in 中国驻法国大使馆, the Chinese Embassy in France."""
        sender, _, rest = name.partition("驻")
        if "驻" in rest:
            return None
        for split in range(min(len(rest) - 1, _MAX_HOST_LENGTH), 0, -1):
            if host := self._translate_host(rest[:split]):
                for text, score in self.translate(sender + rest[split:], "ORG", 1):
                    return exp(score / 2), [(f"{text} in {host}", 1.0)]
        return None

    def _translate_host(self, location: str) -> str | None:
        if location in self._lexicon.regions:
            return self._lexicon.regions[location].nouns[0]
        lists = {
            k: t for k, t in get_name_lists(self._model).items() if "LOC" in t.get_types(location)
        }
        listed = [candidate.text for candidate in query_name_translators(lists, location, "LOC", 1)]
        return listed[0] if listed else self._lexicon.abbreviations.get(location)

    def _segment_body(self, body: str, suffix: str) -> list[Chunk] | None:
        """Segment `body`. A parent organization is one chunk, translated as a separate name."""
        kind = self._lexicon.suffixes[suffix].kind
        for end in range(len(body), 3, -1):
            tails = (self._lexicon.suffixes.get(body[end - n : end]) for n in range(2, 5))
            kinds = {tail.kind for tail in tails if tail}
            is_company = body[:end].endswith(_COMPANY_SUFFIXES) and kind != "company"
            if "parent" in kinds or is_company:
                parent, rest = (
                    self._translate_parent(body[:end]),
                    self._chunker.segment_body(body[end:], False, suffix),
                )
                if parent and rest is not None:
                    return [parent, *(_convert_to_branch(chunk) for chunk in rest)]
                break
        return self._chunker.segment_body(body, kind in ("company", "place"), suffix)

    def _translate_parent(self, name: str) -> Chunk | None:
        listed = query_name_translators(get_name_lists(self._model), name, "ORG", 1)
        candidates = [Candidate(r.text, 0.0) for r in listed] or self.translate(name, "ORG", 1)
        for text, score in candidates:
            return Chunk(Role.NAME, name, Forms((text,), (text,)), 0.9 * exp(score / 2))
        return None

    def _analyze_address(self, name: str) -> tuple[float, list[Realization]] | None:
        """Analyze nested regions, which English orders from the smallest."""
        chunks = self._chunker.segment_body(name, has_brand=True) or []
        if len(chunks) < 2 or any(chunk.role != Role.REGION for chunk in chunks):
            return None
        names = []
        for chunk in reversed(chunks):
            assert chunk.forms is not None
            unit = self._lexicon.suffixes[chunk.level].patterns[0] if chunk.level else ""
            names.append(f"{chunk.forms.nouns[0]} {unit}".strip())
        return _compute_confidence(chunks), [(", ".join(names), 1.0)]

    def _rescore_realizations(self, realizations: list[Realization]) -> dict[str, float]:
        """Return normalized probabilities that favor the word bigrams of mined names."""
        weights: dict[str, float] = {}
        for text, weight in realizations:
            weights.setdefault(
                text, weight * _UNSEEN_BIGRAM_WEIGHT ** self._lexicon.count_unseen_bigrams(text)
            )
        total = sum(weights.values())
        return {text: weight / total for text, weight in weights.items()}


def _convert_to_branch(chunk: Chunk) -> Chunk:
    """Convert a region to a name chunk: after a parent organization it identifies a branch."""
    return chunk._replace(role=Role.NAME) if chunk.role == Role.REGION else chunk


def _compute_confidence(chunks: list[Chunk]) -> float:
    return prod(chunk.confidence for chunk in chunks) if chunks else _SUFFIX_ONLY_CONFIDENCE
