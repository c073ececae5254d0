"""Translation of amounts, money, measures, percentages and their ranges."""

from collections.abc import Sequence
from decimal import Decimal

from namt_plugins.languages.chinese import units
from namt_plugins.languages.chinese.amounts import Amount, parse_amounts
from namt_plugins.languages.chinese.changes import follows_increase
from namt_plugins.languages.chinese.english_numbers import (
    format_digits,
    format_order_of_magnitude,
    format_with_scale,
)
from namt_plugins.languages.chinese.number_rules import Cursor, NumberTranslation, build_quantity
from namt_plugins.languages.chinese.numerals import convert_digits
from namt_plugins.languages.chinese.units import MEASURE_WORD, Unit
from namt_plugins.languages.chinese.word_boundaries import begins_longer_word
from namt_toolkit.facts.english_words import CARDINALS
from namt_toolkit.facts.quantities import Quantity

# English has no measure word before a noun.
_CLASSIFIER = (
    "[个名位家件座辆架艘台株只所本把栋幢枚颗棵](?=[\u4e00-\u9fff])(?![的是在和为])|个(?=[,。;])"
)
_QUALIFIERS = {"": [""], "over": ["more than ", "over "], "about": ["about ", "some "]}
_QUALIFIER_SUFFIXES = {
    "以上": ["more than ", "over ", "above "],
    "以下": ["less than ", "under ", "below "],
    "左右": ["about ", "around "],
}
# 两次 is "twice" and 十年 "a decade". 三层 and 三年级 may be ordinals.
_SMALL_COUNT = (
    rf"(?!两次|十年|.[层头]|.年级)[两三四五六七八九十](?:本书|{MEASURE_WORD}|[把栋幢碗球枚颗棵])"
)
_RATE_UNITS = {
    spelling: (units.UNITS | units.DURATION_UNITS)[spelling.lstrip("个")]
    for spelling in ("平方米", "平米", "公斤", "斤", "吨", "克", "个月", "小时", "天", "年")
}
_RATE = f"一(?:{'|'.join(_RATE_UNITS)})(?![前后内多半来以之])"
_NO_UNIT = Unit("", "", ("{}",))


def translate_amounts(cursor: Cursor) -> NumberTranslation | None:
    """The `NumberRule` for an amount or a range."""
    has_discount_verb, is_lower_bound = cursor.accept("打"), cursor.accept("上(?=[百千万亿])")
    start = cursor.offset
    amounts = parse_amounts(cursor)
    if not amounts or (has_discount_verb and amounts[-1].unit is not units.DISCOUNT):
        return None
    if is_lower_bound:
        amounts[0] = amounts[0]._replace(numeral=amounts[0].numeral._replace(qualifier="over"))
    is_certain = _classify_amounts(amounts, cursor, start)
    is_multiple = amounts[-1].unit is units.TIMES
    if is_multiple and (increase := _translate_increase(amounts, cursor.text, start)):
        return increase
    if is_multiple and not is_certain and amounts[0].numeral.text == "一":
        return None
    if is_certain is None:
        return None
    last = amounts[-1]
    if last.numeral.qualifier == "several":
        return _translate_order_of_magnitude(last, cursor)
    is_counted = bool(cursor.peek(MEASURE_WORD))
    if not last.unit and cursor.peek(_CLASSIFIER):
        has_classifier = not begins_longer_word(cursor.text, cursor.offset, cursor.offset + 1)
        cursor.offset += has_classifier
    is_year_range = len(amounts) > 1 and not last.unit and 1900 <= last.numeral.values[0] <= 2100
    is_quantity = not is_year_range and cursor.offset - start > len(last.numeral.text)
    unit, forms = last.unit or _NO_UNIT, (last.unit or _NO_UNIT).forms
    bounds = [
        _format_value(amount, value, is_quantity)
        for amount in amounts
        for value in amount.numeral.values
    ]
    if unit is units.DISCOUNT:
        bounds.sort(key=Decimal)
    spellings = [bounds]
    if not last.unit and (is_counted or not last.numeral.has_digits):
        spellings += _spell_bounds(bounds, 10 if last.numeral.has_digits else 20)
        spellings = spellings[-1:] if _is_small_count(cursor.text, start) else spellings
    elif is_multiple:
        spellings = _spell_bounds(bounds, 10) + spellings * last.numeral.has_digits or spellings
    name = unit.singular if bounds == ["1"] else unit.plural
    conjunction = " or " if len(amounts) == 1 else " and " if cursor.peek("之间") else " to "
    qualifiers = _QUALIFIERS[last.numeral.qualifier if len(amounts) == 1 else ""]
    if last.unit and len(bounds) == 1 and qualifiers == [""] and is_certain:
        qualifiers = _QUALIFIER_SUFFIXES.get(cursor.accept("|".join(_QUALIFIER_SUFFIXES)), [""])
    texts = [
        qualifier + _apply_form(form, spelling, conjunction, name)
        for qualifier in qualifiers
        for spelling in spellings
        for form in forms
    ]
    is_price = unit.currency or (not last.unit and last.numeral.text[-1] in "百千万")
    if is_price and (rate := cursor.accept(_RATE)):
        texts = [f"{text} per {_RATE_UNITS[rate[1:]].singular}" for text in texts]
    if is_multiple:
        texts += [text.replace("two times", "twice") for text in texts if bounds == ["2"]]
    if len(amounts) > 1 and any(amount.numeral.qualifier for amount in amounts):
        texts = [f"about {text}" for text in texts]
    quantities = [
        _build_amount_quantity(amount, value)
        for amount in amounts
        for value in amount.numeral.values
    ]
    return NumberTranslation(list(dict.fromkeys(texts)), quantities, is_certain=is_certain)


