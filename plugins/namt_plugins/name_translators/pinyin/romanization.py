"""The `romanization` name translator."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from math import log
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from namt_core.sorted_rows import SortedRows
from namt_core.text import Candidate, NameType
from namt_plugins.name_translators.pinyin import RomanizationSettings, origin_scores
from namt_plugins.name_translators.pinyin.context_cues import CueFinder
from namt_plugins.name_translators.pinyin.element_names import ELEMENT_ORIGINS, ElementSpeller
from namt_plugins.name_translators.pinyin.japanese_names import JapaneseReader
from namt_plugins.name_translators.pinyin.sinitic_names import SINITIC_ORIGINS, SiniticSpeller
from namt_plugins.name_translators.pinyin.spelling import (
    MAX_NAME_LENGTH,
    Person,
    Romanizer,
    load_readings,
)
from namt_toolkit.names.origins import DocumentCues, MentionContext, OriginAnalysis
from namt_toolkit.names.ranking import Evidence, Origin

if TYPE_CHECKING:
    from namt_core.model import Model
    from namt_core.training_data import TrainingData

_MIN_PROBABILITY = 0.02
_MIN_PINYIN_PROBABILITY = 0.003
_MIN_RULE_PROBABILITY = 0.7
_RULE_ORIGINS = ("cantonese", "taiwanese", "korean", "vietnamese")
_MIN_TRADITIONAL_SHARE = 0.08
_NON_PHONETIC_SCORE = -2.5
"""Log odds against a transliteration, for each character that transliterations rarely use."""
_MIN_WESTERN_SCORE = -4.5
_LOCATION_SCORE = -1.5
_UNSPELLED_SCORE = -5.0
"""Log odds of a Tibetan, Uyghur or Mongolian name with unknown elements, against a Western one."""


class _Shape(NamedTuple):
    """For each possible origin of a name, its log odds out of context and its spellings."""

    scores: dict[Origin, float]
    spellings: dict[Origin, list[tuple[str, float]]]
    listed_origins: set[Origin]


class OriginRomanizer:
    """Classifies the origin of a name in Chinese characters, and spells it accordingly."""

    def __init__(self, settings: RomanizationSettings) -> None:
        self._settings = settings

    def train(self, data: TrainingData, directory: Path) -> None:
        """Build the tables of readings."""
        from namt_plugins.name_translators.pinyin.romanization_tables import build_tables

        build_tables(self._settings, data, directory)

    def load(self, directory: Path, model: Model) -> None:
        """Load the tables."""
        self._normalize = model.source_tokenizer.normalize
        self._romanizer = Romanizer(load_readings(directory / "pinyin.tsv"))
        self._sinitic = SiniticSpeller(self._romanizer, SortedRows.load(directory / "readings.tsv"))
        self._japanese = JapaneseReader(SortedRows.load(directory / "japanese.tsv"))
        self._phonetic = {character for character, _ in SortedRows.load(directory / "phonetic.tsv")}
        self._elements, self._cues = ElementSpeller(), CueFinder()

    def translate(self, name: str, name_type: NameType, limit: int) -> list[Candidate]:
        """Return at most `limit` candidates out of context, by descending log-probability."""
        return self.analyze_mention(name, name_type, MentionContext()).candidates[:limit]

    def read_document(self, lines: Sequence[str]) -> DocumentCues:
        """Return the origins that the raw `lines` suggest, and whether they are traditional."""
        normalized = [self._normalize(line) for line in lines]
        changes = [
            raw != simplified
            for line, text in zip(lines, normalized, strict=True)
            for raw, simplified in zip(line, text, strict=False)
            if "\u3400" <= raw <= "\u9fff"
        ]
        is_traditional = sum(changes) > _MIN_TRADITIONAL_SHARE * len(changes)
        return DocumentCues(self._cues.compute_shares(normalized), is_traditional)

    def analyze_mention(
        self, name: str, name_type: NameType, context: MentionContext
    ) -> OriginAnalysis:
        """Return the probability of each origin, and the spellings that follow from them."""
        name = "".join(name.split())
        is_readable = len(name) <= MAX_NAME_LENGTH and self._romanizer.can_read(
            name.replace("·", "")
        )
        if name_type == "ORG" or not is_readable:
            return OriginAnalysis({}, [], {})
        if name_type == "LOC" and (own_origin := self._cues.get_origin(name)):
            return OriginAnalysis({own_origin: 1.0}, [], {})
        shape = self._analyze_shape(name, name_type, context)
        context_scores = origin_scores.score_context(context, self._cues)
        listed_scores = origin_scores.score_listed_spelling(context.listed, shape.spellings)
        origins = origin_scores.normalize_scores(
            {o: s + context_scores[o] + listed_scores.get(o, 0.0) for o, s in shape.scores.items()}
        )
        probabilities: dict[str, float] = defaultdict(float)
        evidence: dict[str, Evidence] = {}
        for origin in shape.spellings.keys() - {"mandarin"}:
            for text, probability in shape.spellings[origin]:
                probabilities[text] += origins[origin] * probability
                if origins[origin] >= _MIN_RULE_PROBABILITY and origin in shape.listed_origins:
                    evidence[text] = "list"
                elif origins[origin] >= _MIN_RULE_PROBABILITY and origin in _RULE_ORIGINS:
                    evidence[text] = "rule"
        ranked = sorted(probabilities.items(), key=lambda item: (-round(item[1], 9), item[0]))
        candidates = [Candidate(text, log(p)) for text, p in ranked if p >= _MIN_PROBABILITY]
        return OriginAnalysis(origins, candidates, evidence)

    def _analyze_shape(self, name: str, name_type: NameType, context: MentionContext) -> _Shape:
        person = self._parse_person(name) if name_type == "PER" else None
        pinyin_probability = context.rule_probabilities.get("mandarin", 0.9 if person else 0.0)
        western = _NON_PHONETIC_SCORE * sum(c not in self._phonetic for c in name)
        western = max(western + log(max(1 - pinyin_probability, 0.05)), _MIN_WESTERN_SCORE)
        shape = _Shape({"western": 0.0 if "·" in name else western}, {}, set())
        if "·" not in name:
            mandarin = log(max(pinyin_probability, _MIN_PINYIN_PROBABILITY))
            romanizer = self._romanizer
            pinyin = romanizer.romanize_person(person) if person else romanizer.romanize_word(name)
            shape.scores["mandarin"], shape.spellings["mandarin"] = mandarin, [(pinyin, 1.0)]
            self._add_sinitic_origins(shape, name, name_type, person, context)
            read = (
                self._japanese.read_person if name_type == "PER" else self._japanese.read_location
            )
            if reading := read(name):
                shape.scores["japanese"] = reading.score
                shape.spellings["japanese"] = reading.spellings
                shape.listed_origins.update(["japanese"] if reading.is_listed else [])
            elif not person:
                shape.scores["japanese"] = _MIN_WESTERN_SCORE + _UNSPELLED_SCORE
        for origin in ELEMENT_ORIGINS if name_type == "PER" else ():
            if spellings := self._elements.spell_person(name, origin):
                shape.scores[origin], shape.spellings[origin] = len(name) - 3.0, spellings
            elif not person:
                shape.scores[origin] = shape.scores["western"] + _UNSPELLED_SCORE
        return shape

    def _parse_person(self, name: str) -> Person | None:
        if len(name) == 4 and name[1] == "氏":
            return Person((name[0],), name[1:])
        return self._romanizer.parse_person(name)

    def _add_sinitic_origins(
        self,
        shape: _Shape,
        name: str,
        name_type: NameType,
        person: Person | None,
        context: MentionContext,
    ) -> None:
        is_north_korean = any(
            word in preceding for preceding, _ in context.surroundings for word in ("朝鲜", "北韩")
        )
        # A character that suggests a transliteration is as likely in these names as in Mandarin.
        base = max(shape.scores["mandarin"], -1.0 + shape.scores["mandarin"] / 2)
        for origin in SINITIC_ORIGINS:
            if person:
                shape.scores[origin] = base + origin_scores.score_person_shape(person, origin)
                spellings = list(self._sinitic.spell_person(person, origin, is_north_korean))
                total = sum(weight for _, weight in spellings)
                shape.spellings[origin] = [(text, weight / total) for text, weight in spellings]
            elif name_type == "LOC" and 1 < len(name) <= 3:
                score = origin_scores.SINITIC_PRIORS[origin] + _LOCATION_SCORE
                shape.scores[origin] = shape.scores["mandarin"] + score
                text = self._sinitic.spell_location(name, origin)
                shape.spellings[origin] = [(text, 0.6)] if text else []
