"""Finds terms and their numbers in a translation."""

import re
from collections.abc import Iterator, Sequence
from unicodedata import normalize

import regex

from namt_toolkit.engines.terms import Term
from namt_toolkit.facts.quantities import QuantityParser

Span = tuple[int, int]

_SPACED_CHARACTER = r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]]"
_WORD_INTERIOR = regex.compile(_SPACED_CHARACTER * 2, regex.V1)
_NUMBER_INTERIOR = re.compile(r"\d[.,]\d")


def locate_terms(text: str, terms: Sequence[Term]) -> dict[Term, Span]:
    """Return a separate whole-word occurrence in `text` for each term that has one."""
    spans: dict[Term, Span] = {}
    for term in sorted(terms, key=lambda term: -len(term.target)):
        for start, end in _iter_occurrences(text, term.target):
            if all(end <= used[0] or used[1] <= start for used in spans.values()):
                spans[term] = start, end
                break
    return spans


def _iter_occurrences(text: str, phrase: str) -> Iterator[Span]:
    """Yield the spans of `phrase` that split neither a word nor a number."""
    # Not a pattern: `regex` can take minutes to prepare the search for a long, repetitive literal.
    start = -1
    while (start := text.find(phrase, start + 1)) >= 0:
        end = start + len(phrase)
        if not (
            any(_WORD_INTERIOR.fullmatch(text[max(i - 1, 0) : i + 1]) for i in (start, end))
            or _NUMBER_INTERIOR.fullmatch(text[max(start - 2, 0) : start + 1])
            or _NUMBER_INTERIOR.fullmatch(text[max(end - 1, 0) : end + 2])
        ):
            yield start, end


def find_violations(text: str, terms: Sequence[Term], parser: QuantityParser | None) -> list[Term]:
    """Return the `terms` that `text` lacks. `parser` is that of the language of `text`."""
    located = locate_terms(text, terms)
    unused = parser.find_quantities(text) if parser else []
    violations = []
    for term in terms:
        is_valid = bool(term.quantities) or term in located
        if term.quantities and not parser:
            if term not in located and not _has_same_digits(text, term):
                violations.append(term)
            continue
        for quantity in term.quantities:
            matches = (
                other
                for other in unused
                if quantity.matches(other) and quantity.currency in (None, other.currency)
            )
            if match := next(matches, None):
                unused.remove(match)
            elif term not in located or _is_rescaled(text, term, located[term], parser):
                is_valid = False
        if not is_valid:
            violations.append(term)
    return violations


def _is_rescaled(text: str, term: Term, span: Span, parser: QuantityParser | None) -> bool:
    """Return whether the context of `span` changes its value, as "million" after "5" does."""
    if not parser:
        return False
    in_context = parser.find_quantities(text)
    overlapping = [q for q in in_context if q.start < span[1] and span[0] < q.end]
    isolated = parser.find_quantities(term.target)
    return not all(any(map(quantity.matches, overlapping)) for quantity in isolated)


def _has_same_digits(text: str, term: Term) -> bool:
    """Return whether `text` has each numeral of `term`, with any separators."""

    def find_numerals(text: str) -> set[str]:
        numerals = re.findall(r"\d+(?:[.,]\d+|\s\d{3}\b)*", normalize("NFKC", text))
        return {re.sub(r"\D", "", numeral) for numeral in numerals}

    return find_numerals(term.source) <= find_numerals(text)
