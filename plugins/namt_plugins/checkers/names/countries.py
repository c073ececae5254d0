"""Country names in both languages, from Unicode CLDR."""

from functools import cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.core import get_global

from namt_core.name_table import strip_qualifier

_PSEUDO_REGIONS = ("EU", "EZ", "QO", "UN", "XA", "XB", "ZZ")


class Country(NamedTuple):
    """The names of a country or territory."""

    sources: frozenset[str]
    target: str
    is_home: bool
    """Whether the source language is its language, so that "the country" may refer to it."""


@cache
def load_countries(source_language: str, target_language: str) -> list[Country]:
    """Return the countries for two language codes, or `[]` if CLDR lacks either language."""
    source_code, target_code = (
        code.replace("-", "_") for code in (source_language, target_language)
    )
    try:
        locales = [Locale.parse(source_code)]
        targets = Locale.parse(target_code).territories
    except (UnknownLocaleError, ValueError):
        return []
    language = locales[0].language
    if language == "zh":
        locales = [Locale.parse(code) for code in ("zh_Hans", "zh_Hant", "zh_Hant_HK")]
    home_code = get_global("likely_subtags").get(language, "").rpartition("_")[2]
    return [
        Country(
            frozenset(strip_qualifier(locale.territories.get(code, target)) for locale in locales),
            strip_qualifier(target),
            code == home_code,
        )
        for code, target in targets.items()
        if code.isalpha() and code not in _PSEUDO_REGIONS
    ]
