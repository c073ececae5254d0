"""Looks up the rows of a name list by their target, without parsing the whole list."""

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import kernel
from namt_core.search.hashing import EMPTY_HASH, extend_hash
from namt_toolkit.names.matching import fold_name

_TAB, _LINE_FEED, _ZERO, _NINE, _LOWER_A, _LOWER_Z = b"\t\n09az"
_LOWERCASE_BIT = 0x20
_FIRST_NON_ASCII = 0x80


class TargetIndex:
    """An index of the UTF-8 TSV `data`, whose second field is the target.

    ASCII targets, which are most, are indexed by a hash of their letters and digits.
    """

    def __init__(self, data: bytes) -> None:
        self._data = data
        hashes, is_ascii, self._offsets = _hash_targets(data)
        rows = np.flatnonzero(is_ascii)
        self._rows = rows[np.argsort(hashes[rows])]
        self._hashes = hashes[self._rows]
        self._other_rows: dict[str, list[int]] = {}
        for row in np.flatnonzero(~is_ascii).tolist():
            self._other_rows.setdefault(_make_key(self._get_fields(row)[1]), []).append(row)

    def find_rows(self, target: str) -> list[list[str]]:
        """Return the rows whose target equals `target`, ignoring case, accents and hyphens."""
        key = _make_key(target)
        rows = list(self._other_rows.get(key, ()))
        if key.isascii():
            hash_value = _hash_targets(f"\t{key}\n".encode())[0][0]
            start, end = (self._hashes.searchsorted(hash_value, side) for side in ("left", "right"))
            rows += self._rows[start:end].tolist()
        return [row for row in map(self._get_fields, sorted(rows)) if _make_key(row[1]) == key]

    def _get_fields(self, row: int) -> list[str]:
        return self._data[self._offsets[row] : self._offsets[row + 1] - 1].decode().split("\t")


def _make_key(target: str) -> str:
    return fold_name(target) or target


def _hash_targets(data: bytes) -> tuple[NDArray, NDArray, NDArray]:
    """Return each line's target hash and whether its target is ASCII, and the line offsets."""
    return _scan_lines(np.frombuffer(data, np.uint8), data.count(b"\n"))


@kernel
def _scan_lines(data: NDArray, line_count: int) -> tuple[NDArray, NDArray, NDArray]:
    hashes, is_ascii = np.empty(line_count, np.int64), np.empty(line_count, np.bool_)
    offsets = np.empty(line_count + 1, np.int64)
    offsets[0] = 0
    line, field, hash_value, has_only_ascii = 0, 0, EMPTY_HASH, True
    for position in range(len(data)):
        byte = int(data[position])
        lowercase = byte | _LOWERCASE_BIT
        if byte == _LINE_FEED:
            hashes[line], is_ascii[line] = hash_value, has_only_ascii
            offsets[line + 1] = position + 1
            line, field, hash_value, has_only_ascii = line + 1, 0, EMPTY_HASH, True
        elif byte == _TAB:
            field += 1
        elif field == 1 and byte >= _FIRST_NON_ASCII:
            has_only_ascii = False
        elif field == 1 and (_ZERO <= byte <= _NINE or _LOWER_A <= lowercase <= _LOWER_Z):
            hash_value = extend_hash(hash_value, lowercase)
    return hashes, is_ascii, offsets
