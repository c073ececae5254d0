"""The chunk lexicon: tables distributed with the plugin, and tables learned from the corpus."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from namt_core.ragged import count_ids
from namt_core.sorted_rows import SortedRows
from namt_plugins.name_translators.org_chunks.name_alignment import align_names, collect_name_pairs
from namt_plugins.name_translators.org_chunks.patterns import (
    MODIFIER,
    NOUN,
    RANK_DECAY,
    count_forms,
    count_patterns,
    estimate_patterns,
    load_learned_rows,
)
from namt_toolkit.alignment.projection import mark_capitalized
from namt_toolkit.formats.cedict import read_entries
from namt_toolkit.formats.package_tables import read_table
from namt_toolkit.garbage_collection import defer_garbage_collection

if TYPE_CHECKING:
    from namt_core.config.fields import InputFile
    from namt_core.corpus import Text
    from namt_core.lexicon import Lexicon
    from namt_core.training_data import TrainingData

PROPER = "proper"
"""Marks a gloss that is usually capitalized in running text."""

_MIN_PROBABILITY = 0.05
_NAME_WORD_BOOST = 4.0
"""Score multiplier for a translation that occurs in mined names."""
_MIN_GLOSS_LENGTH = 4
_MIN_CAPITALIZED_RATIO = 0.8
_PSEUDOCOUNT = 0.6
_MIN_SUFFIX_COUNT = 5
_MIN_FORM_COUNT = 3
_WRITTEN_FORM_COUNT = 6
"""The pseudocount of the first form of a word in the packaged table."""


class Forms(NamedTuple):
    """A chunk's translations after "of" (`nouns`) and before a noun (`modifiers`), best first."""

    nouns: tuple[str, ...]
    modifiers: tuple[str, ...]


class Suffix(NamedTuple):
    """The category of a name suffix, and its English patterns in order of preference."""

    kind: str
    patterns: list[str]


class ChunkLexicon:
    """The packaged tables, and those that `train_lexicon` wrote to `directory`."""

    def __init__(self, directory: Path) -> None:
        rows = read_table("namt_plugins.name_translators.org_chunks", "suffixes.tsv")
        self.suffixes = {suffix: Suffix(kind, patterns) for suffix, kind, *patterns in rows}
        self.words, self.regions = _read_forms("words.tsv"), _read_forms("regions.tsv")
        self.abbreviations = dict(
            read_table("namt_plugins.name_translators.org_chunks", "abbreviations.tsv")
        )
        self.patterns = load_learned_rows(directory / "patterns.tsv")
        for suffix, _, count in self.patterns:
            is_suffix = len(suffix) > 1 and suffix.isalpha() and suffix not in self.words
            if is_suffix and int(count) >= _MIN_SUFFIX_COUNT:
                self.suffixes.setdefault(suffix, Suffix("body", []))
        self._add_learned_forms(load_learned_rows(directory / "forms.tsv"))
        self.glosses = SortedRows.load(directory / "glosses.tsv")
        self._bigrams = SortedRows.load(directory / "bigrams.tsv")

    def get_patterns(self, chunks: Sequence[str], suffix: str) -> list[tuple[str, float]]:
        """Return the weighted English patterns of `suffix` after the source `chunks`."""
        return estimate_patterns(self.patterns, chunks, suffix, self.suffixes[suffix].patterns)

    def _add_learned_forms(self, rows: SortedRows) -> None:
        for source in dict.fromkeys(row[0] for row in rows):
            if source not in self.regions:
                written = self.words.get(source, Forms((), ()))
                learned = rows.get(source)
                modifiers = _rank_forms(written.modifiers, learned, MODIFIER)
                nouns = _rank_forms(written.nouns, learned, NOUN)
                if source in self.words:
                    self.words[source] = Forms(nouns if written.nouns else (), modifiers)
                elif nouns or modifiers:
                    self.words[source] = Forms(nouns or modifiers, modifiers or nouns)

    def count_unseen_bigrams(self, name: str) -> int:
        """Return the number of word bigrams of `name` that occur in no training name."""
        return sum(not self._bigrams.get(bigram) for bigram in _iter_bigrams(name))


