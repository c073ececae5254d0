"""The glossary vocabulary of the installed `language` components."""

import re
import unicodedata
from functools import cache, lru_cache

from namt_core.registry import create_component, load_installed_registry
from namt_core.text import NAME_TYPES, NameType


@cache
def list_installed_languages() -> list[str]:
    """Return the codes of the installed `language` components."""
    return load_installed_registry().list_names("language")


@cache
def compile_pattern(*keys: str) -> re.Pattern[str]:
    """Return the case-insensitive union of `glossary_patterns[key]` over `keys` and languages."""
    tables = [
        create_component("language", code).glossary_patterns for code in list_installed_languages()
    ]
    alternatives = [table[key] for key in keys for table in tables if key in table]
    return re.compile("|".join(alternatives) or "(?!)", re.IGNORECASE)


def is_label(text: str, *names: str) -> bool:
    """Return whether the whole of `text` matches the pattern `label.NAME` for one of `names`."""
    return bool(compile_pattern(*(f"label.{name}" for name in names)).fullmatch(text))


@lru_cache(maxsize=1024)
def parse_name_type(label: str) -> NameType | None:
    """Return the name type that `label` denotes in any installed language, or None."""
    label = unicodedata.normalize("NFKC", label).rstrip(".")
    return next((name_type for name_type in NAME_TYPES if is_label(label, name_type)), None)
