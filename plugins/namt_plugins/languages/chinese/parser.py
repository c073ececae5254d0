"""Applies the number grammar to Chinese text."""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from typing import NamedTuple

from namt_core.characters import find_visible_offsets
from namt_plugins.languages.chinese.changes import DOUBLING_RULE, DOUBLING_START
from namt_plugins.languages.chinese.dates import DATE_RULES
from namt_plugins.languages.chinese.number_rules import (
    MASK,
    Cursor,
    NumberRule,
    NumberTranslation,
    build_quantity,
)
from namt_plugins.languages.chinese.numerals import DIGITS, match_numeral
from namt_plugins.languages.chinese.quantities import translate_amounts
from namt_plugins.languages.chinese.ratios import DIGIT_RANGE_RULE, DIGIT_RULES, RATIO_RULES
from namt_plugins.languages.chinese.script import normalize
from namt_plugins.languages.chinese.times import translate_times
from namt_plugins.languages.chinese.units import MEASURE_WORD, UNITS
from namt_plugins.languages.chinese.word_boundaries import find_enclosing_word
from namt_toolkit.facts.quantities import Quantity

_NUMERALS = f"{DIGITS}两十百千万亿"
_NUMERAL = rf"[\d{_NUMERALS}几数]"
_START = re.compile(
    rf"{_NUMERAL}|幺|好几|[-+±$€£¥第负差早晚夜正腊打买]|[农阴]历|上个?世纪|上[百千万亿]|{DOUBLING_START}"
    rf"|(?=(?:.[元币金午晨晚夜国和成后间里上]|..[币前]|中华民国)[\d{_NUMERALS}几数元差])[^\W\d]"
)
_SPACE = re.compile(r"\s+")
# A space separates two numbers, or a list marker from a number.
_SIGNIFICANT_SPACE = re.compile(r"(?:(?<=\d)|(?<=\S[百千万亿])|(?<=^[-+]))\s+(?=\d)")
_FINANCIAL_TABLE = str.maketrans("壹贰叁参肆伍陆柒捌玖拾佰仟", "一二三三四五六七八九十百千")
_FINANCIAL = re.compile(
    "(?<![大队入退收])(?:[壹贰叁参肆伍陆柒捌玖]?[拾佰仟]|[壹贰叁肆伍陆柒捌玖](?=[万亿元圆角分年月日零]))"
    "[壹贰叁参肆伍陆柒捌玖拾佰仟万亿零]{0,30}(?:[元圆]零?(?:[壹贰叁肆伍陆柒捌玖][角分]){1,2})?"
    r"|(?<=\d)[佰仟]"
)
_ZERO_VARIANTS = re.compile(f"[一二][{DIGITS}○◯OoΟО0]{{2,3}}(?=年)")
_ZERO_TABLE = str.maketrans(dict.fromkeys("○◯OoΟО0", "〇"))
_IMPLICIT_VALUES = {"半": 0.5, "双": 2, "俩": 2, "仨": 3, "首": 1}


class Expression(NamedTuple):
    """A number expression at the character offsets [start, end) of the raw text."""

    start: int
    end: int
    translation: NumberTranslation


def _translate_amounts_or_digits(cursor: Cursor) -> NumberTranslation | None:
    """Return the longer match of an amount and of hyphenated digits."""
    digit_cursor = Cursor(cursor.text, cursor.offset)
    amount, digits = translate_amounts(cursor), DIGIT_RANGE_RULE(digit_cursor)
    if digits and digit_cursor.offset > cursor.offset:
        cursor.offset = digit_cursor.offset
        return digits
    return amount


_RULES: list[NumberRule] = [
    DOUBLING_RULE,
    *DATE_RULES,
    translate_times,
    *RATIO_RULES,
    _translate_amounts_or_digits,
    *DIGIT_RULES,
]


def find_expressions(
    line: str,
    masked_spans: Iterable[tuple[int, int]] = (),
    is_allowed: Callable[[int, int], bool] = lambda start, end: True,
    ignored_offsets: Container[int] = (),
) -> Iterator[Expression]:
    """Yield the non-overlapping number expressions of the raw `line`, from left to right.

    Args:
        line: Text in either script and any character width.
        masked_spans: Character spans that must not be parsed.
        is_allowed: Whether an expression may have the given start and end offsets.
        ignored_offsets: Characters to skip, such as those of a tag inside a number.
    """
    text, offsets = _prepare_text(line, masked_spans, ignored_offsets)
    position = 0
    while candidate := _START.search(text, position):
        start = candidate.start()
        position = start + 1
        for rule in _RULES:
            cursor = Cursor(text, start)
            translation = rule(cursor)
            if translation is None or _is_part_of_word(text, start, cursor.offset):
                continue
            span = offsets[start], offsets[cursor.offset - 1] + 1
            if is_allowed(*span):
                position = cursor.offset
                yield Expression(*span, translation)
                break


