"""Length-preserving normalization of character variants, so that offsets remain valid."""

import re
from functools import cache

import rjieba
from opencc import OpenCC

from namt_core.characters import NARROW_FORMS, build_compatibility_table
from namt_plugins.languages.chinese.segmentation import get_frequency

HAN = "\u2e80-\u2fdf\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
"""The contents of a regular expression character class."""

_HAN_RUN = re.compile(f"[{HAN}]+")
_RADICALS_AND_DUPLICATES = [*range(0x2E80, 0x2FE0), *range(0xF900, 0xFB00)]
_VARIANT_TABLE = (
    NARROW_FORMS
    | build_compatibility_table(_RADICALS_AND_DUPLICATES)
    | dict.fromkeys(map(ord, "・･•‧∙⋅"), "·")
    | dict(zip(map(ord, "「」｢｣『』〝〞―─–−‐‑〜妳牠説"), "“”“”‘’“”——----~你它说", strict=True))
)
# Simplified text keeps these in names, though elsewhere they are traditional forms.
_NAME_FORMS = "乾徵於吒昇陞喆堃犇甯濛淼崑"
_MIN_COMMON_FREQUENCY = 50
_FIRST_RARE_CODE = b"\xd8"  # Level 2 of GB 2312.
_AMBIGUOUS = re.compile(f"[{_NAME_FORMS}著]")
_USUALLY_TRADITIONAL = "後麽"
_MAYBE_TRADITIONAL = re.compile(f"[{_NAME_FORMS}{_USUALLY_TRADITIONAL}著]")


def normalize(text: str) -> str:
    """Return `text` in simplified, narrow forms, with the same length."""
    text = text.translate(_VARIANT_TABLE)
    if _is_simplified(text):
        return text
    # Pass only Han characters to OpenCC, which stops at a NUL and rejects surrogates.
    simplified = _HAN_RUN.sub(_simplify_run, text)
    if simplified != text:
        simplified = _restore_simplified_characters(text, simplified)
    if not _AMBIGUOUS.search(text):
        return simplified
    pairs = zip(text, simplified, strict=True)
    is_traditional = any(old != new and old not in _NAME_FORMS for old, new in pairs)
    return _AMBIGUOUS.sub(
        lambda match: _disambiguate_character(match, simplified, is_traditional),
        _restore_name_forms(text, simplified),
    )


def _is_simplified(text: str) -> bool:
    """Return whether all Han characters of `text` are unambiguous characters of GB 2312."""
    characters = "".join(_HAN_RUN.findall(text))
    is_encodable = len(characters.encode("gb2312", "ignore")) == 2 * len(characters)
    return is_encodable and not _MAYBE_TRADITIONAL.search(characters)


@cache
def _load_converter() -> OpenCC:
    return OpenCC("t2s")


def _simplify_run(run: re.Match[str]) -> str:
    simplified: str = _load_converter().convert(run[0])
    return simplified if len(simplified) == len(run[0]) else run[0]


def _restore_simplified_characters(text: str, converted: str) -> str:
    """Undo OpenCC's changes to valid simplified characters, which depend on its version.

    A character of GB 2312 is converted only in otherwise traditional text, and a common one only
    as part of a phrase. `_NAME_FORMS` are left to `_disambiguate_character`.
    """
    changed = {old for old, new in zip(text, converted, strict=True) if old != new}
    changed -= {*_NAME_FORMS, *_USUALLY_TRADITIONAL}
    codes = {old: old.encode("gb2312", "ignore") for old in changed}
    is_traditional = not all(codes.values())
    restored = {
        old
        for old, code in codes.items()
        if code
        and (
            not is_traditional
            or (code < _FIRST_RARE_CODE and _load_converter().convert(old) != old)
        )
    }
    pairs = zip(text, converted, strict=True)
    return "".join(old if old in restored else new for old, new in pairs)


def _restore_name_forms(text: str, simplified: str) -> str:
    """Return `simplified` with the `_NAME_FORMS` characters of `text` restored."""
    return "".join(
        old if old in _NAME_FORMS else new for old, new in zip(text, simplified, strict=True)
    )


def _disambiguate_character(match: re.Match[str], simplified: str, is_traditional: bool) -> str:
    """Choose the original or simplified form of an ambiguous character from its context."""
    original, offset = match[0], match.start()
    if original == "著":
        # Taiwan writes the particle 着 so, and simplified text has it only in words such as 著名.
        is_particle = is_traditional or _is_in_common_word("着", simplified, offset)
        return (
            "着"
            if is_particle and not _is_in_common_word(original, simplified, offset)
            else original
        )
    if _is_in_common_word(simplified[offset], simplified, offset):
        return simplified[offset]
    after_surname = original != "於" and any(
        map(_is_surname, simplified[max(0, offset - 2) : offset])
    )
    return simplified[offset] if is_traditional and not after_surname else original


def _is_in_common_word(character: str, text: str, offset: int) -> bool:
    """Return whether `character`, substituted at `offset`, forms a common word with a neighbor."""
    pairs = text[max(0, offset - 1) : offset] + character, character + text[offset + 1 : offset + 2]
    words = (pair for pair in pairs if len(pair) == 2 and _HAN_RUN.fullmatch(pair))
    return any(
        get_frequency(word) >= _MIN_COMMON_FREQUENCY and not _is_name(word) for word in words
    )


def _is_surname(character: str) -> bool:
    # jieba tags these common surnames by their other meanings.
    return character in "张黄周高马林何曾" or _is_name(character)


def _is_name(word: str) -> bool:
    return bool(_HAN_RUN.fullmatch(word)) and rjieba.tag(word, False)[0][1].startswith("nr")
