"""Parsing of an amount or a range: sign, numeral, approximation, and unit or currency."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from namt_plugins.languages.chinese import units
from namt_plugins.languages.chinese.number_rules import MASK, Cursor
from namt_plugins.languages.chinese.numerals import (
    NONZERO_DIGIT,
    POWERS,
    Numeral,
    convert_digits,
    parse_integer,
)
from namt_plugins.languages.chinese.units import MEASURE_WORD, Unit
from namt_plugins.languages.chinese.word_boundaries import begins_longer_word


def _join_longest_first(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_CURRENCY_NAME = _join_longest_first(word for word in units.CURRENCY_UNITS if word[-1] in "币金")
_CURRENCY_PREFIX = rf"[$€£¥]|{_CURRENCY_NAME}|(?:美|港|欧)元(?=[\d.,]+[万亿]?元)"
_UNIT = _join_longest_first(units.UNITS)
# 块 is also a measure word, but rarely for more than ten items without a noun.
_COLLOQUIAL_YUAN = r"(?:(?<=\d\d)|(?<=[十百千万多]))块(?![\u4e00-\u9fff\d])"
_DURATION_UNIT = _join_longest_first(units.DURATION_UNITS)
_SIGN = (
    rf"(?<![0-9A-Za-z%‰℃°)年月日万亿元岁{MASK}])[-+](?=[\d$€£¥])|±|正负|零下"
    r"|(?<![\d一二两三四五六七八九十胜担肩背欺辜不自告惜抱身])负(?!\d+(?:[平胜场局]|[-:比]\d))"
)
_SIGNS = {"负": "-", "零下": "-", "正负": "±"}
_OVER = "多(?![伦哈媒云功少数])|余(?![额震下])"
_DIGIT = rf"(?:\d|{NONZERO_DIGIT}|两)"
_FINAL = rf"(?![\d.十百千万亿%]|{MEASURE_WORD}|[月日起般直样共定些])"
RANGE_SEPARATOR = "[-~至到]|—{1,2}"


class Amount(NamedTuple):
    """A numeral with its sign and unit. `numeral.values` is in terms of `unit`."""

    numeral: Numeral
    sign: str = ""
    unit: Unit | None = None
    unit_text: str = ""
    """The source spelling of the unit."""


def parse_amounts(cursor: Cursor) -> list[Amount]:
    """Advance over one amount or the two bounds of a range. Return [] if there is neither."""
    low = _parse_amount(cursor)
    if low is None:
        return []
    low_end = cursor.offset
    duration_text = "" if low.unit else cursor.accept(f"个?(?:{_DURATION_UNIT})")
    separator = cursor.accept(f"{RANGE_SEPARATOR}|[或、]")
    high = _parse_amount(cursor) if separator else None
    if high and duration_text:
        unit = units.DURATION_UNITS[duration_text.lstrip("个")]
        high = high._replace(unit=unit) if cursor.accept(duration_text) else None
    if high and (high.unit or not cursor.peek("[月日号]")):
        bounds = _combine_bounds(low, high, separator)
        if bounds:
            return bounds
    cursor.offset = low_end
    return [low]


def _combine_bounds(low: Amount, high: Amount, separator: str) -> list[Amount]:
    """Return the bounds with their shared magnitude and unit, or [] if they form no range."""
    if any(len(b.numeral.values) > 1 or b.numeral.qualifier == "several" for b in (low, high)):
        return []
    if high.unit is None and (low.unit_text == "百分之" or low.unit_text in units.CURRENCY_SYMBOLS):
        high = high._replace(unit=low.unit)
    elif low.unit and (high.unit is None or low.unit.singular != high.unit.singular):
        return []
    (value,), (high_value,) = low.numeral.values, high.numeral.values
    has_own_unit = low.unit is not None and low.unit_text not in units.CURRENCY_SYMBOLS
    if not has_own_unit:
        value = _share_magnitude(low.numeral, high.numeral)
        if high.unit_text in ("成", "折"):
            value = _convert_tenths(value, high.unit_text)
    if separator in "或、":
        # Only 3、4万 and 三或四万 need joint parsing, because the bounds share the magnitude.
        is_consecutive = low.numeral.values[0] < 10 and value < high_value <= 2 * value
        if value == low.numeral.values[0] or not is_consecutive:
            return []
        return [high._replace(numeral=high.numeral._replace(values=(value, high_value)))]
    is_plain = not high.unit and high.numeral.text.isascii() and not low.sign and separator == "-"
    is_ordered = value < high_value or has_own_unit or low.sign or high.unit is units.DISCOUNT
    if is_plain or not is_ordered:
        return []
    if value != low.numeral.values[0]:
        low = low._replace(numeral=low.numeral._replace(values=(value,)))
    return [low._replace(unit=high.unit), high]


def _share_magnitude(low: Numeral, high: Numeral) -> Decimal:
    """Return the value of `low`, times the final magnitudes of `high` if it omits them."""
    suffix = re.sub(".*[^百千万亿兆多余]|[多余]", "", high.text)
    for index in range(len(suffix)):
        scaled = low.values[0].scaleb(sum(POWERS[magnitude] for magnitude in suffix[index:]))
        is_omitted = not set(suffix[index:]) & set(low.text)
        # Bounds that far apart, as in 5到3000万, are more plausible without a shared magnitude.
        if is_omitted and scaled < high.values[0] <= scaled * (
            100 if "万" in suffix or "亿" in suffix else 10
        ):
            return scaled
    return low.values[0]


def _parse_amount(cursor: Cursor) -> Amount | None:
    sign = cursor.accept(_SIGN)
    prefix = cursor.accept(f"[百千]分之|{_CURRENCY_PREFIX}")
    sign = sign or (cursor.accept("[-负]") if prefix else "")
    numeral = cursor.accept_numeral()
    if numeral is None:
        return None
    numeral = _parse_qualifier(cursor, numeral)
    amount = Amount(numeral, _SIGNS.get(sign, sign))
    if prefix.endswith("分之"):
        unit = units.PERCENT if prefix == "百分之" else units.PER_THOUSAND
        return amount._replace(unit=unit, unit_text=prefix)
    amount = (
        _parse_tenths(cursor, amount)
        or _parse_duration(cursor, amount)
        or _parse_unit(cursor, amount)
    )
    if not prefix:
        return amount
    # In 港币500万元 the prefix names the currency, and 元 is only its unit.
    if amount.unit_text not in ("", "元", "圆"):
        return None
    unit = (units.CURRENCY_UNITS | units.CURRENCY_SYMBOLS)[prefix]
    return amount._replace(unit=unit, unit_text=prefix)


def _parse_qualifier(cursor: Cursor, numeral: Numeral) -> Numeral:
    if re.fullmatch(r"(?:19|20)(?!00)\d\d", numeral.text) and not cursor.peek(
        f".(?:{MEASURE_WORD})"
    ):
        return numeral
    if numeral.values[0] >= 10 and cursor.accept(_OVER):
        return numeral._replace(qualifier=numeral.qualifier or "over")
    if numeral.text[-1] in "0十百千万" and cursor.accept(f"来(?={MEASURE_WORD})"):
        return numeral._replace(qualifier=numeral.qualifier or "about")
    return numeral


def _add_to_values(amount: Amount, increment: Decimal) -> Amount:
    values = tuple(value + increment for value in amount.numeral.values)
    return amount._replace(numeral=amount.numeral._replace(values=values))


def _convert_tenths(value: Decimal, unit_text: str) -> Decimal:
    """Return the percentage for `value` 成, or the percentage off for `value` 折."""
    return value * 10 if unit_text == "成" else 100 - (value if value > 10 else value * 10)


def _parse_tenths(cursor: Cursor, amount: Amount) -> Amount | None:
    numeral = amount.numeral
    match = cursor.peek("[成折]")
    if not match or numeral.qualifier or numeral.values[-1] > (10 if match[0] == "成" else 99):
        return None
    if begins_longer_word(cursor.text, *match.span()) and not cursor.peek("成[人半]"):
        return None
    if cursor.accept("折(?:优惠|扣)?"):
        unit = units.DISCOUNT
    else:
        unit = units.PERCENT
        cursor.accept("成")
        digit = cursor.accept(f"半|{_DIGIT}{_FINAL}").replace("半", "5")
        amount = _add_to_values(amount, Decimal(convert_digits(digit) or 0) / 10)
    values = tuple(_convert_tenths(value, match[0]) for value in amount.numeral.values)
    numeral = _parse_qualifier(cursor, numeral._replace(values=values))
    return Amount(numeral, amount.sign, unit, match[0])


def _parse_duration(cursor: Cursor, amount: Amount) -> Amount | None:
    """Parse a duration with 半 or 多. Without them, learned rules translate the unit better."""
    match = cursor.peek(
        f"个([半多])({_DURATION_UNIT})|(?:个(?=月|小时)|(?!月))({_DURATION_UNIT})(半(?![年月决导岛])|多(?![次个名家种]))"
    )
    if match is None or amount.numeral.values[0] >= 1000 or amount.numeral.is_bare:
        return None
    if match[4] == "多" and begins_longer_word(cursor.text, match.end() - 1, match.end()):
        return None
    cursor.offset = match.end()
    amount = amount._replace(unit=units.DURATION_UNITS[match[2] or match[3]], unit_text=match[0])
    if "半" in match[0]:
        return _add_to_values(amount, Decimal("0.5"))
    return amount._replace(numeral=amount.numeral._replace(qualifier="over"))


def _parse_unit(cursor: Cursor, amount: Amount) -> Amount:
    if cursor.accept(_COLLOQUIAL_YUAN):
        return amount._replace(unit=units.UNITS["元"], unit_text="块")
    match = cursor.peek(_UNIT)
    if match is None or not _is_unit(cursor.text, match, amount):
        return amount
    unit_text = cursor.accept(_UNIT)
    unit = units.UNITS[unit_text]
    is_whole = all(value % 1 == 0 for value in amount.numeral.values if value < 10**9)
    if unit_text in ("元", "圆"):
        if is_whole:
            for suffix, divisor in (("[角毛]", 10), ("分(?![钟别给成配])", 100)):
                if subunit := cursor.accept(f"零?{_DIGIT}{suffix}"):
                    amount = _add_to_values(amount, Decimal(parse_integer(subunit[-2])) / divisor)
        cursor.accept("整(?![个体理改合])")
        if currency_name := cursor.accept(_CURRENCY_NAME):
            unit, unit_text = units.CURRENCY_UNITS[currency_name], currency_name
    elif is_whole and unit_text == "米" and amount.numeral.values[-1] < 3:
        digits = cursor.accept(f"(?:{_DIGIT}|零){_DIGIT}?{_FINAL}(?![厘分公])")
        amount = _add_to_values(
            amount, Decimal(f"0.{convert_digits(digits)}") if digits else Decimal(0)
        )
    elif is_whole and unit_text == "度" and amount.numeral.values[-1] in range(35, 43):
        # A body temperature, as in 三十八度五.
        tenths = cursor.accept(f"{_DIGIT}{_FINAL}(?![分点])")
        amount = _add_to_values(amount, Decimal(convert_digits(tenths) or 0) / 10)
    if is_whole and not unit.currency and cursor.accept("半(?![年月天径决导岛])"):
        amount = _add_to_values(amount, Decimal("0.5"))
    elif cursor.peek(rf"多(?![了出一个家名种次]|{_DIGIT})") and not begins_longer_word(
        cursor.text, cursor.offset, cursor.offset + 1
    ):
        cursor.offset += 1
        amount = amount._replace(numeral=amount.numeral._replace(qualifier="over"))
    return amount._replace(unit=unit, unit_text=unit_text)


def _is_unit(text: str, match: re.Match[str], amount: Amount) -> bool:
    if match[0] == "度" and not amount.sign and amount.numeral.values[0] in range(1, 11):
        return False  # It may count occasions, as in 三度夺冠.
    if match[0] == "欧" and re.match(r"[\u4e00-\u9fff](?<![的左以])", text[match.end() :][:1]):
        return False  # It also starts names, and 欧姆.
    if match[0] == "里" and re.fullmatch(r"(?:19|20)(?!00)\d\d", amount.numeral.text):
        return False
    return not match[0].isalpha() or not begins_longer_word(text, *match.span())
