"""Extracts the facts of a line, and compares those of a translation with its source's."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from namt_toolkit.facts.quantities import Quantity, QuantityParser
from namt_toolkit.facts.quantity_comparison import find_missing_quantities
from namt_toolkit.facts.word_classes import CURRENCY_CLASSES, HasWordClasses


@runtime_checkable
class FactLanguage(HasWordClasses, QuantityParser, Protocol):
    """A `language` component whose facts can be extracted."""


class Facts(NamedTuple):
    """The facts of one line. Only explicit ones can be lost or added, but all can be matched."""

    quantities: Sequence[Quantity]
    explicit_currencies: set[str]
    currencies: set[str]
    """The names of the currency classes with an explicit or related word."""
    explicit_negation_count: int
    negation_count: int


def extract_facts(language: FactLanguage, text: str) -> Facts:
    """Return the facts of the raw `text`."""
    words, word_classes = language.split_words(text), language.word_classes
    return Facts(
        language.find_quantities(text),
        *word_classes.find_classes(words, CURRENCY_CLASSES),
        *word_classes.count_negations(words),
    )


def count_missing_facts(facts: Facts, other: Facts) -> tuple[int, int, int]:
    """Return how many numbers, currencies and negations of `facts` are not in `other`."""
    return (
        len(find_missing_quantities(facts.quantities, other.quantities)),
        len(facts.explicit_currencies - other.currencies),
        max(0, facts.explicit_negation_count - other.negation_count),
    )
