"""The types that the rules of the number grammar share."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from namt_plugins.languages.chinese.numerals import Numeral, match_numeral
from namt_toolkit.facts.quantities import Quantity, QuantityKind

MASK = "\0"
"""Replaces each character that the grammar must not parse, such as those of a URL."""


class NumberTranslation(NamedTuple):
    """The English translations and the values of one number expression."""

    texts: Sequence[str]
    """Equivalent translations, the most common first."""
    quantities: Sequence[Quantity]
    """Its numbers. Their offsets are unset."""
    prepositions: Sequence[str] = ()
    """Prepositions that English may require before the expression and Chinese omits."""
    is_certain: bool = True
    """False if the characters may have a non-numeric meaning."""


@cache
def _compile_pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


@dataclass
class Cursor:
    """A position in a text, which advances over the input that it accepts."""

    text: str
    offset: int

    def peek(self, pattern: str) -> re.Match[str] | None:
        """Match `pattern` at the position without advancing."""
        return _compile_pattern(pattern).match(self.text, self.offset)

    def accept(self, pattern: str) -> str:
        """Advance over and return the match of `pattern`, or return "" if there is none."""
        match = self.peek(pattern)
        self.offset = match.end() if match else self.offset
        return match[0] if match else ""

    def accept_numeral(self) -> Numeral | None:
        """Advance over and return the longest numeral, or return None if there is none."""
        numeral = match_numeral(self.text, self.offset)
        self.offset += len(numeral.text) if numeral else 0
        return numeral


NumberRule = Callable[[Cursor], NumberTranslation | None]
"""Advances the cursor over one expression, or returns None with the cursor at any position."""


def build_pattern_rule(
    pattern: str, translate: Callable[[re.Match[str]], NumberTranslation | None]
) -> NumberRule:
    """Return a rule that applies `translate` to the match of `pattern`."""

    def apply_rule(cursor: Cursor) -> NumberTranslation | None:
        match = _compile_pattern(pattern).match(cursor.text, cursor.offset)
        if match is None:
            return None
        cursor.offset = match.end()
        return translate(match)

    return apply_rule


def build_quantity(kind: QuantityKind, *values: Decimal | int, is_certain: bool = True) -> Quantity:
    """Return a quantity without offsets that any of `values` expresses."""
    return Quantity(0, 0, frozenset(map(Decimal, values)), kind=kind, is_certain=is_certain)
