"""Segments the body of a name (everything before its suffix) into translated chunks."""

import re
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from math import exp
from typing import NamedTuple

from namt_core.contracts import NameList, NameTranslator
from namt_core.text import NameType
from namt_plugins.name_translators.org_chunks.lexicon import PROPER, ChunkLexicon, Forms
from namt_toolkit.names.candidates import query_name_translators
from namt_toolkit.names.ordinary_words import find_ordinary_words

LEVELS = {"省": "Provincial", "市": "Municipal", "县": "County", "区": "District", "镇": "Town"}
LEVELS |= dict.fromkeys(["自治区", "特别行政区", "特区", "自治州", "盟", "乡", "村"], "")
_CONJUNCTIONS = "和与及暨、"
_FIELD_SUFFIXES = "界学业"
"""Form the name of a field from a word, whose translation serves for both: 新闻界, 营养学."""
_LATIN = re.compile(r"[ -~]+")
_MAX_CHUNK_LENGTH = 8


class Role(Enum):
    """The function of a chunk within a name."""

    REGION = auto()
    NAME = auto()
    """The distinguishing part, or a parent organization."""
    WORD = auto()
    AND = auto()


class Chunk(NamedTuple):
    """A segment of a name, with its translations."""

    role: Role
    source: str
    forms: Forms | None
    """None until the name translators have been queried."""
    confidence: float
    level: str = ""
    """The administrative suffix of a region, such as 省 or 市."""
    listed: bool = False
    """Whether the translation came from a name list."""


