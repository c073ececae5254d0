"""Compares the language codes that files declare with those of a model."""

import re
from functools import lru_cache

from babel.core import get_global

from namt_core.errors import NamtError


@lru_cache(maxsize=256)
def get_base_language(code: str) -> str:
    """Return the canonical primary subtag of `code`: zh for zh-Hans, ZH_tw or zho."""
    subtag = re.split(r"[-_@.]", code.strip().lower())[0]
    return get_global("language_aliases").get(subtag, subtag).partition("_")[0]


def is_same_language(code: str, other_code: str) -> bool:
    """Return whether the two codes have the same base language."""
    return get_base_language(code) == get_base_language(other_code)


def require_language(declared: str | None, expected: str, field: str, name: str) -> None:
    """Raise `NamtError` if `declared`, the `field` of the file `name`, is another language."""
    language = get_base_language(declared or "")
    is_specific = len(language) in (2, 3) and language not in ("und", "mul")
    if is_specific and not is_same_language(language, expected):
        raise NamtError(
            f"{name} has the {field} '{declared}', but the model's is '{expected}'. "
            f"Use a model for the file's languages, or correct its {field}."
        )
