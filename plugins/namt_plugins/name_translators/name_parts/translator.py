"""The `name_parts` name translator."""

from __future__ import annotations

import re
from functools import cache
from math import log
from pathlib import Path
from typing import TYPE_CHECKING

from namt_core.text import Candidate, NameType
from namt_toolkit.names.candidates import get_name_lists, query_name_translators
from namt_toolkit.names.matching import fold_name
from namt_toolkit.names.surnames import get_surname_spellings

if TYPE_CHECKING:
    from namt_core.model import Model

_COMPOSED_PROBABILITY = 0.6
_COPY_PROBABILITY = 0.3
_INITIALS = re.compile(r"(?:[A-Z]\.?){1,3}")
_ORIGINS = ("cantonese", "taiwanese", "singaporean", "korean", "vietnamese")


class NamePartTranslator:
    """Translates "Mary J. Smith" as 玛丽·J·史密斯, from the model's name lists.

    A name with an unlisted word keeps its Latin spelling. So does a romanized Chinese, Korean or
    Vietnamese name, since its spelling does not determine its characters.
    """

    def load(self, directory: Path, model: Model) -> None:
        """Keep `model`, for its name lists."""
        self._model = model

    def translate(self, name: str, name_type: NameType, limit: int) -> list[Candidate]:
        """Return at most one candidate for a person, and none for another type or a listed name."""
        words = name.split()
        if name_type != "PER" or not words or limit < 1 or self._lookup_name(name):
            return []
        parts = [] if _is_romanized(words) else [self._translate_word(word) for word in words]
        if parts and all(parts) and not "".join(parts).isascii():
            return [Candidate("·".join(parts), log(_COMPOSED_PROBABILITY))]
        return [Candidate(" ".join(words), log(_COPY_PROBABILITY))]

    def _translate_word(self, word: str) -> str:
        if _INITIALS.fullmatch(word):
            return word.rstrip(".").replace(".", "·")
        parts = [self._lookup_name(part) for part in word.split("-")]
        return self._lookup_name(word) or ("-".join(parts) if all(parts) else "")

    def _lookup_name(self, name: str) -> str:
        candidates = query_name_translators(get_name_lists(self._model), name, "PER", 1)
        return candidates[0].text if candidates else ""


def _is_romanized(words: list[str]) -> bool:
    """Return whether `words` has an East Asian surname first, or is pinyin in either order."""
    letters = [fold_name(word).replace(" ", "") for word in words]
    syllables = _load_syllables()
    is_pinyin = all(
        any({word[:split], word[split:]} <= syllables for split in range(len(word)))
        for word in letters
    )
    has_surname = letters[0] in syllables or letters[-1] in syllables
    return (is_pinyin and has_surname) or words[0] in _load_surnames()


@cache
def _load_syllables() -> set[str]:
    """Return the toneless pinyin syllables, and the empty string."""
    from pypinyin.pinyin_dict import pinyin_dict

    readings = {reading for row in pinyin_dict.values() for reading in row.split(",")}
    return {"", *map(fold_name, readings)} - {"m", "n", "ng"}


@cache
def _load_surnames() -> set[str]:
    tables = map(get_surname_spellings, _ORIGINS)
    return {text for table in tables for spellings in table.values() for text in spellings}
