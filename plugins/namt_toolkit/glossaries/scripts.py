"""Language codes and writing systems, which decide the direction of a glossary.

The code `und` stands for any language, and `und-Latn` for any in the Latin script.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import islice

import regex

from namt_core.glossary_entries import LanguagePair

ANY_LANGUAGE, LATIN = "und", "Latn"
SAMPLE_SIZE = 1000
"""The number of lines or rows from which a script is inferred."""

_UNICODE_SCRIPTS = {
    **dict.fromkeys(["Hans", "Hant"], "Hani"),
    **{"Jpan": "Hani Hira Kana", "Kore": "Hang"},
}
_INFERRED_SCRIPTS = ("Hani", "Hang", "Cyrl", "Arab", "Grek", "Hebr", "Deva", "Thai")
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,4}){0,2}", re.IGNORECASE)


def get_primary_language(code: str) -> str:
    """Return `code` in lowercase without its script and region: zh for zh-Hans or ZH_CN."""
    return re.split("[-_]", code.lower())[0]


@cache
def load_language_names() -> dict[str, str]:
    """Return the code of each language by its lowercase English name."""
    from babel import Locale

    return {name.lower(): code for code, name in Locale("en").languages.items() if code.isalpha()}


def parse_language_tag(text: str) -> str | None:
    """Return the primary language of a tag such as en-US, or None if `text` is not a tag."""
    match = _LANGUAGE_TAG.fullmatch(text)
    return match[1].lower() if match and get_script(match[1].lower()) else None


@lru_cache(maxsize=1024)
def get_script(code: str) -> str | None:
    """Return the space-separated Unicode script codes of the language `code`, or None."""
    from babel.core import get_global

    language = get_primary_language(code)
    tag = code if language == ANY_LANGUAGE else get_global("likely_subtags").get(language, "")
    subtags = re.split("[-_]", f"{code}-{tag}")[1:]
    script = next((subtag.title() for subtag in subtags if len(subtag) == 4), None)
    return _UNICODE_SCRIPTS.get(script, script) if script else None


def matches_language(code: str, expected_code: str) -> bool:
    """Return whether the language `code` is `expected_code`, or one that it stands for."""
    if get_primary_language(expected_code) == ANY_LANGUAGE:
        return get_script(expected_code) in (None, get_script(code))
    return get_primary_language(code) == get_primary_language(expected_code)


@cache
def _compile_script_pattern(script: str) -> regex.Pattern[str]:
    # Terms in every script embed Latin words, so Latin text must start with a Latin letter.
    if script == LATIN:
        return regex.compile(r"^\P{L}*+\p{Latin}")
    return regex.compile("|".join(rf"\p{{Script={name}}}" for name in script.split()))


def has_script(text: str, script: str | None) -> bool:
    """Return whether `text` is written in `script`. Any text matches None."""
    return script is None or bool(_compile_script_pattern(script).search(text))


def guess_languages(lines: Iterable[str], min_share: float = 0.5) -> LanguagePair:
    """Return a language pair whose source is any language in the script of `lines`.

    The script is Latin unless over `min_share` of the lines that have letters contain another.
    """
    sample = list(islice((line for line in lines if any(map(str.isalpha, line))), SAMPLE_SIZE))
    for script in _INFERRED_SCRIPTS:
        if sum(has_script(line, script) for line in sample) > min_share * len(sample):
            return f"{ANY_LANGUAGE}-{script}", f"{ANY_LANGUAGE}-{LATIN}"
    return f"{ANY_LANGUAGE}-{LATIN}", ANY_LANGUAGE
