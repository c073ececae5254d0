"""The context models and entity models of one language."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.contracts import LmEstimator
from namt_core.ragged import Ragged
from namt_core.search.ngram_table import NgramTable
from namt_core.text import NAME_TYPES, Name, NameType
from namt_core.vocabulary import TYPE_WORDS, Vocabulary, hash_word
from namt_plugins.taggers.hybrid import search
from namt_plugins.taggers.hybrid.words import TaggedWord
from namt_toolkit.lm.tables import build_table_descriptors

SegmentedLine = list[tuple[Name | None, list[TaggedWord]]]

_hash_cached = lru_cache(maxsize=200_000)(hash_word)
_LENGTH_PERCENTILE = 99
"""Percentile of a type's name lengths, in words, that limits the search."""


@dataclass(frozen=True)
class ClassModels:
    """Trigram `tables`, indexed by the constants of `search`."""

    tables: list[NgramTable]
    frequent_words: Vocabulary
    """The words that are classes of their own."""
    max_lengths: list[int]
    """The maximum name length of each type, in words."""

    @classmethod
    def estimate(
        cls,
        lines: Sequence[SegmentedLine],
        names: Sequence[tuple[NameType, str]],
        estimator: LmEstimator,
    ) -> "ClassModels":
        """Estimate all models from `lines`. `names` are extra data for the spelling models."""
        counts = Counter(w.text for line in lines for name, run in line if not name for w in run)
        frequent_words = Vocabulary(word for word, count in counts.items() if count > 1)
        rows: list[list[Sequence[str]]] = [[] for _ in range(search.TABLE_COUNT)]
        rows[search.RARE_SPELLING] += [word for word in counts if word not in frequent_words]
        for line in lines:
            _add_line(rows, line, frequent_words)
        for name_type, name in names:
            rows[search.SPELLING + NAME_TYPES.index(name_type)].append(name)
        lengths = [[len(tags) for tags in table] for table in rows[search.TAG_SEQUENCE :]]
        max_lengths = [int(np.percentile(row, _LENGTH_PERCENTILE)) if row else 0 for row in lengths]
        # Count each name once, so that frequent names leave probability mass for unseen spellings.
        for table in range(search.SPELLING, search.TAG_SEQUENCE):
            rows[table] = list(dict.fromkeys(rows[table]))
        return cls(_estimate_tables(rows, estimator), frequent_words, max_lengths)

    def find_names(self, words: Sequence[TaggedWord], pos_weight: float) -> list[Name]:
        """Return the names in `words`, weighting the part-of-speech models by `pos_weight`."""
        frequent_words = self.frequent_words
        line = search.HashedLine(
            np.array(
                [
                    _hash_cached(w.text if w.text in frequent_words else search.RARE_WORD)
                    for w in words
                ],
                "i8",
            ),
            np.array([_hash_cached(word.tag) for word in words], np.int64),
            Ragged.from_rows([list(map(_hash_cached, word.text)) for word in words], np.int64),
        )
        return [
            Name(words[first].start, words[end - 1].end, NAME_TYPES[type_index])
            for first, end, type_index in search.find_best_names(
                self._descriptors, line, np.array(self.max_lengths), pos_weight
            )
        ]

    @cached_property
    def _descriptors(self) -> NDArray:
        return build_table_descriptors([(((table, 1.0),), 1.0) for table in self.tables])

    def save(self, directory: Path) -> None:
        """Write the models to `directory`."""
        for index, table in enumerate(self.tables):
            table.save(directory, f"trigrams{index}")
        self.frequent_words.save(directory, "known")
        (directory / "longest.json").write_text(json.dumps(self.max_lengths), "utf-8")

    @classmethod
    def load(cls, directory: Path) -> "ClassModels":
        """Load the models that `save` wrote."""
        tables = [
            NgramTable.load(directory, f"trigrams{index}") for index in range(search.TABLE_COUNT)
        ]
        max_lengths = json.loads((directory / "longest.json").read_bytes())
        return cls(tables, Vocabulary.load(directory, "known"), max_lengths)


def _add_line(
    rows: list[list[Sequence[str]]], line: SegmentedLine, frequent_words: Vocabulary
) -> None:
    word_classes: list[str] = []
    tag_classes: list[str] = []
    for name, run in line:
        tags = [word.tag for word in run]
        if name:
            type_index = NAME_TYPES.index(name.type)
            rows[search.SPELLING + type_index].append("".join(word.text for word in run))
            rows[search.TAG_SEQUENCE + type_index].append(tags)
            word_classes.append(TYPE_WORDS[name.type])
            tag_classes.append(TYPE_WORDS[name.type])
        else:
            word_classes += [
                word.text if word.text in frequent_words else search.RARE_WORD for word in run
            ]
            tag_classes += tags
    rows[search.WORD_CONTEXT].append(word_classes)
    rows[search.TAG_CONTEXT].append(tag_classes)


def _estimate_tables(rows: list[list[Sequence[str]]], estimator: LmEstimator) -> list[NgramTable]:
    """Estimate each table. Models of the same symbols share a vocabulary, for comparability."""
    words, tags, characters = Vocabulary(), Vocabulary(), Vocabulary()
    type_count = len(NAME_TYPES)
    vocabularies = [words, tags, characters, *[characters] * type_count, *[tags] * type_count]
    for word in sorted({word for row in rows[search.WORD_CONTEXT] for word in row}):
        for character in word:
            characters.add(character)
    ids = [
        Ragged.from_rows([list(map(vocabulary.add, row)) for row in table or [""]])
        for table, vocabulary in zip(rows, vocabularies, strict=True)
    ]
    return list(map(estimator.estimate, ids, vocabularies))
