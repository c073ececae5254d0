"""Generates a line's competing words and names, scored by a class-based unigram model."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from math import log

import regex
import rjieba

from namt_core.text import NAME_TYPES, NameType
from namt_plugins.taggers.gazetteer.context import LineContext, index_context_cues
from namt_plugins.taggers.gazetteer.lattice import Arc
from namt_plugins.taggers.gazetteer.lexicon import BOUNDARY, COMMON, NOT_A_NAME, PROPER, Lexicon
from namt_toolkit.names.list_index import ListIndex

_RUN = regex.compile(r"(?P<han>\p{Han}+)|(?P<latin>[A-Za-z][A-Za-z0-9&]*)|.", regex.DOTALL)
_MAX_WORD_LENGTH = 12
_MAX_UNSUFFIXED_LENGTH = 7
"""A longer string is looked up only if it ends in a place or organization suffix."""
_MAX_FOREIGN_LENGTH = 8
_LOG_TOTAL_FREQUENCY = log(60e6)
_UNKNOWN_CHARACTER_SCORE = -16.0
_JIEBA_TYPES: dict[str, NameType] = {"nr": "PER", "nrt": "PER", "nrfg": "PER", "ns": "LOC"}
_JIEBA_TYPES["nt"] = "ORG"

# Log priors of the name classes.
_CHINESE_PERSON_SCORES = {1: -8.0, 2: -5.5}
"""By the length of the given name."""
_MARRIED_NAME_SCORE, _JAPANESE_SCORE, _JAPANESE_GIVEN_SCORE = -9.0, -12.0, -4.0
_TITLED_CHARACTER_SCORE = -4.5
_FOREIGN_SCORE = -6.0
_SHORT_FOREIGN_PENALTY = 1.5
_NEW_LOCATION_SCORE = -9.5
_LISTED_SCORES = {2: -17.0, 3: -16.0}
_LONG_LISTED_SCORE = -15.0
_FOREIGN_LOCATION_PENALTY = 0.5
_PRUNING_MARGIN = 12.0
"""An unlisted name is dropped if it scores this much less than its separate characters."""
_AMBIGUOUS_PENALTY = 3.5
"""For the name reading of a word that is also a common word."""
_UNCONFIRMED_PENALTY = 1.0
"""For a name that only jieba's tag supports."""
_DIRECTIONS = tuple("上下里内外边岸郊")
_FUNCTION_WORD = re.compile("[的了是在和与及等对把被从到为将也都就而或这那有个各该本全我其不没很]")

WordReading = tuple[float, NameType | None, str]
"""The `score`, `type` and `tag` of an `Arc`."""


