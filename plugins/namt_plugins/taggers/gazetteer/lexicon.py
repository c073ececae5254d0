"""The tagger's word classes and character models, from CC-CEDICT and the cue table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from math import log
from pathlib import Path

from namt_core.sorted_rows import SortedRows
from namt_toolkit.formats.cedict import CedictEntry, read_entries
from namt_toolkit.formats.package_tables import read_table
from namt_toolkit.names.matching import fold_name

COMMON, PROPER, NOT_A_NAME = "common", "proper", "other"
"""Word classes besides the name types: lowercase, an untyped name, and capitalized but no name."""
BOUNDARY = "^"

_CLASS_PATTERNS = {
    NOT_A_NAME: r"language|ethnic|^\w+ dynast|festival|\bday\b|^\w+ism\b|constellation"
    r"|^[\w ]*(?:war|revolution)\b",
    "PER": r"\((?:c\. ?)?\d{2,4}(?: BC)?-|name\)",
    "ORG": r"company|corporation|manufacturer|brand|universit|college|institut|academy|agency"
    r"|newspaper|\bbank|ministry|committee|commission|association|party|organi[sz]ation|council"
    r"|airline|website|\bclub|\bteam|retailer|\bunion|nations|congress|\bgroup|reserve\b|daily",
    "LOC": r"\b(?:county|district|province|prefecture|river|lake|islands?|township|city|town"
    r"|capital|state|region|country|mountains?|mt|sea|ocean|republic|peninsula|strait)\b",
}
_NOT_A_NAME_GLOSS = re.compile(
    r"(?:Sino-|\w+-\w+ |[\w ]+(?:ese|ian|ish|an) (?:person|people)\b|[A-Z]\w+ and [A-Z])"
)
_FIRST_WORD = re.compile(r"[A-Z][a-z]+(?=$|[,/]| \()")
_BIGRAM_WEIGHT = 0.35
_LISTED_GIVEN_COUNT = 12
"""Pseudocount of each given-name character of the cue table."""
_UNSEEN_GIVEN_COUNT = 0.3
_RARE_SURNAME_LOG_PROBABILITY = -10.0
_UNSEEN_FOREIGN_LOG_PROBABILITY = -13.0


def build_lexicon(directory: Path) -> None:
    """Write the word classes, the character counts and the English vocabulary to `directory`."""
    classes: set[tuple[str, str]] = set()
    counts: Counter[tuple[str, str]] = Counter()
    english: Counter[str] = Counter()
    for entry in read_entries():
        source, syllables = entry.source, entry.reading.split()
        english.update(re.findall(r"(?<![\w'])[a-z]+\b", entry.glosses))
        if entry.glosses.startswith(("surname ", "two-character surname")):
            counts["surname", source] += 1
        elif len(source) > 1:
            word_class = _classify_entry(entry)
            classes.add((source, word_class))
            if word_class == "PER" and len(syllables) in (2, 3) and syllables[1][0].isupper():
                counts.update(("given", character) for character in source[1:])
            elif word_class != COMMON and _is_transliteration(entry):
                padded = BOUNDARY + source + BOUNDARY
                counts.update(("foreign", padded[i : i + 2]) for i in range(len(source) + 1))
    SortedRows(classes).save(directory / "classes.tsv")
    SortedRows((*key, count) for key, count in counts.items()).save(directory / "characters.tsv")
    SortedRows([word] for word in english).save(directory / "english.tsv")


def _classify_entry(entry: CedictEntry) -> str:
    first_gloss = entry.glosses.split("/")[0]
    is_capitalized = entry.reading[0].isupper()
    if not is_capitalized and not re.match(r"[A-Z]\w+ (?:of |for )?[A-Z]", first_gloss):
        return COMMON
    if _NOT_A_NAME_GLOSS.match(first_gloss):
        return NOT_A_NAME
    if len(entry.source) > 2 and entry.source[-1] in "局部署委会院":
        return "ORG"
    for text in (first_gloss, entry.glosses):
        for word_class, pattern in _CLASS_PATTERNS.items():
            is_applicable = text is first_gloss or word_class != NOT_A_NAME
            if is_applicable and re.search(pattern, text, re.IGNORECASE):
                return word_class if is_capitalized or word_class == "ORG" else COMMON
    if is_capitalized and entry.source[-1] in "宫殿园街门岛湾":
        return "LOC"
    return PROPER if is_capitalized and first_gloss[0].isupper() else COMMON


def _is_transliteration(entry: CedictEntry) -> bool:
    word = _FIRST_WORD.match(entry.glosses)
    pinyin = re.sub("[^a-z]", "", entry.reading.lower())
    return word is not None and entry.reading[1:].islower() and fold_name(word[0]) != pinyin


class Lexicon:
    """The tables that `build_lexicon` wrote to `directory`, and the cue words by class."""

    def __init__(self, directory: Path) -> None:
        self.cues: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for cue_class, words in read_table(__package__, "cues.tsv"):
            self.cues[cue_class] += tuple(words.split())
        self.classes = SortedRows.load(directory / "classes.tsv")
        self._english_rows = SortedRows.load(directory / "english.tsv")
        rows = SortedRows.load(directory / "characters.tsv")
        surnames, given, self._bigrams = (
            Counter({text: int(count) for text, count in rows.get(table)})
            for table in ("surname", "given", "foreign")
        )
        self.surnames = dict.fromkeys(surnames, _RARE_SURNAME_LOG_PROBABILITY) | _normalize_weights(
            (surname, (rank + 5) ** -1.3) for rank, surname in enumerate(self.cues["surname"])
        )
        given.update(dict.fromkeys(self.cues["given"], _LISTED_GIVEN_COUNT))
        self._given = _normalize_weights(given.items())
        self._unseen_given = log(_UNSEEN_GIVEN_COUNT / given.total())
        self.japanese_surnames = frozenset(self.cues["japanese_surname"])
        self._unigrams: Counter[str] = Counter()
        for bigram, count in self._bigrams.items():
            self._unigrams[bigram[1]] += count
        self._unigram_total = self._unigrams.total()
        self.phonetic_characters = {c for c, count in self._unigrams.items() if count > 1}
        """The characters that recur in transliterations."""

    @cached_property
    def english_words(self) -> set[str]:
        """The words that are lowercase in some gloss."""
        return {word for (word,) in self._english_rows}

    def score_given_name(self, text: str) -> float:
        """Return the log-probability of the characters of the given name `text`."""
        return sum(self._given.get(character, self._unseen_given) for character in text)

    def score_foreign_character(self, previous: str, character: str) -> float:
        """Return log P(`character` | `previous`) in a transliteration."""
        if character not in self.phonetic_characters:
            return _UNSEEN_FOREIGN_LOG_PROBABILITY
        bigram = self._bigrams[previous + character] / max(self._unigrams[previous], 5)
        unigram = self._unigrams[character] / self._unigram_total
        return log(_BIGRAM_WEIGHT * bigram + (1 - _BIGRAM_WEIGHT) * unigram)


def _normalize_weights(items: Iterable[tuple[str, float]]) -> dict[str, float]:
    weights = dict(items)
    total = sum(weights.values())
    return {key: log(weight / total) for key, weight in weights.items()}
