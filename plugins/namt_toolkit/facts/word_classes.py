"""The words that state facts in a language, as its `language` component declares them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol, runtime_checkable

from namt_core.registry import create_component, load_installed_registry

NEGATION, NUMBER = "negation", "number"
"""The names of the classes that have special handling."""
CASUALTY_CLASSES = ("death", "injury", "casualty")
CURRENCY_CLASSES = ("dollar", "yuan", "euro", "pound", "yen", "other_currency")

NO_MATCH = "(?!)"


class WordClass(NamedTuple):
    """Two regular expressions, each of which must match a whole lowercase word."""

    explicit: str
    """The words that always state the fact, such as "not"."""
    related: str = NO_MATCH
    """Other words that can translate an explicit word, such as "lack" or "unclear"."""


@dataclass(frozen=True)
class WordClasses:
    """The word classes of one language. All patterns are for normalized, lowercase words.

    Attributes:
        classes: The classes by name. One is enforced if both languages have it. The built-in names
            are "negation", "number", "thousand", "large_magnitude", "comparison",
            `CASUALTY_CLASSES` and `CURRENCY_CLASSES`.
        non_negating: Matches, in space-joined words, a construction whose negators do not negate.
        bound_negators: The words that negate the following word, and must not be moved without it.
        common_capitalized: Matches a word that is capitalized but is not a name.
        amount_contexts: For "difference" (rose by 5) and "result" (rose to 5), matches the
            space-joined words from a verb of change up to, but excluding, its amount.
        amount_prepositions: For the same two keys, the word that precedes such an amount.
        non_comparative: Matches, in space-joined words that end with a space, a word that means
            "less than" before an amount, where it is a plain negation.
        comparative_marker: The word that such a negation must not become, as "than".
    """

    classes: Mapping[str, WordClass] = field(default_factory=dict)
    non_negating: str = NO_MATCH
    bound_negators: frozenset[str] = frozenset()
    common_capitalized: str = NO_MATCH
    amount_contexts: Mapping[str, str] = field(default_factory=dict)
    amount_prepositions: Mapping[str, str] = field(default_factory=dict)
    non_comparative: str = NO_MATCH
    comparative_marker: str = ""

    def find_classes(self, words: Sequence[str], names: Sequence[str]) -> tuple[set[str], set[str]]:
        """Return the `names` that have an explicit word in `words`, and those that have any."""
        explicit_names, matched_names = set(), set()
        for name in self.classes.keys() & names:
            explicit, any_word = self._patterns[name]
            if matched_words := list(filter(any_word.fullmatch, words)):
                matched_names.add(name)
                if any(map(explicit.fullmatch, matched_words)):
                    explicit_names.add(name)
        return explicit_names, matched_names

    def count_negations(self, words: Sequence[str]) -> tuple[int, int]:
        """Return the number of explicit negators in `words`, and of explicit or related ones."""
        if NEGATION not in self.classes:
            return 0, 0
        explicit, any_negative = self._patterns[NEGATION]
        negative_words = list(filter(any_negative.fullmatch, words))
        if not any(map(explicit.fullmatch, negative_words)):
            return 0, len(negative_words)
        remaining_words = re.sub(self.non_negating, " ", " ".join(words)).split()
        return len(list(filter(explicit.fullmatch, remaining_words))), len(negative_words)

    @cached_property
    def _patterns(self) -> dict[str, tuple[re.Pattern[str], re.Pattern[str]]]:
        """For each class, the pattern of its explicit words, and that of all its words."""
        return {
            name: (re.compile(explicit), re.compile(f"{explicit}|{related}"))
            for name, (explicit, related) in self.classes.items()
        }


@runtime_checkable
class HasWordClasses(Protocol):
    """A `language` component that declares which of its words state facts."""

    word_classes: WordClasses
    script_pattern: str
    """A regular expression for about one word in its script, by which texts are recognized."""

    def split_words(self, text: str) -> list[str]:
        """Return the normalized, lowercase words and punctuation marks of the raw `text`."""


@runtime_checkable
class KnowsProperNouns(Protocol):
    """A `writer` component that can tell names from other words."""

    def is_proper_noun(self, word: str) -> bool:
        """Return whether the lowercase token `word` is nearly always part of a name."""


def find_language(code: str) -> object | None:
    """Return the `language` component for `code`, such as zh or zh-TW, or None."""
    names = load_installed_registry().list_names("language")
    name = next((name for name in (code, code.partition("-")[0]) if name in names), None)
    return create_component("language", name) if name else None


def get_word_classes(code: str) -> WordClasses:
    """Return the word classes of the language `code`. They are empty if no plugin declares any."""
    language = find_language(code)
    return language.word_classes if isinstance(language, HasWordClasses) else WordClasses()