def _rank_forms(
    written: tuple[str, ...], learned: Sequence[Sequence[str]], role: str
) -> tuple[str, ...]:
    counts = {text: _WRITTEN_FORM_COUNT * RANK_DECAY**rank for rank, text in enumerate(written)}
    for learned_role, text, count in learned:
        if learned_role == role:
            counts[text] = counts.get(text, 0) + int(count)
    ranked = sorted(counts, key=lambda text: -counts[text])
    return tuple(t for t in ranked if t in written or counts[t] >= counts[ranked[0]] / 4)[:3]


@defer_garbage_collection()
def train_lexicon(lists: Sequence[InputFile], data: TrainingData, directory: Path) -> None:
    """Write the patterns, forms and bigrams of known names, and word glosses, to `directory`."""
    pairs = collect_name_pairs(lists, data)
    suffix_rows = read_table(__package__, "suffixes.tsv")
    suffixes = {row[0] for row in suffix_rows}
    aligned = list(align_names(pairs, suffixes, data))
    common = _find_common_words(data.text.target)
    proper = {word.lower() for name in aligned for word in name.words} - common
    SortedRows(count_patterns(aligned, proper)).save(directory / "patterns.tsv")
    SortedRows(
        (source, role, text, count)
        for source, role, text, count in count_forms(aligned)
        if count >= _MIN_FORM_COUNT and common.issuperset(text.lower().split())
    ).save(directory / "forms.tsv")
    names = {pair.target for pair in data.model.name_table if pair.type != "PER"}
    names |= {target for _, target in pairs}
    names |= {pattern for row in suffix_rows for pattern in row[2:]}
    bigrams = Counter(bigram for name in names for bigram in _iter_bigrams(name))
    SortedRows(bigrams.items()).save(directory / "bigrams.tsv")
    words = {word for name in names for word in name.lower().split()}
    SortedRows(_extract_glosses(data.lexicon, words, _find_proper_words(data.text.target))).save(
        directory / "glosses.tsv"
    )


def _find_common_words(text: Text) -> set[str]:
    """Return the words that are often lowercase in `text`, or else lowercase in CC-CEDICT."""
    capitals = count_ids(text.words.values[mark_capitalized(text)], len(text.vocabulary))
    is_common = capitals < _MIN_CAPITALIZED_RATIO * text.count_words()
    glossed = {w for entry in read_entries() for w in re.findall(r"\b[a-z]+\b", entry.glosses)}
    unseen = glossed.difference(text.vocabulary.words)
    return unseen.union(text.vocabulary.decode(np.flatnonzero(is_common)))


def _find_proper_words(text: Text) -> set[str]:
    capitals = count_ids(text.words.values[mark_capitalized(text)], len(text.vocabulary))
    ratios = capitals / (text.count_words() + _PSEUDOCOUNT)
    return set(text.vocabulary.decode(np.flatnonzero(ratios > _MIN_CAPITALIZED_RATIO)))


def _read_forms(file: str) -> dict[str, Forms]:
    forms = {}
    for source, *columns in read_table("namt_plugins.name_translators.org_chunks", file):
        nouns, modifiers = (tuple(filter(None, columns[index].split("|"))) for index in (0, -1))
        forms[source] = Forms(nouns, modifiers)
    return forms


def _iter_bigrams(name: str) -> Iterator[str]:
    return (" ".join(pair) for pair in pairwise(name.lower().split()) if "and" not in pair)


def _extract_glosses(
    lexicon: Lexicon, name_words: set[str], proper: set[str]
) -> Iterator[tuple[str, str, str]]:
    """Yield (source word, its most probable translation in a name, `PROPER` or "")."""
    targets = lexicon.target_vocabulary.words
    target_weights = np.array(
        [word.isalpha() and len(word) >= _MIN_GLOSS_LENGTH for word in targets], float
    )
    target_weights[[word in name_words for word in targets]] *= _NAME_WORD_BOOST
    source, target = lexicon.pairs >> 32, lexicon.pairs & 0xFFFFFFFF
    scores = target_weights[target] * lexicon.forward * np.sqrt(lexicon.backward)
    indices = np.flatnonzero((scores > 0) & (lexicon.forward >= _MIN_PROBABILITY))
    indices = indices[np.argsort(scores[indices], kind="stable")]
    for word, best in dict(
        zip(source[indices].tolist(), target[indices].tolist(), strict=True)
    ).items():
        if len(text := lexicon.source_vocabulary.words[word]) > 1 and text.isalpha():
            yield text, targets[best].capitalize(), PROPER if targets[best] in proper else ""
