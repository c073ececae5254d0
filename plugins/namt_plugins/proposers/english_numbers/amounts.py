"""Rules for amounts, money, percentages, ranges, years and ordinals."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

import regex
from babel.numbers import get_currency_name

from namt_plugins.proposers.english_numbers.expressions import Expression
from namt_toolkit.facts.english_words import CARDINALS, SCALES
from namt_toolkit.facts.quantities import Quantity, QuantityParser

_MAGNITUDES = ((10**12, "万亿"), (10**8, "亿"), (10**4, "万"))
_UNITS = {"percent": "%", "per thousand": "‰"}
_CLASSIFIERS, _ORDINAL_CLASSIFIERS = "个名", "个届次"
_MAX_WORDED_VALUE = 20
"""Rules translate the number words up to this value, with their classifiers."""
_CURRENCY_WORDS = {"yuan": "元", "rmb": "元人民币", "cny": "元人民币", "renminbi": "元人民币"}
_CURRENCY_WORDS |= {"ruble": "卢布", "rouble": "卢布", "rupee": "卢比", "lira": "里拉"}
"""Names for which CLDR adds a country that the English word does not imply."""
_DIGITS = re.compile(r"\d+(?:[.,:]\d+)*")
_SCALE = re.compile(
    r"(?:[mb]illion|trillion|thousand|hundred|dozen|[bmt]n|mln)\b|(?<=\d)[kmb]\b", re.IGNORECASE
)
_NUMBER_WORD = re.compile(rf"(?:{'|'.join(CARDINALS.values())}|half a|a)\b", re.IGNORECASE)
_AMBIGUOUS_NOUN = re.compile(r"[- ]?(?:(?P<weight>pounds?)|won|real|rand|dong)$", re.IGNORECASE)
_UNPARSED_SYMBOL = regex.compile(r"(?r)\b[A-Z]{1,3}\$ ?")
_SIGN = regex.compile(r"(?r)(?<=^|[\s(])(?<!\d%? )[-+]")
_CODE_PREFIX = regex.compile(r"(?r)[A-Za-z]-")
_BETWEEN = regex.compile(r"(?ri)\bbetween ")
_APPROXIMATION = regex.compile(
    r"(?ri)\b(?:about|some|over|than|nearly|almost|least|up to|total of|no\.|room|flight) "
)
_COUNTED_NOUN = re.compile(r"[- ](?!(?:is|was|has|as|its|this)\b)(?:[a-z]+s|people|\w*men)\b|-")
_FOLLOWING_WORD = re.compile(r" [a-z]")
_HALF = re.compile(rf" and a half ({'|'.join(SCALES)})\b")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_DASH = re.compile(r" ?[-–~] ?")
_POINTS = re.compile(r" percentage points?\b")
_ORDINAL_NOUN = re.compile(r"[- ](century|anniversary)\b", re.IGNORECASE)


class _Amount(NamedTuple):
    """A number at the characters [start, end), with its Chinese affixes."""

    start: int
    end: int
    value: Decimal
    digits: str
    """The digits of the source, without a scale word; empty if the number is spelled out."""
    is_scaled: bool
    prefix: str = ""
    suffix: str = ""

    def format_number(self) -> str:
        """Return the digits of the source, or the value with 万 or 亿 for a scale word."""
        return self.digits if self.digits and not self.is_scaled else format_value(self.value)


def format_value(value: Decimal) -> str:
    """Return `value` exactly, as a multiple of the largest of 万, 亿 and 万亿 that it reaches."""
    size, name = next(((size, name) for size, name in _MAGNITUDES if value >= size), (1, ""))
    return f"{(value / size).normalize():f}{name}"


def iter_amounts(text: str, parser: QuantityParser) -> Iterator[Expression]:
    """Yield the translations of the numbers in `text`, by descending priority. They may overlap."""
    amounts: list[_Amount] = []
    for quantity in parser.find_quantities(text):
        digits = _DIGITS.search(text, quantity.start, quantity.end)
        if _CODE_PREFIX.match(text, 0, quantity.start) and len(digits[0] if digits else "") < 4:
            continue
        if quantity.kind == "ordinal" and digits:
            yield _translate_ordinal(text, quantity, digits[0])
        elif quantity.kind == "amount" and (amount := _parse_amount(text, quantity, parser)):
            amounts.append(amount)
    for index in reversed(range(len(amounts) - 1)):
        low, high = amounts[index : index + 2]
        gap = text[low.end : high.start]
        is_pair = gap == " and " and _BETWEEN.match(text, 0, low.start)
        if is_pair or gap in (" to ", " or ") or _DASH.fullmatch(gap):
            low, high = amounts[index : index + 2] = _distribute_affixes(text, low, high)
            if _DASH.fullmatch(gap):
                yield Expression(low.start, high.end, (_format_range(low, high),))
    for amount in amounts:
        if amount.digits or amount.is_scaled or amount.suffix or amount.value > _MAX_WORDED_VALUE:
            yield Expression(amount.start, amount.end, _list_translations(text, amount))
    for digits in _DIGITS.finditer(text):
        yield Expression(*digits.span(), (digits[0],))


def _translate_ordinal(text: str, quantity: Quantity, digits: str) -> Expression:
    if noun := _ORDINAL_NOUN.match(text, quantity.end):
        unit = "世纪" if noun[1].lower() == "century" else "周年"
        return Expression(quantity.start, noun.end(), (digits + unit,))
    texts = tuple(f"第{digits}{classifier}" for classifier in ("", *_ORDINAL_CLASSIFIERS))
    return Expression(quantity.start, quantity.end, texts)


def _parse_amount(text: str, quantity: Quantity, parser: QuantityParser) -> _Amount | None:
    """Return the amount of `quantity`, or None if its value is vague or ambiguous."""
    start, end = quantity.start, quantity.end
    if half := _HALF.match(text, end):
        # Parse "two and a half million euros" as "2.5 million euros".
        head = f"{min(quantity.values) + Decimal('0.5')} "
        rewritten = head + text[half.start(1) : half.end() + 30]
        amount = _parse_amount(rewritten, parser.find_quantities(rewritten)[0], parser)
        return amount and amount._replace(start=start, end=half.start(1) + amount.end - len(head))
    surface = text[start:end]
    digits, scale = _DIGITS.search(surface), _SCALE.search(surface)
    # Alone, the quantity has no value that it takes from the other bound of a range.
    values = {value for alone in parser.find_quantities(surface) for value in alone.values}
    is_exact = len(values) == 1 or (scale and quantity.currency)
    if not (is_exact and (digits or _NUMBER_WORD.match(surface))):
        return None
    amount = _Amount(start, end, max(values), digits[0] if digits else "", bool(scale))
    noun = _AMBIGUOUS_NOUN.search(surface)
    if noun and (noun["weight"] or not (scale or "," in surface)) and surface[0].isalnum():
        amount = amount._replace(end=start + noun.start())
    elif symbol := _UNPARSED_SYMBOL.match(text, 0, start):
        amount = amount._replace(start=symbol.start(), prefix=symbol[0].strip())
    elif quantity.currency:
        amount = _add_currency(amount, surface, quantity.currency, parser)
    elif quantity.unit in _UNITS:
        amount = amount._replace(suffix=_UNITS[quantity.unit], is_scaled=False)
    elif points := _POINTS.match(text, end):
        amount = amount._replace(end=points.end(), suffix="个百分点")
    if sign := _SIGN.match(text, 0, amount.start):
        amount = amount._replace(start=sign.start(), prefix=sign[0] + amount.prefix)
    return amount


def _add_currency(amount: _Amount, surface: str, code: str, parser: QuantityParser) -> _Amount:
    if surface[0] in "$¥":
        # A name after the number qualifies the symbol, as in "$5 Canadian dollars".
        named = parser.find_quantities(surface[1:])[0].currency
        if surface[0] == "¥" and not named:
            return amount._replace(prefix="¥")  # It stands for both the yuan and the yen.
        code = named or code
    words = [word.removesuffix("s") for word in re.findall("[a-z]+", surface.lower())]
    names = [_CURRENCY_WORDS[word] for word in words if word in _CURRENCY_WORDS]
    is_generic = names and "indian" not in words
    return amount._replace(suffix=names[0] if is_generic else get_currency_name(code, locale="zh"))


def _distribute_affixes(text: str, low: _Amount, high: _Amount) -> tuple[_Amount, _Amount]:
    """Give both bounds of a range the scale and unit that only one has, as in "$3-5 million"."""
    high_mantissa = Decimal(high.digits.replace(",", "")) if high.digits else high.value
    while not high.digits and high_mantissa >= 1000:
        high_mantissa /= 1000
    if low.value >= high_mantissa or _YEAR.fullmatch(low.digits):
        return low, high
    if high.is_scaled and not low.is_scaled:
        low = low._replace(value=low.value * high.value / high_mantissa, is_scaled=True)
    is_adjacent = _DASH.fullmatch(text, low.end, high.start)
    return (
        low._replace(suffix=low.suffix or high.suffix),
        high._replace(suffix=high.suffix or low.suffix) if is_adjacent else high,
    )


def _format_range(low: _Amount, high: _Amount) -> str:
    """Return a range. Two plain numbers keep their hyphen, since they may be a score."""
    separator = "至" if high.is_scaled or high.suffix else "-"
    low_suffix = low.suffix if low.suffix != high.suffix or low.suffix in _UNITS.values() else ""
    first = low.prefix + low.format_number() + low_suffix
    return first + separator + high.prefix + high.format_number() + high.suffix


def _list_translations(text: str, amount: _Amount) -> tuple[str, ...]:
    number = amount.format_number()
    if amount.prefix or amount.suffix:
        return (amount.prefix + number + amount.suffix,)
    if _YEAR.fullmatch(text, amount.start, amount.end) and not (
        _COUNTED_NOUN.match(text, amount.end) or _APPROXIMATION.match(text, 0, amount.start)
    ):
        return (f"{number}年",)
    is_count = amount.value % 1 == 0 and _FOLLOWING_WORD.match(text, amount.end)
    return (number, *(number + classifier for classifier in _CLASSIFIERS if is_count))
