"""Finds the words that suggest a name's origin: countries, cities, institutions and titles."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import cast

from babel import Locale

from namt_toolkit.formats.package_tables import read_table
from namt_toolkit.names.ranking import Origin

_CLAUSE_END = re.compile(r"[^\w·、]|\d")
_MAX_MODIFIER_LENGTH = 24
_DOCUMENT_PSEUDOCOUNT = 2.0


class CueFinder:
    """Matches the packaged cue words, and the countries of Unicode CLDR, in normalized text."""

    def __init__(self) -> None:
        table = {key: words.split() for key, words in read_table(__package__, "origin_cues.tsv")}
        self._title = re.compile(f"(?:{'|'.join(table.pop('title'))})$")
        self._boundary = re.compile("|".join([*table.pop("boundary"), "(?<!共)和(?!田)"]))
        territories = Locale("zh").territories
        self._origins: dict[str, Origin] = {
            name: "western" for code, name in territories.items() if code.isalpha()
        }
        self._origins |= {w: cast(Origin, key) for key, words in table.items() for w in words}
        words = "|".join(map(re.escape, sorted(self._origins, key=len, reverse=True)))
        initials = re.escape("".join(sorted({word[0] for word in self._origins})))
        # 驻 introduces the country of a posting, which says nothing about the person.
        self._cue = re.compile(f"(?=[驻{initials}])(?:驻(?:{words})|({words}))")

    def get_origin(self, word: str) -> Origin | None:
        """Return the origin that `word` suggests, or None if it is not a cue."""
        return self._origins.get(word)

    def find_origins(self, text: str) -> list[Origin]:
        """Return the origin of each cue in `text`, in order."""
        return [self._origins[word] for word in self._cue.findall(text) if word]

    def compute_shares(self, lines: Iterable[str]) -> dict[Origin, float]:
        """Return each origin's smoothed share of the cues in `lines`."""
        counts = Counter(origin for line in lines for origin in self.find_origins(line))
        total = counts.total() + _DOCUMENT_PSEUDOCOUNT
        return {origin: count / total for origin, count in counts.items()}

    def find_modifier_origin(self, preceding_text: str) -> tuple[Origin | None, bool]:
        """Return the origin that a name's modifier states, and whether it ends in a state office.

        The first cue of the modifier decides, as 日本 does in 日本驻中国大使.
        """
        clause = _CLAUSE_END.split(preceding_text)[-1][-_MAX_MODIFIER_LENGTH:]
        modifier = self._boundary.split(clause)[-1]
        origins = self.find_origins(modifier.rpartition("、")[2]) or self.find_origins(modifier)
        return (origins[0] if origins else None), bool(self._title.search(modifier))