def _translate_increase(
    amounts: Sequence[Amount], text: str, start: int
) -> NumberTranslation | None:
    """Translate 两倍 in 增长了两倍 as 200%, because "two times" is read as the result."""
    values = [value for amount in amounts for value in amount.numeral.values]
    qualifier = amounts[-1].numeral.qualifier
    if qualifier == "several" or values[-1] >= 10 or not follows_increase(text, start):
        return None
    conjunction = " or " if len(amounts) == 1 else " to "
    percentages = conjunction.join(f"{format_digits(value * 100)} %" for value in values)
    return NumberTranslation(
        [prefix + percentages for prefix in _QUALIFIERS[qualifier]],
        [build_quantity("amount", v, v + 1, v * 100, is_certain=v > 1) for v in values],
    )


def _classify_amounts(amounts: Sequence[Amount], cursor: Cursor, start: int) -> bool | None:
    """Return True for a definite number, False for a possible one, and None for neither."""
    last = amounts[-1]
    numeral, is_counted = last.numeral, bool(last.unit or cursor.peek(MEASURE_WORD))
    if any(amount.numeral.has_digits for amount in amounts):
        return True
    if numeral.qualifier == "several":
        return True if numeral.values[0] > 1 else None
    if numeral.is_bare:
        previous = cursor.text[start - 1 : start]
        is_money = bool(last.unit and last.unit.currency) or last.unit_text.endswith("分之")
        is_approximate = bool(numeral.qualifier) or (
            previous != "" and previous in "近逾超过破约达"
        )
        if is_money or (is_approximate and (is_counted or len(numeral.text) > 1)):
            return not cursor.peek("[不别要户]") or None
        return False if len(numeral.text) > 1 and numeral.text != "千万" else None
    if len(amounts) > 1:
        return True if is_counted or numeral.values[0] > 10 else None
    if len(numeral.values) > 1:
        return True if is_counted or numeral.values[0] >= 20 else None
    if "点" in numeral.text:
        # 一点一点 and 三点一线 are idioms.
        return bool(last.unit) or numeral.values[0] > 100 or (numeral.text[-1] != "一" or None)
    if last.unit_text in ("成", "折"):
        # 八成 also means "probably".
        return cursor.text[start : cursor.offset] != "八成" or cursor.text[
            start - 1 : start
        ] in tuple("近逾超过约达到占了至")
    if numeral.values[0] > 10:
        # 十一 is also a holiday, and 十八大 a congress.
        return is_counted or not (numeral.text == "十一" or cursor.peek("大"))
    if last.unit:
        return cursor.offset - start > 2 or (
            numeral.text != "一" and last.unit_text not in "元圆里克丈尺"
        )
    return True if last.sign or numeral.qualifier or _is_small_count(cursor.text, start) else None


def _is_small_count(text: str, start: int) -> bool:
    """Return whether a numeral from 2 to 10 with a measure word starts at `start`, as in 四本书."""
    match = Cursor(text, start).peek(_SMALL_COUNT)
    return match is not None and not any(
        begins_longer_word(text, offset, match.end()) for offset in (start, start + 1)
    )


def _translate_order_of_magnitude(amount: Amount, cursor: Cursor) -> NumberTranslation:
    (value,) = amount.numeral.values
    phrases = format_order_of_magnitude(value)
    prefixes = [f"{phrase} of" if phrase[-1] == "s" else phrase for phrase in phrases]
    if amount.unit:
        texts = [f"{prefix} {amount.unit.plural}" for prefix in prefixes]
    elif value == 10 and cursor.accept("年"):
        texts = ["decades", "several decades"]
    else:
        cursor.accept(_CLASSIFIER)
        texts = prefixes if cursor.peek("[\u4e00-\u9fff]") else phrases
    quantity = _build_amount_quantity(amount, value)._replace(is_certain=False)
    return NumberTranslation([amount.sign + text for text in texts], [quantity])


def _format_value(amount: Amount, value: Decimal, is_quantity: bool) -> str:
    """Format `value`. Digits keep their form unless `is_quantity`, because they may be a code."""
    text = amount.numeral.text
    if text.isascii() and Decimal(convert_digits(text)) == value and " " not in text:
        is_grouped = is_quantity and text.isdigit() and text[0] != "0"
        return amount.sign + (format_digits(value) if is_grouped else text)
    return amount.sign + format_with_scale(value)


def _spell_bounds(bounds: Sequence[str], limit: int) -> list[list[str]]:
    """Return [the bounds in words] if all are integers from 1 to `limit`, and otherwise []."""
    words = {str(value): CARDINALS[value] for value in range(1, limit + 1)}
    return [[words[bound] for bound in bounds]] if words.keys() >= set(bounds) else []


def _apply_form(form: str, bounds: Sequence[str], conjunction: str, name: str) -> str:
    """Fill a unit's `form`, repeating a symbol for each of the `bounds`."""
    if form in ("{} %", "{}°C") or form[0] in units.CURRENCY_SYMBOLS:
        return conjunction.join(form.format(bound) for bound in bounds)
    return form.format(conjunction.join(bounds), name=name)


def _build_amount_quantity(amount: Amount, value: Decimal) -> Quantity:
    unit, values = amount.unit or _NO_UNIT, [value]
    if unit is units.DISCOUNT:
        values.append(100 - value)
    elif unit is units.PER_THOUSAND:
        values.append(value / 10)
    elif amount.unit_text in ("斤", "里", "里路"):
        values.append(value / 2)  # In kilograms or kilometers.
    is_certain = amount.numeral.has_digits or value > 2
    return build_quantity("amount", *values, is_certain=is_certain)._replace(
        currency=unit.currency,
        unit=None if unit.currency or unit is units.TIMES else unit.singular or None,
    )
