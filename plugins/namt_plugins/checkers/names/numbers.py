"""Detection of numbers and currencies that a translation changes, loses or adds."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

import regex

from namt_core.registry import create_component, load_installed_registry
from namt_toolkit.facts.quantities import Quantity, QuantityParser
from namt_toolkit.facts.quantity_comparison import find_missing_quantities
from namt_toolkit.glossaries.scripts import get_primary_language
from namt_toolkit.names.findings import Finding

_CHANGED_CONFIDENCE, _UNPAIRED_CONFIDENCE, _WEAK_CONFIDENCE = 0.85, 0.6, 0.3
_MAX_WORDED_VALUE = 10
"""A translation may express a number up to this by a word such as "both" or "trilateral"."""
_YEARS = (1900, 2100)
_NUMERAL = regex.compile(r"[\p{N}A-Za-z十百千万萬亿億]")
"""Occurs in any text with a number over 10, in digits, Latin words or Chinese numerals."""
_NAME_PREFIX = regex.compile(r"(?r)\p{Lu}\p{L}*-")
"""Ends where a number is part of a name, as in COVID-19."""
_DOLLARS = {"USD", "HKD", "TWD", "AUD", "CAD", "SGD", "NZD"}


def create_quantity_parser(language: str) -> QuantityParser | None:
    """Return the number parser for a language code, or None if it has none."""
    name = get_primary_language(language)
    if name not in load_installed_registry().list_names("language"):
        return None
    component = create_component("language", name)
    return component if isinstance(component, QuantityParser) else None


def iter_number_findings(
    line_number: int, source: str, target: str, parsers: Sequence[QuantityParser]
) -> Iterator[Finding]:
    """Yield the number findings of one line. `parsers` has the source's and the target's parser."""
    if not (source.strip() and target.strip()):
        return
    targets = parsers[1].find_quantities(target)
    # Parsing is slow, and most lines have nothing that could be reported.
    if not (any(quantity.is_certain for quantity in targets) or _NUMERAL.search(source)):
        return
    sources = parsers[0].find_quantities(source)
    targets = [
        q._replace(is_certain=False) if _NAME_PREFIX.match(target, 0, q.start) else q
        for q in targets
    ]
    for lost, added, confidence, reason in _iter_differences(sources, targets):
        yield Finding(
            line=line_number,
            problem="number",
            type=None,
            name=source[lost.start : lost.end] if lost else "",
            source_span=(lost.start, lost.end) if lost else None,
            found=target[added.start : added.end] if added else "",
            target_span=(added.start, added.end) if added else None,
            suggestion="",
            confidence=confidence,
            evidence="source",
            reason=reason,
            source_line=line_number,
        )


def _iter_differences(
    sources: Sequence[Quantity], targets: Sequence[Quantity]
) -> Iterator[tuple[Quantity | None, Quantity | None, float, str]]:
    """Yield (source quantity, target quantity, confidence, reason)."""
    all_lost, all_added = (
        # The numbers of one date or range share a span.
        list({quantity[:2]: quantity for quantity in find_missing_quantities(*sides)}.values())
        for sides in ((sources, targets), (targets, sources))
    )
    for is_date in (False, True):
        for lost, added in zip_longest(
            (q for q in all_lost if (q.kind == "date") == is_date),
            (q for q in all_added if (q.kind == "date") == is_date),
        ):
            if lost and added and _is_short_year(lost, added):
                continue
            if lost and added:
                yield lost, added, _CHANGED_CONFIDENCE, "The value differs from the source's."
            else:
                confidence = _UNPAIRED_CONFIDENCE if _is_fact(lost or added) else _WEAK_CONFIDENCE
                side = "translation" if lost else "source"
                yield lost, added, confidence, f"The {side} does not have this number."
    currencies = {value: set[str | None]() for q in sources for value in q.values}
    for quantity in sources:
        for value in quantity.values:
            currencies[value].add(quantity.currency)
    first_sources = {value: q for q in reversed(sources) for value in q.values}
    for quantity in targets:
        shared = min(quantity.values & currencies.keys(), default=None)
        if shared is not None and _has_other_currency(quantity.currency, currencies[shared]):
            reason = "The currency differs from the source's."
            yield first_sources[shared], quantity, _CHANGED_CONFIDENCE, reason


def _is_short_year(short: Quantity, full: Quantity) -> bool:
    """Return whether `short` is the last two digits of the year `full`, as in 80后."""
    year = min(full.values)
    return _YEARS[0] <= year <= _YEARS[1] and year % 100 in short.values and not short.unit


def _is_fact(quantity: Quantity) -> bool:
    """Return whether a correct translation needs `quantity` as a number. A date may be implied."""
    is_measure = bool(quantity.currency or quantity.unit == "percent")
    value = min(quantity.values)
    is_year = _YEARS[0] <= value <= _YEARS[1] and not quantity.unit
    return quantity.kind == "amount" and (is_measure or (value > _MAX_WORDED_VALUE and not is_year))


def _has_other_currency(currency: str | None, source_currencies: set[str | None]) -> bool:
    """Return whether `currency` contradicts all `source_currencies`. USD may be any dollar."""
    if currency is None or not source_currencies.isdisjoint([None, currency]):
        return False
    return not any(
        "USD" in (pair := {currency, other}) and pair <= _DOLLARS for other in source_currencies
    )
