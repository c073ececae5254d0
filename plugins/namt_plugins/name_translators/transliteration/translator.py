"""The `transliteration` name translator."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import product
from math import exp, log, log1p
from pathlib import Path

from namt_core.contracts import NameList
from namt_core.model import Model
from namt_core.name_table import make_name_key
from namt_core.sorted_rows import SortedRows
from namt_core.text import Candidate, NameType, TokenKind
from namt_core.training_data import TrainingData
from namt_plugins.name_translators.transliteration import TransliterationSettings
from namt_plugins.name_translators.transliteration.examples import normalize_letters
from namt_plugins.name_translators.transliteration.known_words import KnownWords
from namt_plugins.name_translators.transliteration.parts import MAX_WORD_LENGTH, split_parts
from namt_plugins.name_translators.transliteration.speller import Speller
from namt_plugins.name_translators.transliteration.weights import ScoringWeights
from namt_toolkit.names.candidates import get_name_lists, normalize_counts, query_name_translators
from namt_toolkit.names.ordinary_words import find_ordinary_words, is_ordinary_phrase

_RARE_ZIPF = 2.0
_UNSEEN_LOG_ODDS = -4.6
"""Log odds of a character that occurs in no transliteration."""
_MAX_LOG_ODDS = 4.0
_MIN_LOG_ODDS = {"PER": -8.0, "ORG": -3.0, "LOC": -4.0}
"""A single-part name with lower log odds of being foreign gets no candidates."""
_MAX_NATIVE_NAME_LENGTH = 3
"""A longer part that does not look foreign is a phrase, not one native name."""
_MAX_PARTS = 8
_MAX_NAME_LENGTH = 100
_MIN_FREQUENCY_SCORE = 1.0
_UNSEPARATED_WEIGHT = 0.15


class Transliterator:
    """Transliterates each part of a name, preferring spellings seen in target text."""

    def __init__(self, settings: TransliterationSettings) -> None:
        self._settings = settings
        self._spellings = lru_cache(maxsize=10_000)(self._generate_spellings)

    def train(self, data: TrainingData, directory: Path) -> None:
        """Train the spelling models and the word tables."""
        from namt_plugins.name_translators.transliteration.training import train_transliterator

        train_transliterator(self._settings, data, directory)

    def load(self, directory: Path, model: Model) -> None:
        """Load the spelling models and the word tables."""
        self._model = model
        self._weights = ScoringWeights.load(directory)
        self._speller = Speller(directory, self._weights)
        self._known = KnownWords(directory)
        self._words = SortedRows.load(directory / "words.tsv")
        self._odds = {c: float(odds) for c, odds in SortedRows.load(directory / "foreignness.tsv")}

    def translate(self, name: str, name_type: NameType, limit: int) -> list[Candidate]:
        """Return at most `limit` candidates for `name`, by descending log-probability, or `[]`."""
        if len(name) > _MAX_NAME_LENGTH:
            return []
        segments = split_parts(name)
        parts, separators = segments[::2], ["", *segments[1::2]]
        if len(parts) > _MAX_PARTS or not all(parts):
            return []
        if all(map(self._is_copied, parts)):
            return [Candidate(name, 0.0)]
        if name_type != "PER" and any(self._is_native(part, name_type) for part in parts):
            return []
        odds = self._compute_foreign_log_odds(name.lower())
        if len(parts) == 1 and odds < _MIN_LOG_ODDS[name_type]:
            return []
        best = [Candidate("", 0.0 if len(parts) > 1 else -log1p(exp(-odds)))]
        for separator, part in zip(separators, parts, strict=True):
            joiner = "-" if "-" in separator else " " if separator else ""
            words = self._translate_part(part, name_type, is_whole=len(parts) == 1)[:limit]
            joined = (
                Candidate(a.text + joiner + b.text, a.score + b.score) for a in best for b in words
            )
            best = sorted(joined, key=lambda candidate: -candidate.score)[:limit]
        return best

    @cached_property
    def _lists(self) -> dict[str, NameList]:
        return get_name_lists(self._model)

    def _is_native(self, part: str, name_type: NameType) -> bool:
        """Return whether `part` is made of native words, whose meaning must be translated."""
        if self._is_copied(part) or self._words.get(make_name_key(part)):
            return False
        words = [part[start:end] for start, end in find_ordinary_words(part)]
        compute_odds = self._compute_foreign_log_odds
        is_long = len(part) > _MAX_NATIVE_NAME_LENGTH
        if not (
            is_ordinary_phrase(part)
            or any(compute_odds(word) < _MIN_LOG_ODDS["ORG"] for word in words)
            or (is_long and compute_odds(part.lower()) < _MIN_LOG_ODDS[name_type])
        ):
            return False
        listed = query_name_translators(self._lists, part, name_type, 1)
        return not listed or " " in listed[0].text

    def _translate_part(self, part: str, name_type: NameType, is_whole: bool) -> list[Candidate]:
        """Combine observed translations with generated ones, which share one pseudocount."""
        if self._is_copied(part):
            return [Candidate(f"{part}." if len(part) == 1 else part, 0.0)]
        if not part.isascii() and any(self._is_copied(c) for c in part if c.isascii()):
            return []
        counts = defaultdict(float, self._spellings(make_name_key(part)))
        for word, count in self._words.get(make_name_key(part)):
            weight = self._weights.pair + self._weights.pair_spelling * counts[word]
            counts[word] += int(count) * weight * (1 + self._score_corpus_frequency(word))
        if name_type == "PER" and is_whole and not self._words.get(make_name_key(part)):
            counts.update(self._split_full_name(part))
        # For a whole name, the name lists propose their own candidates.
        for listed in [] if is_whole else query_name_translators(self._lists, part, name_type, 3):
            if " " not in listed.text:
                counts[listed.text] += listed.support
        if not counts and not is_whole and part.isalnum():
            counts[self._model.source_tokenizer.romanize(part)] = 1
        return normalize_counts(list(counts.items()), unseen_pseudocount=1 - self._weights.coverage)

    def _split_full_name(self, name: str) -> Iterator[tuple[str, float]]:
        """Split `name` into a given name and a surname, if both are frequent in target text."""
        for split in range(2, len(name) - 1):
            rows = self._words.get(name[:split]), self._words.get(name[split:])
            for (given_name, _), (surname, _) in product(*rows):
                if (
                    frequency_score := min(
                        self._score_corpus_frequency(given_name),
                        self._score_corpus_frequency(surname),
                    )
                ) >= _MIN_FREQUENCY_SCORE:
                    yield f"{given_name} {surname}", _UNSEPARATED_WEIGHT * frequency_score

    def _compute_foreign_log_odds(self, name: str) -> float:
        """Return the log odds that `name` is foreign, capped so a native word lowers them."""
        odds = [self._odds.get(character, _UNSEEN_LOG_ODDS) for character in name]
        return min(sum(odds), _MAX_LOG_ODDS + sum(value for value in odds if value < 0))

    def _is_copied(self, part: str) -> bool:
        """Return whether `part` is copied verbatim, as Latin letters in Chinese text are."""
        has_case = part.upper() != part.lower()
        tokens = self._model.source_tokenizer.tokenize(part) if has_case else []
        return [token.kind for token in tokens] == [TokenKind.VERBATIM]

    def _score_corpus_frequency(self, word: str) -> float:
        known = self._known.get_word(normalize_letters(word))
        if known is None:
            return 0.0
        return max(log1p(known.corpus_count) / 2, known.zipf - _RARE_ZIPF)

    def _generate_spellings(self, word: str) -> dict[str, float]:
        """Return the probabilities of the best invented spellings and the best known ones."""
        if len(word) > MAX_WORD_LENGTH:
            return {}
        search, beam = self._speller.transliterate_word, self._settings.beam
        weights, cased = self._weights, {}
        for letters, score in search(word, beam).items():
            if known := self._known.get_word(letters):
                score += max(
                    known.compute_prior(weights) + weights.known_letter * len(letters), 0.0
                )
            cased[known.spelling if known else letters.title()] = score
        for letters, score in search(word, weights.known_beam_factor * beam, self._known).items():
            known = self._known.get_word(letters)
            assert known is not None
            cased.setdefault(known.spelling, score + known.compute_prior(weights))
        top = max(cased.values(), default=0.0)
        total = top + log(sum(exp(score - top) for score in cased.values()) or 1)
        return {text: self._weights.coverage * exp(score - total) for text, score in cased.items()}