class ArcGenerator:
    """Builds lattices from jieba's dictionary, `lexicon` and the name `lists`."""

    def __init__(self, lexicon: Lexicon, lists: ListIndex) -> None:
        self._lexicon, self._cues, self._lists = lexicon, lexicon.cues, lists
        self._ends_of_person = self._cues["after_person"] + self._cues["predicate"]
        self._suffixes = self._cues["organization"] + self._cues["location"]
        self._context_cues = index_context_cues(self._cues)
        self._surname_initials = {s[0] for s in (*lexicon.surnames, *lexicon.japanese_surnames)}
        self._get_entry = lru_cache(maxsize=100_000)(self._compute_entry)
        self._score_foreign = lru_cache(maxsize=100_000)(lexicon.score_foreign_character)

    def generate_arcs(self, text: str) -> list[Arc]:
        """Return the arcs of the normalized `text`, sorted by start."""
        arcs, context = [], LineContext(text, self._context_cues)
        for run in _RUN.finditer(text):
            if run.lastgroup == "han":
                arcs += self._generate_run_arcs(text, run.start(), run.end(), context)
            else:
                arcs.append(Arc(run.start(), run.end(), 0.0, None, "eng" if run.lastgroup else "x"))
        return arcs

    def _generate_run_arcs(
        self, text: str, run_start: int, run_end: int, context: LineContext
    ) -> list[Arc]:
        run, arcs = text[run_start:run_end], []
        prefixes = {word[:end] for word in rjieba.cut_all(run) for end in range(2, len(word))}
        characters = [self._get_entry(character)[0][0] for character in run]
        totals = list(accumulate((score for score, _, _ in characters), initial=0.0))
        for offset, reading in enumerate(characters):
            start, window = run_start + offset, run[offset : offset + _MAX_WORD_LENGTH]
            if start in context.title_ends and (
                length := self._match_titled_person(text, start, window)
            ):
                arcs.append(Arc(start, start + length, _TITLED_CHARACTER_SCORE * length, "PER"))
            arcs.append(Arc(start, start + 1, *reading))
            word_lengths = [1]
            for length in range(2, len(window) + 1):
                readings, is_prefix = self._get_entry(word := window[:length])
                for score, name_type, tag in readings:
                    if name_type:
                        score += context.score_span(start, start + length, name_type)
                    else:
                        word_lengths.append(length)
                    arcs.append(Arc(start, start + length, score, name_type, tag))
                if not is_prefix and word not in prefixes:
                    break
            for length, score, name_type in self._list_unlisted_names(window):
                score -= _AMBIGUOUS_PENALTY * (length in word_lengths)
                score += context.score_span(start, start + length, name_type)
                if score + _PRUNING_MARGIN > totals[offset + length] - totals[offset]:
                    arcs.append(Arc(start, start + length, score, name_type))
        return arcs

    def _match_titled_person(self, text: str, start: int, window: str) -> int:
        """Return the length of the string of non-words between `start` and a verb, or 0."""
        for length in range(2, min(_MAX_FOREIGN_LENGTH, len(window)) + 1):
            if text.startswith(self._ends_of_person, start + length):
                name = window[:length]
                pairs = (name[offset : offset + 2] for offset in range(length - 1))
                has_word = any([COMMON] in self._lexicon.classes.get(pair) for pair in pairs)
                return 0 if has_word or _FUNCTION_WORD.search(name) else length
        return 0

    def _iter_native_people(self, window: str) -> Iterator[tuple[int, float]]:
        """Yield (length, score) for the Chinese and Japanese names that begin `window`."""
        lexicon, surnames = self._lexicon, self._lexicon.surnames
        for split in range(1, min(4, len(window))):
            surname, rest = window[:split], window[split:]
            if rest.startswith(("先生", "女士", "小姐", "某")) and surname in surnames:
                yield split, surnames[surname] + _CHINESE_PERSON_SCORES[2]
            elif surname in surnames:
                for length, prior in list(_CHINESE_PERSON_SCORES.items())[: len(rest)]:
                    given_score = lexicon.score_given_name(rest[:length])
                    yield split + length, prior + surnames[surname] + given_score
            elif split == 2 and len(rest) > 1 and all(c in surnames for c in surname):
                score = _MARRIED_NAME_SCORE + surnames[surname[0]] + surnames[surname[1]]
                yield 4, score + lexicon.score_given_name(rest[:2])
            if surname in lexicon.japanese_surnames:
                yield split, _JAPANESE_SCORE + _JAPANESE_GIVEN_SCORE
                score = _JAPANESE_SCORE
                for length, character in enumerate(rest[:3], split + 1):
                    is_typical = character in self._cues["japanese_given"]
                    score += (
                        _JAPANESE_GIVEN_SCORE
                        if is_typical
                        else lexicon.score_given_name(character) - 1
                    )
                    yield length, score

    def _list_unlisted_names(self, window: str) -> list[tuple[int, float, NameType]]:
        """Return (length, score, type) for the unlisted names that may begin `window`."""
        names: list[tuple[int, float, NameType]] = []
        if window[0] in self._surname_initials:
            names += [(length, score, "PER") for length, score in self._iter_native_people(window)]
        phonetic, score_foreign = self._lexicon.phonetic_characters, self._score_foreign
        score, previous, unseen_count = _FOREIGN_SCORE, BOUNDARY, 0
        for length, character in enumerate(window[:_MAX_FOREIGN_LENGTH], 1):
            unseen_count += character not in phonetic
            if unseen_count > 1:
                break
            score += score_foreign(previous, character)
            previous = character
            if length > 1:
                total = score + score_foreign(character, BOUNDARY)
                total -= _SHORT_FOREIGN_PENALTY * (length == 2)
                names += (length, total, "PER"), (length, total - _FOREIGN_LOCATION_PENALTY, "LOC")
        suffixes = self._cues["new_location"]
        if window.startswith(suffixes, 2) and not _FUNCTION_WORD.search(window, 0, 2):
            score = _NEW_LOCATION_SCORE + self._lexicon.score_given_name(window[:2])
            names += [(2 + len(s), score, "LOC") for s in suffixes if window.startswith(s, 2)]
        return names

    def _compute_entry(self, word: str) -> tuple[tuple[WordReading, ...], bool]:
        """Return the readings of `word`, and whether a word class or a list may extend it."""
        if len(word) == 1:
            score, tag = _look_up_jieba_word(word)
            return ((score or _UNKNOWN_CHARACTER_SCORE, None, tag),), True
        may_have_class = self._lexicon.classes.has_prefix(word)
        may_be_listed = self._lists.has_prefix(word)
        readings: tuple[WordReading, ...] = ()
        if len(word) <= _MAX_UNSUFFIXED_LENGTH or word.endswith(self._suffixes):
            classes = {c for (c,) in self._lexicon.classes.get(word)} if may_have_class else set()
            listed = self._lists.get_types(word) if may_be_listed else set()
            readings = self._compute_readings(word, classes, listed)
        return readings, may_have_class or may_be_listed

    def _compute_readings(
        self, word: str, classes: set[str], listed: set[NameType]
    ) -> tuple[WordReading, ...]:
        score, tag = _look_up_jieba_word(word)
        is_known = score is not None
        if not is_known and not classes and not listed:
            return ()
        listed_score = _LISTED_SCORES.get(len(word), _LONG_LISTED_SCORE)
        tagged_type = _JIEBA_TYPES.get(tag)
        types = [t for t in NAME_TYPES if t in classes] or sorted(listed)
        if not types and PROPER in classes and tagged_type and self._has_name_shape(word, tag):
            types = [tagged_type]
        if tagged_type in types:
            types = [tagged_type]
        word_score = listed_score if score is None else score
        # A name list has many rare names that are also everyday words.
        is_common = bool(classes & {COMMON, NOT_A_NAME}) or (
            not classes and is_known and not tagged_type and tag not in ("nz", "j")
        )
        if not types:
            if classes or not tagged_type:
                return ((word_score, None, tag),)
            name_type = tagged_type if self._has_name_shape(word, tag) else None
            return ((word_score - _UNCONFIRMED_PENALTY, name_type, tag),)
        if not is_common:
            return tuple((max(word_score, listed_score), t, tag) for t in types)
        is_confirmed = tagged_type in classes and tagged_type != "PER"
        name_score = word_score + 1 if is_confirmed else listed_score - _AMBIGUOUS_PENALTY
        return ((word_score, None, tag), *((name_score, t, tag) for t in types))

    def _has_name_shape(self, word: str, tag: str) -> bool:
        """Return whether `word` confirms jieba's name `tag`, which many plain phrases also have."""
        lexicon = self._lexicon
        prefix_classes, suffix_classes = (
            {row[0] for part in parts for row in lexicon.classes.get(part)}
            for parts in ([word[:end] for end in range(2, len(word))], [word[-2:]])
        )
        starts_with_name = bool(prefix_classes - {COMMON, NOT_A_NAME})
        if tag == "nt":
            return starts_with_name or word.startswith(lexicon.cues["national"])
        if COMMON in prefix_classes and not starts_with_name:
            return False
        if tag == "ns":
            return len(word) > 2 or not word.endswith(_DIRECTIONS)
        if len(word) == 3 and word[0] in lexicon.cues["surname"]:
            return COMMON not in suffix_classes or word[0] in lexicon.cues["surname"][:10]
        is_phonetic = lexicon.phonetic_characters.issuperset(word)
        return len(word) > 2 and is_phonetic and COMMON not in suffix_classes


def _look_up_jieba_word(word: str) -> tuple[float | None, str]:
    """Return the log-probability and the tag of `word`, or (None, "") if jieba lacks it."""
    if not rjieba.has_word(word):
        return None, ""
    score = log(max(rjieba.suggest_freq(word), 1)) - _LOG_TOTAL_FREQUENCY
    return score, rjieba.tag(word, False)[0][1]
