"""English number formatting, with the tokenization of the `latin` tokenizer."""

import re
from decimal import Decimal

from namt_toolkit.facts.english_words import SCALES

_NUMBER_SHAPES = re.compile(
    r"(?P<year>(?:19|20)\d\d)|(?P<whole>\d{2,})|(?P<thousands>\d+,[\d,.]+)|(?P<decimal>\d+\.\d+)"
    r"|(?P<ordinal>\d+(?:st|nd|rd|th))|(?P<time>\d+:\d\d)"
)
_LM_SUBSTITUTES = {
    "year": "2010",
    "whole": "20",
    "thousands": "10,000",
    "decimal": "1.5",
    "ordinal": "20th",
    "time": "10:30",
}


def format_digits(number: Decimal) -> str:
    """Format `number` with thousands separators and without trailing zeros."""
    return f"{number.normalize():,f}"


def format_with_scale(number: Decimal) -> str:
    """Format `number` as in "350 million", if that needs few decimal places."""
    for name in ("trillion", "billion", "million"):
        if number >= SCALES[name]:
            coefficient = format_digits(number / SCALES[name])
            if len(coefficient.partition(".")[2]) <= (4 if name == "million" else 6):
                return f"{coefficient} {name}"
            break
    return format_digits(number)


def format_order_of_magnitude(number: Decimal) -> list[str]:
    """Return the phrases for several times the power of ten `number`, as "tens of thousands"."""
    for name, magnitude in SCALES.items():
        if number >= magnitude:
            prefix = {1: "", 10: "tens of ", 100: "hundreds of "}.get(int(number / magnitude))
            if prefix is None:
                return [f"thousands of {name}s"]
            return [f"{prefix}{name}s", *([] if prefix else [f"several {name}"])]
    return ["hundreds", "several hundred"] if number >= 100 else ["dozens", "several dozen"]


def format_ordinal(number: int) -> str:
    """Return `number` with its ordinal suffix, as in "22nd"."""
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{'th' if 10 < number % 100 < 14 else suffix}"


def get_lm_substitute(word: str) -> str | None:
    """Return a frequent number of the same shape as `word`, or None if it has no known shape.

    The language model scores the substitute, because most individual numbers are unseen.
    """
    match = _NUMBER_SHAPES.fullmatch(word)
    return _LM_SUBSTITUTES[str(match.lastgroup)] if match else None
