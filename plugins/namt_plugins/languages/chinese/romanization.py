"""Pinyin romanization, the fallback for untranslated text."""

import re
import unicodedata

from namt_core.characters import strip_invisible
from namt_plugins.languages.chinese.script import HAN, normalize

_PUNCTUATION_TABLE = str.maketrans("。、《》〈〉【】〔〕〖〗〃", '.,“”“”[][][]"')
_HAN_RUN = re.compile(f"[{HAN}]+")
# CJK punctuation, bopomofo, strokes, and enclosed, squared and vertical forms.
_SYMBOL = re.compile("[\u2ff0-\u303f\u3100-\u312f\u3190-\u31ef\u3200-\u33ff\ufe10-\ufe4f]")


def romanize(text: str) -> str:
    """Replace Han characters with pinyin and CJK symbols with Latin equivalents or code points."""
    text = _SYMBOL.sub(lambda match: unicodedata.normalize("NFKC", match[0]), strip_invisible(text))
    text = _HAN_RUN.sub(_convert_to_pinyin, normalize(text).translate(_PUNCTUATION_TABLE))
    return _SYMBOL.sub(lambda match: _format_code_points(match[0]), text)


def _convert_to_pinyin(run: re.Match[str]) -> str:
    # Deferred: the import takes 0.4 s, and most texts never need it.
    from pypinyin import lazy_pinyin

    # pypinyin would remove the digits of a code point as tone marks, so they are formatted later.
    first, *rest = lazy_pinyin(run[0], v_to_u=True)
    later = (f"'{syllable}" if syllable[0] in "aeo" else syllable for syllable in rest)
    pinyin = first[0].upper() + first[1:] + "".join(later)
    return _HAN_RUN.sub(lambda match: _format_code_points(match[0]), pinyin)


def _format_code_points(characters: str) -> str:
    """Format characters that have no pronunciation as [U+XXXX]."""
    return "".join(f"[U+{ord(character):04X}]" for character in characters)
