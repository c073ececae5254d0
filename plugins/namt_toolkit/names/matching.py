"""Finds a name in a translation, ignoring case, accents and punctuation."""

import re
import unicodedata
from functools import cache

_WORD = re.compile(r"[a-z0-9]+")


@cache
def _fold_character(character: str) -> str:
    parts = unicodedata.normalize("NFKD", character)
    return "".join(part for part in parts if not unicodedata.combining(part)).casefold()


def _fold_text(text: str) -> str:
    return text.lower() if text.isascii() else "".join(map(_fold_character, text))


def fold_name(text: str) -> str:
    """Return the Latin words and numbers of `text`, lowercase, unaccented and space-separated."""
    return " ".join(_WORD.findall(_fold_text(text)))


def locate_name(name: str, line: str) -> list[tuple[int, int]]:
    """Return the character spans at which `name` occurs in `line` as whole words.

    A name without Latin letters or digits is matched literally.
    """
    if not (words := fold_name(name).split()):
        return [match.span() for match in re.finditer(re.escape(name), line)] if name else []
    pattern = f"(?<![a-z0-9]){'[^a-z0-9]+'.join(words)}(?![a-z0-9])"
    spans = [match.span() for match in re.finditer(pattern, _fold_text(line))]
    if not spans or line.isascii():
        return spans
    origins = [index for index, character in enumerate(line) for _ in _fold_character(character)]
    origins.append(len(line))
    # Include combining accents that follow the last letter.
    return [(origins[start], max(origins[end], origins[end - 1] + 1)) for start, end in spans]
