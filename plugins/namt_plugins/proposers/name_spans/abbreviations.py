"""Resolves a Chinese abbreviation to a longer name of the same document."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from namt_core.text import NameType

_MAX_LENGTH = 5
_MAX_FULL_NAMES = 50
"""The number of full names that are compared with an abbreviation, to keep the cost linear."""
_COUNTRY_HEAD = re.compile(
    "方|政府|总统|总理|首相|[外防]长|外交部|国防部|议会|军|警方|媒|官员|当局|首都"
)


class AbbreviationIndex:
    """The full names of one document."""

    def __init__(self, names: Iterable[tuple[str, NameType]]) -> None:
        self._names: dict[tuple[str, NameType], list[str]] = defaultdict(list)
        for (text, name_type), _ in Counter(names).most_common():
            key = text[0] if name_type == "LOC" else text[-1]
            if len(text) > 1 and len(bucket := self._names[key, name_type]) < _MAX_FULL_NAMES:
                bucket.append(text)

    def expand_organization(self, text: str) -> str | None:
        """Return the only organization that `text` abbreviates, as 农行 does 中国农业银行."""
        if not 1 < len(text) <= _MAX_LENGTH or text.isascii():
            return None
        matches = [
            full
            for full in self._names.get((text[-1], "ORG"), ())
            if len(full) > len(text) + 1 and text not in full and _is_subsequence(text, full)
        ]
        # 农业银行 and 中国农业银行 are one organization.
        is_unique = all(full in max(matches, key=len) for full in matches)
        return max(matches, key=len) if matches and is_unique else None

    def expand_country(self, character: str, following: str) -> str | None:
        """Return the only place that begins with `character`, if `following` implies a state."""
        matches = self._names.get((character, "LOC"), [])
        is_unique = all(min(matches, key=len) in full for full in matches)
        if matches and is_unique and _COUNTRY_HEAD.match(following):
            return min(matches, key=len)
        return None


def _is_subsequence(short: str, full: str) -> bool:
    remaining = iter(full)
    return all(character in remaining for character in short)
