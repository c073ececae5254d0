"""The `pinyin` name translator."""

from __future__ import annotations

from collections.abc import Iterator
from math import exp, log
from pathlib import Path
from typing import TYPE_CHECKING

from namt_core.name_table import strip_qualifier
from namt_core.sorted_rows import SortedRows
from namt_core.text import Candidate, NameType
from namt_plugins.name_translators.pinyin import PinyinSettings, origin
from namt_plugins.name_translators.pinyin.spelling import (
    MAX_NAME_LENGTH,
    Romanizer,
    iter_default_readings,
    load_readings,
)
from namt_toolkit.formats.package_tables import read_table
from namt_toolkit.garbage_collection import defer_garbage_collection
from namt_toolkit.names.ordinary_words import is_ordinary_phrase
from namt_toolkit.names.ranking import Origin

if TYPE_CHECKING:
    from namt_core.model import Model
    from namt_core.training_data import TrainingData

# Prior log odds that a rare name of each kind is Chinese.
_FULL_NAME_ODDS = 0.5
_WORD_ODDS = {"PER": -1.0, "ORG": -1.0, "LOC": 0.5}
_SINGLE_WORD_PROBABILITY = {1: 0.1, 2: 1.0, 3: 0.7, 4: 0.1}
"""Probability that a tagged name of each character count is written as one word."""
_STEM_ODDS = 1.5
_RANK_DECAY = 0.35
_OTHER_TYPE_WEIGHT = 0.3
"""Weight of a person or location analysis when the tagger assigned a different type."""
_MIN_PROBABILITY = {"PER": 0.002, "ORG": 0.05, "LOC": 0.02}
"""Rules mistranslate person names badly, so even an improbable candidate is useful there."""


class PinyinTranslator:
    """Proposes pinyin, weighted by the probability that the name is Chinese."""

    rule_origin: Origin = "mandarin"

    def __init__(self, settings: PinyinSettings) -> None:
        self._settings = settings

    @defer_garbage_collection()
    def train(self, data: TrainingData, directory: Path) -> None:
        """Train the origin classifier, and store it with the character readings."""
        readings = dict(iter_default_readings())
        labeled = list(
            origin.generate_examples(sorted(set(_iter_name_pairs(data))), Romanizer(readings))
        )
        weights = origin.train_classifier(labeled)
        SortedRows(readings.items()).save(directory / "readings.tsv")
        SortedRows((key, f"{value:.3f}") for key, value in weights.items()).save(
            directory / "origin.tsv"
        )

    def load(self, directory: Path, model: Model) -> None:
        """Load the readings and the classifier weights."""
        readings = load_readings(directory / "readings.tsv")
        self._romanizer = Romanizer(readings, self._settings.umlaut)
        self._weights = {
            key: float(value) for key, value in SortedRows.load(directory / "origin.tsv")
        }
        self._endings = {
            row[0]: row[1:]
            for row in read_table("namt_plugins.name_translators.pinyin", "places.tsv")
        }

    def translate(self, name: str, name_type: NameType, limit: int) -> list[Candidate]:
        """Return at most `limit` candidates for `name`, by descending log-probability, or `[]`."""
        name = "".join(name.split())
        if len(name) > MAX_NAME_LENGTH or not self._romanizer.can_read(name):
            return []
        probabilities: dict[str, float] = {}
        for text, probability in (
            self._translate_person(name)
            if name_type == "PER"
            else self._translate_location(name, name_type)
        ):
            probabilities[text] = max(probability, probabilities.get(text, 0.0))
        ranked = sorted(probabilities.items(), key=lambda item: -item[1])[:limit]
        return [
            Candidate(text, log(probability))
            for text, probability in ranked
            if probability >= _MIN_PROBABILITY[name_type]
        ]

    def _translate_person(self, name: str) -> Iterator[tuple[str, float]]:
        if titled_name := self._romanizer.romanize_titled_name(name):
            yield titled_name, 0.9
        elif person := self._romanizer.parse_person(name):
            features = origin.extract_person_features(person, self._romanizer)
            is_short = len(person.given_name.strip("某")) == 0
            probability = (
                0.9 if is_short else self._compute_chinese_probability(features, _FULL_NAME_ODDS)
            )
            yield self._romanizer.romanize_person(person), probability
        elif len(name) == 3:
            # The surname list is incomplete.
            yield (
                " ".join(map(self._romanizer.romanize_word, (name[0], name[1:]))),
                self._score_word(name, "PER"),
            )
        else:
            yield self._romanizer.romanize_word(name), self._score_word(name, "PER")

    def _translate_location(self, name: str, name_type: NameType) -> Iterator[tuple[str, float]]:
        single_word_weight = 1.0
        for length in (2, 1):
            stem, ending = name[:-length], name[-length:]
            if ending in self._endings and 0 < len(stem) <= origin.MAX_WORD_LENGTH:
                separate, *forms = self._endings[ending]
                # Most names of two characters are one word, whatever the second is.
                probability = float(separate) ** (3 if len(stem) == 1 else 1)
                single_word_weight = 1 - probability
                probability *= self._compute_chinese_probability(
                    origin.extract_word_features(stem), _STEM_ODDS
                )
                probability *= _SINGLE_WORD_PROBABILITY[max(len(stem), 2)]
                probability *= 1 if name_type == "LOC" else _OTHER_TYPE_WEIGHT
                for rank, form in enumerate(forms):
                    text = form.format(self._romanizer.romanize_word(stem, ending))
                    yield text, probability * _RANK_DECAY**rank * (1 - _RANK_DECAY)
                break
        yield (
            self._romanizer.romanize_word(name),
            single_word_weight * self._score_word(name, name_type),
        )
        if len(name) == 3 and (person := self._romanizer.parse_person(name)):
            features = origin.extract_person_features(person, self._romanizer)
            yield (
                self._romanizer.romanize_person(person),
                _OTHER_TYPE_WEIGHT
                * single_word_weight
                * self._compute_chinese_probability(features, 0),
            )

    def _score_word(self, word: str, name_type: NameType) -> float:
        probability = _SINGLE_WORD_PROBABILITY.get(len(word), 0.0)
        if probability and is_ordinary_phrase(word):
            return 0.0
        return probability * self._compute_chinese_probability(
            origin.extract_word_features(word), _WORD_ODDS[name_type]
        )

    def _compute_chinese_probability(self, features: list[str], prior: float) -> float:
        return 1 / (1 + exp(-prior - origin.compute_log_odds(features, self._weights)))


def _iter_name_pairs(data: TrainingData) -> Iterator[tuple[str, str]]:
    """Yield the mined name pairs, and the lexicon entries with a capitalized target."""
    yield from ((pair.source, pair.target) for pair in data.model.name_table)
    text = data.text
    for part in text.parts:
        for index in range(part.start, part.end) if part.lexicon else ():
            if (target := text.target.line(index))[:1].isupper():
                source = text.source.vocabulary.decode(text.source.words.row(index))
                yield "".join(source), strip_qualifier(target)
