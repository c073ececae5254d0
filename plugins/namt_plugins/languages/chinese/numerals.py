"""Parsing of one numeral in Chinese characters, Arabic digits or both."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from namt_plugins.languages.chinese.units import MEASURE_WORD
from namt_plugins.languages.chinese.word_boundaries import begins_longer_word, find_enclosing_word

DIGITS = "零〇一二三四五六七八九"
NONZERO_DIGIT = "[一二三四五六七八九]"
SMALL_NUMBER = rf"(?:\d\d?(?!\d)|{NONZERO_DIGIT}?十{NONZERO_DIGIT}?|[零〇]?{NONZERO_DIGIT}|[两零])"
"""A pattern for an integer below 100."""
POWERS = {"兆": 12, "亿": 8, "万": 4, "千": 3, "百": 2, "十": 1}

_TO_ARABIC = str.maketrans(f"{DIGITS}两幺点", "0012345678921.", ", ")
_ARABIC = (
    r"(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,3}(?: \d{3}){1,4}(?=[万亿元]|[美欧日港]元)|\d{1,15})"
    r"(?:\.\d{1,9})?(?!\d)"
)
# Two consecutive digits are an approximation: 三四万 is 30,000 or 40,000.
_PAIR = "一两|两三|二三|三四|^三五(?!十)|四五|五六|六七|七八|八九"
_PAIR_PATTERN = re.compile(_PAIR)
_COEFFICIENT = f"(?:{_PAIR}|[一二两三四五六七八九几1-9])"
_GROUP = (
    rf"(?:\d千零?\d{{1,3}}|\d百\d\d|\d[\d,. ]*+[十百千]?|(?=[^零百千万亿兆多余来])"
    rf"(?:{_COEFFICIENT}千零?)?(?:{_COEFFICIENT}百零?)?(?:{_COEFFICIENT}?十)?{_COEFFICIENT}?)"
)
_BELOW_YI = rf"(?=[^亿兆多余来])(?:{_GROUP}[多余来]?万零?)?{_GROUP}?"
_WELL_FORMED = re.compile(
    rf"(?:{_GROUP}[多余]?兆)?(?:{_BELOW_YI}[多余来]?亿零?)?(?:{_BELOW_YI})?(?<![零多余来])|[零〇]"
    rf"|(?:{_BELOW_YI}|零)(?<=[^\d几])点[{DIGITS}]{{1,9}}[百千]?万?亿?|\d+点\d+(?:万?亿|万)"
    r"|(?P<bare>[百千]?[多余]?万?亿?(?<![多余]))|(?P<several>(?:数|好几)(?=.)[十百千]?万?亿?)"
)
_ELEMENT = re.compile(
    rf"{_ARABIC}|[{DIGITS}两几数十万亿]|好(?=几)|百(?!分[点比])|[多余来](?=[万亿])|点(?=[\d{DIGITS}])"
    r"|(?<=[万亿]\d)千|(?<!\d)千|千(?![米克瓦卡伏赫焦帕升])|兆(?=\d+[千百]?亿|[美日韩欧港]?[元圆]|新?台币)"
)
_MAX_ELEMENT_COUNT = 32
_TAIL = re.compile(rf"(?<=[百千万亿兆])(?:\d[\d,.]*|{_PAIR}|[{DIGITS}两])$")
_INVALID_LOW_GROUP = re.compile(r"\..*[百千万亿兆].*[^百千万亿多余]|[万亿兆]零?(?:\d{5}|\d+[,. ])")
_YEAR_BEFORE_MAGNITUDE = re.compile(r"(?:19|20)(?!00)\d\d[十百千万亿]$")


class Numeral(NamedTuple):
    """A parsed numeral."""

    text: str
    values: tuple[Decimal, ...]
    """One value, or the two alternatives of an approximation such as 三四万."""
    qualifier: Literal["", "over", "about", "several"] = ""
    is_bare: bool = False
    """Whether it is a magnitude without a coefficient, such as 百万."""

    @property
    def has_digits(self) -> bool:
        """Whether `text` contains an Arabic digit."""
        return any(map(str.isdigit, self.text))


def convert_digits(digits: str) -> str:
    """Convert numerals to Arabic digits one by one, as in 二〇一九."""
    return digits.translate(_TO_ARABIC)


def parse_integer(numeral: str) -> int:
    """Return the value of a well-formed, exact integer `numeral`."""
    return int(_parse_value(numeral))


@lru_cache(maxsize=16)  # Several rules try the same offset.
def match_numeral(text: str, start: int) -> Numeral | None:
    """Return the longest well-formed numeral at the offset `start` of `text`, or None."""
    ends = [start]
    while len(ends) <= _MAX_ELEMENT_COUNT and (element := _ELEMENT.match(text, ends[-1])):
        ends.append(element.end())
    for end in reversed(ends[1:]):
        match = _WELL_FORMED.fullmatch(text[start:end])
        if match and _is_valid_in_context(text, start, end):
            return _parse_numeral(match)
    return None


def _is_valid_in_context(text: str, start: int, end: int) -> bool:
    """Return whether the last element of `text[start:end]` belongs to the numeral."""
    numeral, following = text[start:end], text[end : end + 1] or " "
    if _INVALID_LOW_GROUP.search(numeral):
        return False
    if _YEAR_BEFORE_MAGNITUDE.match(numeral):
        word = find_enclosing_word(text[end - 1 : end + 5], 0)
        return (
            word is None or not word.tag.startswith("n") or bool(re.match(MEASURE_WORD, following))
        )
    if re.search(r"\d[十百千]$", numeral):
        return not begins_longer_word(text, end - 1, end)
    if "点" in numeral:
        return following not in "十刻"
    tail = _TAIL.search(numeral)
    if tail is None:
        return True
    if following in "百千万亿%" or re.search("[多余来几]", numeral):
        return False
    if tail[0].isascii():
        head = numeral[: tail.start()]
        if len(tail[0]) == 1:
            return following not in "年月日" and not head[:-1].endswith("0")
        is_year = following == "年" and len(tail[0]) == 4 and tail[0][-2:] != "00"
        return head[-1] not in "亿兆" and following not in "月日" and not is_year
    # In 两万一个月, 一个月 means "a month".
    is_rate = tail[0] == "一" and following in "个年月天晚斤平次件套台辆张份吨股"
    return tail[0] != "两" and not is_rate and not begins_longer_word(text, end - 1, end)


def _parse_numeral(match: re.Match[str]) -> Numeral:
    text = match[0]
    exact = re.sub("[多余来数好]", "", text)
    if match["several"] or text[0] == "几":
        magnitude = re.sub("^几|几.*", "", exact)
        return Numeral(text, (_parse_value(magnitude or "一"),), "several")
    variants = [re.sub("几[十百千]?", "", exact)]
    if "点" not in exact and (pair := _PAIR_PATTERN.search(variants[0])):
        variants = [
            variants[0][: pair.start()] + digit + variants[0][pair.end() :] for digit in pair[0]
        ]
    return Numeral(
        text,
        tuple(map(_parse_value, variants)),
        "about" if "来" in text else "over" if exact != text or "几" in text else "",
        is_bare=bool(match["bare"]),
    )


def _parse_value(numeral: str) -> Decimal:
    if "点" in numeral and numeral[-1] not in POWERS:
        integer_part, _, fraction = numeral.partition("点")
        return Decimal(f"{parse_integer(integer_part)}.{convert_digits(fraction)}")
    if "点" in numeral:
        return _parse_value(numeral[:-1]).scaleb(POWERS[numeral[-1]])
    for magnitude, power in POWERS.items():
        high, separator, low = numeral.partition(magnitude)
        if separator:
            # A final digit without a magnitude, as in 三千五, takes the next lower one.
            is_elliptic = len(low) == 1 and low not in POWERS
            low_value = _parse_value(low) * 10 ** (power - 1 if is_elliptic else 0)
            return _parse_value(high or "1") * 10**power + low_value
    return Decimal(convert_digits(numeral) or 0)
