"""Recognition of pinyin in all its readings. Text without Han characters has no reading."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import compress

import regex

from namt_toolkit.names.matching import fold_name

HAN = regex.compile(r"\p{Han}")
MAX_NAME_LETTERS = 48

_SYLLABLE = (
    r"(?:[zcs]h|[jqx](?=[iu])|[bpmfdtnlgkhrzcsyw])"
    r"(?:[iu]?a(?:ng?)?|u?ai|i?ao|[iu]?e|ei|eng?|i(?:ng?|u)?|i?ong|ou?|u[ino]?)"
    r"|a(?:ng?|[io])?|e[nr]?|ou"
)
_ONE_OR_TWO_SYLLABLES = re.compile(f"(?:{_SYLLABLE}){{1,2}}")


def is_pinyin_word(letters: str) -> bool:
    """Return whether the lowercase `letters` have the form of a pinyin surname or given name."""
    return bool(_ONE_OR_TWO_SYLLABLES.fullmatch(letters))


@lru_cache(maxsize=20_000)
def get_readings(character: str) -> tuple[str, ...]:
    """Return the toneless readings of `character`, the most common first. ü is written u."""
    if not HAN.match(character):
        return ()
    # Deferred: the import takes 0.4 s.
    from pypinyin.pinyin_dict import pinyin_dict

    readings = pinyin_dict.get(ord(unicodedata.normalize("NFC", character)[0]), "").split(",")
    return tuple(dict.fromkeys(filter(None, map(fold_name, readings))))


def split_syllables(text: str, letters: str) -> tuple[str, ...] | None:
    """Return `letters` as one reading per character of `text`, or None if it is no reading."""
    readings = _iter_prefix_readings(text, 0, letters)
    return next((syllables for syllables in readings if len(syllables) == len(text)), None)


def find_read_spans(text: str, letters: str, window: range) -> list[tuple[int, int]]:
    """Return the spans of `text` that start in `window` and can be read as `letters`."""
    is_start = map(letters.startswith, map(get_readings, text[window.start : window.stop]))
    return [
        (start, start + len(syllables))
        for start in compress(window, is_start)
        for syllables in _iter_prefix_readings(text, start, letters)
    ]


def _iter_prefix_readings(text: str, start: int, letters: str) -> Iterator[tuple[str, ...]]:
    """Yield the splits of `letters` into readings of consecutive characters from `start`."""
    if not letters:
        yield ()
    elif start < len(text) and len(letters) <= MAX_NAME_LETTERS:
        for reading in get_readings(text[start]):
            if letters.startswith(reading):
                for rest in _iter_prefix_readings(text, start + 1, letters[len(reading) :]):
                    yield reading, *rest
