"""Expected translations of names, from a model's ranked candidates, name lists and lexicon."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from namt_core.model import Model
from namt_core.text import NameType
from namt_plugins.checkers.names.language import Language
from namt_plugins.checkers.names.pinyin import is_pinyin_word, split_syllables
from namt_toolkit.names.candidates import (
    NAME_TABLE,
    get_name_lists,
    merge_candidates,
    normalize_counts,
)
from namt_toolkit.names.list_entries import ListEntry, get_enumerable_lists
from namt_toolkit.names.ranking import Evidence, NameRanker, Origin, RankedCandidate, RankedMention

_MAX_CANDIDATES = 8
_MIN_GUESS_PROBABILITY = 0.01
_MIN_LEXICAL_PROBABILITY = 0.015
_MIN_SENSE_PROBABILITY, _MIN_COMMON_WORD_SOURCES = 0.1, 12
_MIN_ATTESTED_PROBABILITY = 0.5
_HIGH_PROBABILITY, _CERTAIN_PROBABILITY = 0.7, 0.85
_MIN_ENTRY_WEIGHT = 0.3
_MIN_RETAINED_PROBABILITY, _MIN_DOMINANT_PROBABILITY = 0.1, 0.5
"""Probabilities without guessers at which a candidate stays in the list, or first, with them."""
_ATTESTED_EVIDENCE = ("glossary", "document", "corpus", "list")


class TranslationLookup:
    """Cached queries of a model for the translations of names and words."""

    def __init__(self, model: Model, language: Language) -> None:
        self._model, self.language = model, language
        self._table = model.name_table
        self._lists = get_name_lists(model)
        self._enumerable_lists = get_enumerable_lists(model)
        self.ranker: NameRanker = model.name_proposer
        self.get_listed = lru_cache(maxsize=20_000)(self._lookup_lists)
        self.get_translations = lru_cache(maxsize=50_000)(self._lookup_word_translations)
        self.find_entries = lru_cache(maxsize=20_000)(self._lookup_target)

    @cached_property
    def common_words(self) -> frozenset[str]:
        """The target words that translate many source words, and so are seldom names."""
        lexicon = self._model.lexicon
        counts = np.bincount(lexicon.pairs[lexicon.forward >= _MIN_SENSE_PROBABILITY] & 0xFFFFFFFF)
        words = lexicon.target_vocabulary.decode(np.flatnonzero(counts >= _MIN_COMMON_WORD_SOURCES))
        return frozenset(word for word in words if not is_pinyin_word(word))

    @cached_property
    def _mined_person_words(self) -> set[str]:
        targets = (pair.target for pair in self._table if pair.type == "PER")
        return {self.language.letters(word) for target in targets for word in target.split()}

    def may_be_person_word(self, word: str) -> bool:
        """Return whether the normalized `word` is pinyin, a listed name or not in the lexicon."""
        return (
            is_pinyin_word(word)
            or word not in self._model.lexicon.target_vocabulary.ids
            or any(entry.type == "PER" for entry in self.find_entries(word))
            or word in self._mined_person_words
        )

    def _lookup_lists(self, name: str, name_type: NameType) -> list[str]:
        """Return the translations in the name lists, or without lists in the name table."""
        candidates_by_list = {
            list_name: name_list.translate(name, name_type, _MAX_CANDIDATES)
            for list_name, name_list in self._lists.items()
        } or {NAME_TABLE: normalize_counts(self._table.renderings(name))}
        return [candidate.text for candidate in merge_candidates(candidates_by_list)]

    def _lookup_target(self, text: str) -> list[ListEntry]:
        """Return the reliable list entries whose target is `text`."""
        return [
            entry
            for name_list in self._enumerable_lists
            for entry in name_list.find_sources(text)
            if entry.weight >= _MIN_ENTRY_WEIGHT
        ]

    def _lookup_word_translations(self, word: str) -> frozenset[str]:
        """Return the normalized `word` and its probable translations."""
        lexicon = self._model.lexicon
        source = lexicon.source_vocabulary.ids.get(word)
        words = [word]
        if source is not None:
            rows = slice(*np.searchsorted(lexicon.pairs, [source << 32, (source + 1) << 32]))
            targets = (
                lexicon.pairs[rows][lexicon.forward[rows] >= _MIN_LEXICAL_PROBABILITY] & 0xFFFFFFFF
            )
            words += lexicon.target_vocabulary.decode(targets)
        parts = [part for text in words for part in (text, *text.split("-"))]
        return frozenset(map(self.language.letters, parts))


class ExpectedTranslations:
    """Translations of one name in one document, ranked on demand.

    `rank(include_guessers)` is about ten times as slow with guessers, such as transliteration, so
    the ranking without them answers what it can.
    """

    def __init__(
        self,
        lookup: TranslationLookup,
        name: str,
        name_type: NameType,
        rank: Callable[[bool], RankedMention],
    ) -> None:
        self._lookup, self._name, self._type, self._rank = lookup, name, name_type, rank

    @property
    def listed(self) -> list[str]:
        """The entries of the name lists, the most probable first."""
        return self._lookup.get_listed(self._name, self._type)

    @cached_property
    def _ranked(self) -> RankedMention:
        return self._rank(True)

    @cached_property
    def _ranked_without_guessers(self) -> RankedMention:
        return self._rank(False)

    @cached_property
    def known_texts(self) -> list[str]:
        """The probable candidates that need no guesser, the most probable first."""
        candidates = self._ranked_without_guessers.candidates
        return [c.text for c in candidates if c.probability >= _MIN_RETAINED_PROBABILITY]

    @cached_property
    def candidates(self) -> list[RankedCandidate]:
        """The ranked candidates, without improbable guesses."""
        return [
            candidate
            for rank, candidate in enumerate(self._ranked.candidates)
            if rank == 0
            or candidate.evidence != "guess"
            or candidate.probability >= _MIN_GUESS_PROBABILITY
        ]

    @cached_property
    def texts(self) -> list[str]:
        return [candidate.text for candidate in self.candidates]

    @cached_property
    def attested(self) -> list[RankedCandidate]:
        """The candidates that a person has used for this name."""
        if all(
            c.evidence not in _ATTESTED_EVIDENCE for c in self._ranked_without_guessers.candidates
        ):
            return []
        return [c for c in self.candidates if c.evidence in _ATTESTED_EVIDENCE]

    @property
    def best(self) -> str:
        return self.texts[0] if self.texts else ""

    @property
    def evidence(self) -> Evidence:
        return self.candidates[0].evidence if self.candidates else "guess"

    @property
    def origin(self) -> Origin:
        """The name's origin, or "unknown" if that is uncertain."""
        origin, probability, _ = self._ranked_without_guessers
        return origin if probability >= _HIGH_PROBABILITY else "unknown"

    @property
    def has_certain_origin(self) -> bool:
        probability = self._ranked_without_guessers.origin_probability
        return self.origin != "unknown" and probability >= _CERTAIN_PROBABILITY

    @property
    def is_certain(self) -> bool:
        """Whether the best candidate is attested, and any other translation is improbable."""
        return self.is_attested and self.candidates[0].probability >= _CERTAIN_PROBABILITY

    @cached_property
    def is_attested(self) -> bool:
        """Whether the best candidate is attested, and the right one is probably attested too."""
        probability = sum(candidate.probability for candidate in self.attested)
        return probability >= _MIN_ATTESTED_PROBABILITY and self.evidence in _ATTESTED_EVIDENCE

    @property
    def is_unambiguous(self) -> bool:
        """Whether the best candidate is attested and has no serious competitor."""
        return self.is_attested and self.candidates[0].probability >= _HIGH_PROBABILITY

    @cached_property
    def pinyin(self) -> str:
        """The best candidate that is a pinyin reading of the name, or ""."""
        return next((c.text for c in self._ranked.candidates if self._is_reading(c.text)), "")

    @cached_property
    def pinyin_words(self) -> list[str]:
        """The words of `pinyin` if it has several, as a full name does, and otherwise `[]`."""
        candidates = self._ranked_without_guessers.candidates
        known = next((c for c in candidates if " " in c.text and self._is_reading(c.text)), None)
        if known is None:
            return []
        text = known.text if known.probability > _MIN_DOMINANT_PROBABILITY else self.pinyin
        return text.split() if " " in text else []

    def _is_reading(self, text: str) -> bool:
        return bool(split_syllables(self._name, self._lookup.language.letters(text)))

    @property
    def is_mainland(self) -> bool:
        """Whether the name is spelled in pinyin."""
        if self.origin != "mandarin":
            return False
        is_parsed = " " in self.pinyin if self._type == "PER" else bool(self.pinyin)
        return is_parsed and self.pinyin == self.best