def find_quantities(line: str) -> list[Quantity]:
    """Return the numbers in the raw `line`. Numerals outside any expression are uncertain."""
    quantities, remainder = [], list(normalize(line))
    for start, end, translation in find_expressions(line):
        remainder[start:end] = MASK * (end - start)
        quantities += [
            q._replace(start=start, end=end, is_certain=q.is_certain and translation.is_certain)
            for q in translation.quantities
        ]
    text, end = "".join(remainder), 0
    for match in re.finditer(f"[{_NUMERALS}{''.join(_IMPLICIT_VALUES)}]", text):
        if match.start() >= end:
            numeral = match_numeral(text, match.start())
            end = match.start() + (len(numeral.text) if numeral else 1)
            values = numeral.values if numeral else [_IMPLICIT_VALUES.get(match[0], 0)]
            quantity = build_quantity("amount", *values, is_certain=False)
            quantities.append(quantity._replace(start=match.start(), end=end))
    return sorted(quantities, key=lambda quantity: quantity.start)


def _prepare_text(
    line: str, masked_spans: Iterable[tuple[int, int]], ignored_offsets: Container[int]
) -> tuple[str, list[int]]:
    """Return `line` with standard numerals and no optional spaces, and each character's offset."""
    characters = list(normalize(line))
    for start, end in masked_spans:
        characters[start:end] = MASK * (end - start)
    offsets = [offset for offset in find_visible_offsets(line) if offset not in ignored_offsets]
    text = "".join(characters[offset] for offset in offsets)
    text = re.sub(r"[^\W0-9\x00-\x7f](?<=\d)", lambda digit: str(int(digit[0])), text)
    retained = {match.start() for match in _SIGNIFICANT_SPACE.finditer(text)}
    indices = [i for i, character in enumerate(text) if not character.isspace() or i in retained]
    text = _SPACE.sub(" ", "".join(text[index] for index in indices))
    text = _FINANCIAL.sub(_convert_financial_numerals, text)
    text = _ZERO_VARIANTS.sub(lambda year: year[0].translate(_ZERO_TABLE), text)
    return text, [offsets[index] for index in indices]


def _convert_financial_numerals(match: re.Match[str]) -> str:
    # These characters are also ordinary words and surnames.
    is_ambiguous = len(match[0]) < 3 and not match[0].strip("参肆伍陆拾万亿零")
    has_unit = match.string.startswith((*UNITS, "人"), match.end())
    return match[0] if is_ambiguous and not has_unit else match[0].translate(_FINANCIAL_TABLE)


def _is_part_of_word(text: str, start: int, end: int) -> bool:
    """Return whether the match [start, end) is only part of a word, an idiom or a numeral run."""
    surface_text = text[start:end]
    if surface_text[0].isascii():
        return False
    if surface_text[0] == "数" and text[start - 1 : start] in tuple(
        "人多次总指参系岁分字基件天户家倍少"
    ):
        return True  # The noun "count", as in 人数十万.
    word = find_enclosing_word(text, start)
    if text[start - 1 : start] == "数" and word and word.start < start:
        word = None
    if word and word.start < start and not _is_misattached(text, start, word.end):
        return True
    if re.search(r"\d", surface_text):
        return False
    if word and word.start <= start and word.end > end and surface_text[0] != "打":
        return word.tag in ("i", "l") or not re.match(f"[多余]|{MEASURE_WORD}", text[end])
    is_word_end = (
        previous := find_enclosing_word(text, max(0, start - 1))
    ) and previous.end == start
    if start and text[start - 1] in f"{_NUMERALS}几第" and text[start] in _NUMERALS:
        return not is_word_end
    return surface_text[-1] in DIGITS and text[end : end + 1] in tuple(_NUMERALS)


def _is_misattached(text: str, start: int, word_end: int) -> bool:
    """Return whether the word before `word_end` took a character that starts a number at `start`.

    The segmentation of 高三百米 is an example: 高三 is a word, but 百 needs its coefficient.
    """
    if text[start] in "百千万几数":
        return text[start - 1] in "近逾超过破约达" and word_end - start < 3
    is_coefficient = word_end == start + 1 and text[word_end : word_end + 1] in tuple("百千万亿")
    return is_coefficient and find_enclosing_word(text, word_end) is None