class Chunker:
    """Segments names with the lexicon, and translates unknown chunks with `translators`."""

    def __init__(self, lexicon: ChunkLexicon, translators: Mapping[str, NameTranslator]) -> None:
        self._lexicon = lexicon
        self._translators = translators
        self._lists = {key: t for key, t in translators.items() if isinstance(t, NameList)}

    def segment_body(self, body: str, has_brand: bool, suffix: str = "") -> list[Chunk] | None:
        """Return the most probable segmentation, or None if there is none or a chunk has no
        translation.

        `has_brand` makes a leading segment less likely to be read as a common word. `suffix` is
        the rest of the name.
        """
        best: dict[int, tuple[float, list[Chunk]]] = {0: (1.0, [])}
        for start in range(len(body)):
            if start not in best:
                continue
            score, chunks = best[start]
            for chunk in self._iter_chunks_at(body, start, chunks, has_brand):
                end = start + len(chunk.source) + len(chunk.level)
                if score * chunk.confidence > best.get(end, (0.0,))[0]:
                    best[end] = score * chunk.confidence, [*chunks, chunk]
        if len(body) not in best:
            return None
        translated: list[Chunk] = []
        start = 0
        for chunk in best[len(body)][1]:
            is_brand = has_brand and all(previous.role == Role.REGION for previous in translated)
            may_guess = not chunk.forms and self._may_guess(body + suffix, start, chunk, is_brand)
            if (translation := self._translate_chunk(chunk, may_guess)) is None:
                return None
            translated.append(translation)
            start += len(chunk.source) + len(chunk.level)
        return translated

    def _may_guess(self, name: str, start: int, chunk: Chunk, is_brand: bool) -> bool:
        """Return whether the `chunk` at `start` in `name` may be spelled by its sound.

        It must not split or contain an ordinary word. One such word may be a whole brand or
        region, as in 幸福村, or precede a place's suffix, as in 和平路.
        """
        end = start + len(chunk.source)
        for first, last in find_ordinary_words(name, min_frequency=0):
            if first < start < last or start < first < end < last:
                return False
        words = [(a, b) for a, b in find_ordinary_words(name) if a < end and start < b]
        if not words:
            return True
        first, last = words[0]
        suffix = self._lexicon.suffixes.get(name[last:end])
        if first == start and suffix and suffix.kind == "place":
            return True
        return first == start and last >= end and (is_brand or chunk.role == Role.REGION)

    def _iter_chunks_at(
        self, body: str, start: int, previous_chunks: list[Chunk], has_brand: bool
    ) -> Iterator[Chunk]:
        leading = all(chunk.role == Role.REGION for chunk in previous_chunks)
        after_word = bool(previous_chunks) and previous_chunks[-1].role == Role.WORD
        if body[start] in _CONJUNCTIONS and after_word and start + 1 < len(body):
            yield Chunk(Role.AND, body[start], Forms((), ("and",)), 1.0)
        if latin := _LATIN.match(body, start):
            text = latin[0].strip()
            yield Chunk(Role.NAME, latin[0], Forms((text,), (text,)), 0.95)
            return
        for end in range(start + 1, min(start + _MAX_CHUNK_LENGTH, len(body)) + 1):
            text, following = body[start:end], body[end:]
            if text[-1].isascii():
                return
            if leading:
                yield from self._iter_region_chunks(text, following)
            # One character is a word only before the suffix, as in 法学院.
            if text in self._lexicon.words and (len(text) > 1 or not following):
                yield Chunk(Role.WORD, text, self._lexicon.words[text], 0.9 if text[1:] else 0.6)
            elif len(text) > 1:
                yield from self._iter_other_chunks(text, leading, has_brand)

    def _iter_region_chunks(self, text: str, following: str) -> Iterator[Chunk]:
        suffixes = (text[offset:] for offset in range(len(text) - 1))
        if (
            len(text) < 2
            or (text[2:] and text[-1] in LEVELS)
            or any(map(self._is_suffix, suffixes))
        ):
            return
        forms = self._lexicon.regions.get(text)
        known = forms or any("LOC" in names.get_types(text) for names in self._lists.values())
        if known and text not in self._lexicon.words:
            yield Chunk(Role.REGION, text, forms, 0.92)
        for level in filter(following.startswith, LEVELS if known or len(text) <= 3 else ()):
            yield Chunk(Role.REGION, text, forms, 0.95 if known else 0.5, level)

    def _is_suffix(self, text: str) -> bool:
        return text in self._lexicon.suffixes

    def _iter_other_chunks(self, text: str, leading: bool, has_brand: bool) -> Iterator[Chunk]:
        glosses = self._lexicon.glosses.get(text)
        if (
            not glosses
            and text[2:]
            and text[-1] in _FIELD_SUFFIXES
            and (forms := self._lexicon.words.get(text[:-1]))
        ):
            yield Chunk(Role.WORD, text, forms, 0.55)
        if any(names.translate(text, "ORG", 1) for names in self._lists.values()):
            yield Chunk(Role.NAME, text, None, 0.7 if leading else 0.3)
        elif not glosses:
            yield Chunk(Role.NAME, text, None, (0.5 if leading else 0.25) * 0.7 ** (len(text) - 2))
        for gloss, kind in glosses:
            forms = Forms((gloss,), (gloss,))
            if kind == PROPER:
                yield Chunk(Role.NAME, text, forms, 0.65 if leading else 0.35)
            else:
                yield Chunk(Role.WORD, text, forms, 0.3 if leading and has_brand else 0.55)

    def _translate_chunk(self, chunk: Chunk, may_guess: bool) -> Chunk | None:
        if chunk.forms:
            return chunk
        name_type: NameType = "LOC" if chunk.role == Role.REGION else "ORG"
        listed = query_name_translators(self._lists, chunk.source, name_type, 1)
        if not listed and not may_guess:
            return None
        # Brands and districts are romanized like locations.
        for candidate in listed or query_name_translators(
            self._translators, chunk.source, "LOC", 1
        ):
            confidence = 0.95 * (1 - exp(-3 * candidate.support))
            if not listed:
                # The chunk may be a common word, especially if it is not the first.
                confidence *= min(1.0, 1.5 * chunk.confidence) ** 0.5
            forms = Forms((candidate.text,), (candidate.text,))
            return chunk._replace(forms=forms, confidence=confidence, listed=bool(listed))
        return None
