"""The shared definitions of whitespace, invisible characters and character width.

Whitespace is what `str.split` splits on, and separates tokens. An invisible character neither
separates tokens nor belongs to a word, so that text is processed as it is displayed.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain

# Controls, the soft hyphen, zero-width and bidi marks, variation selectors and lone surrogates.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\ud800-\udfff\ufe00-\ufe0d\ufeff\U000e0100-\U000e01ef]"
)

_WIDE_BLOCKS = chain(range(0xFE10, 0xFE19), range(0xFE33, 0xFE6C), range(0xFF01, 0xFFE7), [0x3000])


def build_compatibility_table(code_points: Sequence[int]) -> dict[int, str]:
    """Return a `str.translate` table from `code_points` to their single-character NFKC forms."""
    forms = {code: unicodedata.normalize("NFKC", chr(code)) for code in code_points}
    return {code: form for code, form in forms.items() if len(form) == 1 and form != chr(code)}


NARROW_FORMS = build_compatibility_table(list(_WIDE_BLOCKS))
"""A `str.translate` table from full-width, half-width and small forms to standard forms."""


def strip_invisible(text: str) -> str:
    """Return `text` without its invisible characters."""
    return _INVISIBLE.sub("", text)


def find_visible_offsets(text: str) -> list[int]:
    """Return the offset in `text` of each character of `strip_invisible(text)`."""
    invisible_offsets = {match.start() for match in _INVISIBLE.finditer(text)}
    return [offset for offset in range(len(text)) if offset not in invisible_offsets]


def split_on_space(line: str) -> list[str]:
    """Return the tokens of a pretokenized line."""
    return strip_invisible(line).split()


def fold_case(text: str) -> str:
    """Return `text` lowercased and in NFC, as in `Token.word`."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.lower())
