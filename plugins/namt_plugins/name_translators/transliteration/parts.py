"""Splits a name into parts at separators."""

import re

MAX_WORD_LENGTH = 12
"""In source characters."""

# Encoding conversion often turns a middle dot into a question mark.
_SEPARATOR = re.compile(r"([\s·.?-]+)")


def split_parts(name: str) -> list[str]:
    """Return the parts of `name` alternating with the separators between them."""
    return _SEPARATOR.split(name.strip(" ·.?-"))
