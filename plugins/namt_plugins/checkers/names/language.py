"""Target-language word lists and string comparison for name matching."""

import re
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from functools import lru_cache
from importlib.resources import files

from namt_toolkit.formats.package_tables import read_table
from namt_toolkit.names.matching import fold_name

_MIN_STEM_LENGTH = 4


class Language:
    """Word lists for a language code; empty if `languages/` has no file for it."""

    def __init__(self, code: str) -> None:
        name = f"languages/{re.split('[-_]', code)[0]}.tsv"
        lists: dict[str, list[str]] = defaultdict(list)
        if files("namt_plugins.checkers.names").joinpath(name).is_file():
            for kind, words in read_table("namt_plugins.checkers.names", name):
                lists[kind] += words.split()
        self.person_pronouns = set(lists["pronouns_of_people"])
        self.non_person_pronouns = set(lists["pronouns_of_things"])
        self.possessives = set(lists["possessives"])
        self.possessive_markers = set(lists["marks_of_possession"])
        self.stopwords = {*lists["plain"], *self.person_pronouns, *self.non_person_pronouns}
        self.generic_words = set(lists["generic"])
        self.institution_words = set(lists["institutions"])
        self._sounds = _parse_substitutions(lists["sounds"])
        self._endings = tuple(lists["adjective_endings"])
        self._adjectives = {pair.replace("s:", ":") for pair in lists["adjectives"]}
        self._spellings = _parse_substitutions(lists["spellings"])
        self.letters = lru_cache(maxsize=100_000)(self._normalize_text)
        self._get_sound_key = lru_cache(maxsize=100_000)(self._compute_sound_key)

    def _normalize_text(self, text: str) -> str:
        """Strip case, accents, spaces and punctuation, and standardize spelling variants."""
        letters = fold_name(text) or "".join(filter(str.isalnum, text.casefold()))
        for pattern, replacement in self._spellings:
            letters = pattern.sub(replacement, letters)
        return letters.replace(" ", "")

    def sounds_alike(self, first: str, second: str) -> bool:
        """Return whether two normalized spellings sound the same, as "wahway" and "huawei" do."""
        return self._get_sound_key(first) == self._get_sound_key(second)

    def _compute_sound_key(self, letters: str) -> str:
        for pattern, replacement in self._sounds:
            letters = pattern.sub(replacement, letters)
        return re.sub(r"(.)\1+", r"\1", letters)

    def strip_generic_words(self, name: str) -> str:
        """Return `name` without words such as "Inc." and "Province"."""
        return " ".join(w for w in name.split() if self.letters(w) not in self.generic_words)

    def list_distinctive_words(self, name: str) -> list[str]:
        """Return the normalized words of `name` that tell it from other names of its kind."""
        words = [self.letters(word) for word in re.split(r"[\s-]+", name)]
        common_words = (self.stopwords, self.generic_words, self.institution_words)
        return [word for word in words if word and not any(word in row for row in common_words)]

    def is_adjective(self, word: str, name: str) -> bool:
        """Return whether `word` is the adjective of `name`, as "chinese" is of "china"."""
        if word == name or f"{word.removesuffix('s')}:{name}" in self._adjectives:
            return word != name
        if not word.startswith(name[:_MIN_STEM_LENGTH]):
            return False
        stem_length = max(size for size in range(len(name) + 1) if word.startswith(name[:size]))
        long_enough = (
            stem_length >= max(_MIN_STEM_LENGTH, len(name) - 2) and len(word) >= len(name) - 1
        )
        return (
            long_enough
            and word.endswith(self._endings)
            and (word[stem_length:] in self._endings or word[stem_length - 1 :] in self._endings)
        )


def _parse_substitutions(pairs: list[str]) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pair.split(":")[0]), pair.split(":")[1]) for pair in pairs]


@lru_cache(maxsize=100_000)
def compute_similarity(first: str, second: str) -> float:
    """Return the Ratcliff-Obershelp similarity of two strings, in [0, 1]."""
    return SequenceMatcher(None, first, second, autojunk=False).ratio()


def get_stem(letters: str) -> str:
    """Return the prefix of a word that its inflected forms usually share."""
    return letters[: _MIN_STEM_LENGTH + 2]


def is_abbreviation(letters: str, name: str) -> bool:
    """Return whether `letters` consists of initials of `name`, in any order (CCP and CPC)."""
    initials = Counter(word[0] for word in fold_name(name).split())
    return len(letters) > 1 and Counter(letters) <= initials
