"""Splits lines into tagging units: words of space-delimited scripts, and other characters.

Units are independent of word segmentation, so a name can begin or end inside a segmented word.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from namt_core.jit import kernel
from namt_core.ragged import compute_offsets
from namt_core.search.hashing import EMPTY_HASH, extend_hash
from namt_toolkit.alignment.projection import encode_code_points

Script = IntEnum("Script", "SPACE UNSPACED UPPER LETTER DIGIT SYMBOL", start=0)

_SCRIPTS = regex.compile(
    r"(?P<SPACE>[\s\p{Cf}])"
    r"|(?P<UNSPACED>[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}](?<![\p{P}]))"
    r"|(?P<UPPER>\p{Lu})|(?P<LETTER>[\p{L}\p{M}])|(?P<DIGIT>\d)|(?P<SYMBOL>.)"
)


class Units(NamedTuple):
    """The units of a batch. Character offsets refer to the lines joined by newlines."""

    folded: NDArray
    """int32 code point of each character, lowercased and with every digit mapped to 0."""
    scripts: NDArray
    """Each character's `Script`."""
    starts: NDArray
    ends: NDArray
    line_starts: NDArray
    """Each line's first character."""
    offsets: NDArray
    """Line i has the units [offsets[i], offsets[i + 1])."""

    @classmethod
    def split(cls, lines: Sequence[str]) -> "Units":
        """Split `lines` into units."""
        codes = encode_code_points("\n".join([*lines, ""]))
        is_present = np.zeros(int(codes.max(initial=0)) + 1, bool)
        is_present[codes] = True
        distinct, properties = np.flatnonzero(is_present), np.empty((2, len(is_present)), np.int32)
        properties[:, distinct] = np.array(list(map(_classify_character, distinct.tolist()))).T
        folded, scripts = properties[0, codes], properties[1, codes]
        in_word = (scripts >= Script.UPPER.value) & (scripts <= Script.DIGIT.value)
        joined = np.concatenate([[False], in_word[1:] & in_word[:-1], [False]])[: len(folded) + 1]
        starts = np.flatnonzero((scripts != Script.SPACE.value) & ~joined[:-1])
        ends = np.flatnonzero((scripts != Script.SPACE.value) & ~joined[1:]) + 1
        line_starts = compute_offsets([len(line) + 1 for line in lines])
        return cls(folded, scripts, starts, ends, line_starts, np.searchsorted(starts, line_starts))

    def compute_keys(self) -> NDArray:
        """Return the int64 hash of each unit's folded text."""
        return hash_spans(self.folded, self.starts, self.ends)

    def find_unit_ranges(self, starts: NDArray, ends: NDArray) -> tuple[NDArray, NDArray]:
        """Return the unit ranges [first, end) that overlap the character ranges [starts, ends)."""
        return np.searchsorted(self.ends, starts, "right"), np.searchsorted(self.starts, ends)

    def find_covering_spans(self, starts: NDArray) -> NDArray:
        """Return, per unit, the index of the last of the sorted `starts` at or before its start."""
        return np.maximum(np.searchsorted(starts, self.starts, "right") - 1, 0)


@cache
def _classify_character(code: int) -> tuple[int, int]:
    character = chr(code)
    script = Script[_SCRIPTS.match(character).lastgroup]
    return ord("0" if script is Script.DIGIT else character.lower()[0]), script.value


@kernel
def hash_spans(characters: NDArray, starts: NDArray, ends: NDArray) -> NDArray:
    """Return the int64 hash of `characters[start:end]` for each span."""
    hashes = np.empty(len(starts), np.int64)
    for span in range(len(starts)):
        hash_value = EMPTY_HASH
        for position in range(starts[span], ends[span]):
            hash_value = extend_hash(hash_value, characters[position])
        hashes[span] = hash_value
    return hashes
