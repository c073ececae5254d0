"""Finds the titles of works and media, which Chinese encloses in 《》."""

import re
from collections.abc import Iterator, Sequence

from namt_core.contracts import NameList
from namt_core.text import Name

_TITLE = re.compile("(?<=《)[^《》]{2,40}(?=》)")
_CONFIDENCE = 0.9


def find_listed_titles(text: str, lists: Sequence[NameList], offset: int = 0) -> Iterator[Name]:
    """Yield the titles in the normalized `text` that `lists` have, shifted by `offset`."""
    for title in _TITLE.finditer(text):
        if any(names.translate(title[0], "ORG", 1) for names in lists):
            yield Name(offset + title.start(), offset + title.end(), "ORG", _CONFIDENCE)
