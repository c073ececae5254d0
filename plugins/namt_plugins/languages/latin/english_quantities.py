"""Parsing of the numbers in English text: digits, number words, money, months and times."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from namt_core.characters import NARROW_FORMS
from namt_toolkit.facts.english_words import CARDINALS, CURRENCIES, MONTHS, ORDINALS, SCALES
from namt_toolkit.facts.quantities import Quantity, QuantityKind


def _join_alternatives(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))


_WORD_VALUES = {word: value for table in (CARDINALS, ORDINALS) for value, word in table.items()}
_SCALE_VALUES = SCALES | {"hundred": 100, "dozen": 12, "bn": 10**9, "mln": 10**6, "mn": 10**6}
_SUFFIX_VALUES = {"k": 10**3, "m": 10**6, "b": 10**9, "tn": 10**12}
_DENOMINATORS = {word: value for value, word in ORDINALS.items() if value > 2}
_DENOMINATORS |= {"half": 2, "quarter": 4, "hundredth": 100, "thousandth": 1000}
_IMPLICIT_NUMBERS = {
    **dict.fromkeys(("once", "single"), (1,)),
    **dict.fromkeys(("twice", "double", "doubled", "both", "pair", "couple"), (2,)),
    **dict.fromkeys(("triple", "tripled"), (3,)),
    **dict.fromkeys(("decade", "decades", "tens", "dozens"), (10,)),
    **dict.fromkeys(("century", "centuries", "centenary", "hundreds"), (100,)),
    **{f"{word}s": (value,) for word, value in SCALES.items()},
    "half": (Decimal("0.5"), 50, 30),
    "noon": (12,),
    "midnight": (0, 12, 24),
}
_CURRENCY_CODES = {
    form.lower(): code
    for code, (singular, plural) in CURRENCIES.items()
    for form in (singular, plural)
} | {
    form: code
    for code, forms in {
        "CNY": "rmb,renminbi,chinese yuan,¥,cn¥",
        "USD": "$,us$,us $,dollar,dollars,u.s. dollar,u.s. dollars",
        "EUR": "€",
        "GBP": "£,british pounds",
        "JPY": "japanese yen",
        "HKD": "hk$,hk $,hk dollars",
        "TWD": "nt$,nt $,taiwan dollars",
        "AUD": "a$,au$",
        "CAD": "c$,ca$",
        "SGD": "s$",
        "KRW": "₩,korean won,south korean won",
        "RUB": "₽,rouble,roubles,russian rubles",
        "INR": "₹,indian rupees",
    }.items()
    for form in forms.split(",")
}
_ISO_CODES = "|".join(CURRENCIES)
_SYMBOLS = _join_alternatives(form for form in _CURRENCY_CODES if not form[-1].isalpha())
_MONTH_NUMBERS = {
    form: number for number, name in enumerate(MONTHS, 1) for form in (name, name[:3])
} | {"Sept": 9}

_SCALE = rf"(?:{_join_alternatives(_SCALE_VALUES)})\b"
_TENS = _join_alternatives(word for value, word in CARDINALS.items() if value >= 20)
_UNITS = _join_alternatives(word for word, value in _WORD_VALUES.items() if 0 < value < 10)
_BELOW_100 = rf"(?:(?:{_TENS})[- ](?:{_UNITS})|{_join_alternatives(_WORD_VALUES)})\b"
_SPELLED = (
    rf"(?:{_BELOW_100}|(?:half )?a(?= {_SCALE})|{_SCALE})"
    rf"(?:[- ]{_SCALE}(?:(?: and)? {_BELOW_100})?){{0,8}}"
)
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,8}(?!\d)|\d{1,30})(?:\.\d{1,30})?"
_PATTERN = re.compile(
    r"(?! |(?<=[a-z])[a-z])(?:"  # Only for speed: no number starts at a space or inside a word.
    r"(?P<hour>\d\d?)(?:(?::(?P<minute>\d\d))(?::(?P<second>\d\d))?(?!\d)|(?= ?[ap]\.?m\b))"
    r"(?: ?(?P<meridiem>[ap])\.?m\b)?"
    rf"|\b(?-i:(?P<month>{_join_alternatives(_MONTH_NUMBERS)}))\b"
    rf"|\b(?P<numerator>a|{_UNITS})[- ](?P<denominator>{_join_alternatives(_DENOMINATORS)})s?\b"
    r"(?! a )"
    rf"|(?:(?<![a-z])(?P<prefix>{_SYMBOLS}|rmb|(?-i:{_ISO_CODES})) ?)?"
    rf"(?:(?P<digits>{_DIGITS})(?:(?P<suffix>st|nd|rd|th|s|k|m|b|tn)\b"
    rf"|(?P<scales>(?:[- ]?{_SCALE}){{1,3}}))?|\b(?P<spelled>{_SPELLED}))"
    r"(?:[- ]?(?:(?P<percent>%|per ?cent\b)|(?P<permille>‰|per (?:thousand|mille)\b)"
    rf"|(?P<currency>(?:{_join_alternatives(_CURRENCY_CODES)}|(?-i:{_ISO_CODES}))\b(?! ?\d))))?"
    rf"|\b(?P<implicit>{_join_alternatives(_IMPLICIT_NUMBERS)})\b)",
    re.IGNORECASE | re.ASCII,
)
_RANGE_SEPARATOR = re.compile(r" ?(?:[-–~]|to|or|and) ?")


def find_quantities(text: str) -> list[Quantity]:
    """Return the numbers in the English `text`, by ascending start offset."""
    text = text.translate(NARROW_FORMS)
    quantities: list[Quantity] = []
    for match in _PATTERN.finditer(text):
        parsed = list(_parse_match(match))
        low, high = quantities[-1] if quantities else None, parsed[0]
        if (
            low
            and low.kind == high.kind == "amount"
            and _RANGE_SEPARATOR.fullmatch(text, low.end, high.start)
        ):
            # In "$3 to 5 million" the scale and the currency may apply to both bounds.
            scaled = {value * _get_multiplier(match) for value in low.values if value < 1000}
            quantities[-1] = low._replace(values=low.values | scaled)
            if not high.unit and " and " not in text[low.end : high.start]:
                parsed[0] = high._replace(currency=high.currency or low.currency)
        quantities += parsed
    return quantities


def _parse_match(match: re.Match[str]) -> Iterator[Quantity]:
    def build(kind: QuantityKind, *values: Decimal | int, is_certain: bool = True) -> Quantity:
        decimals = frozenset(map(Decimal, values))
        return Quantity(*match.span(), decimals, kind=kind, is_certain=is_certain)

    if match["hour"]:
        hour = int(match["hour"])
        offset = {"a": 0, "p": 12}.get((match["meridiem"] or "").lower())
        yield build("time", hour, hour if offset is None else hour % 12 + offset)
        for part in filter(None, match.group("minute", "second")):
            yield build("time", int(part), is_certain=int(part) > 0)
    elif month := match["month"]:
        is_ambiguous = month in ("May", "March") or len(month) == 3
        yield build("date", _MONTH_NUMBERS[month], is_certain=not is_ambiguous)
    elif match["denominator"]:
        numerator = _WORD_VALUES.get(match["numerator"].lower(), 1)
        denominator = _DENOMINATORS[match["denominator"].lower()]
        ratio = Decimal(numerator) / denominator
        yield build("amount", ratio, ratio * 100, numerator, denominator, is_certain=False)
    elif match["implicit"]:
        yield build("amount", *_IMPLICIT_NUMBERS[match["implicit"].lower()], is_certain=False)
    else:
        yield _parse_amount(match)


def _parse_amount(match: re.Match[str]) -> Quantity:
    suffix, spelled = (match["suffix"] or "").lower(), (match["spelled"] or "").lower()
    words = re.split("[- ]", spelled)
    if spelled:
        value = _parse_words(words)
    else:
        value = Decimal(match["digits"].replace(",", "")) * _get_multiplier(match)
    values = {value, value * _SUFFIX_VALUES.get(suffix, 1)}
    if suffix == "s":
        values.add(value % 100)
    symbol = match["prefix"] or match["currency"]
    is_ordinal = suffix in ("st", "nd", "rd", "th") or words[-1] in ORDINALS.values()
    return Quantity(
        *match.span(),
        frozenset(values),
        currency=symbol and _CURRENCY_CODES.get(symbol.lower(), symbol),
        unit="percent" if match["percent"] else "per thousand" if match["permille"] else None,
        kind="ordinal" if is_ordinal else "amount",
        is_certain=bool(symbol) or spelled not in ("zero", "one", "two", "first", "second"),
    )


def _get_multiplier(match: re.Match[str]) -> int:
    multiplier = 1
    for word in re.findall(_SCALE, (match["scales"] or match["spelled"] or "").lower()):
        multiplier *= _SCALE_VALUES[word]
    return multiplier


def _parse_words(words: list[str]) -> Decimal:
    total = group = Decimal(0)
    for word in words:
        scale = _SCALE_VALUES.get(word)
        if scale is None:
            group += Decimal("0.5") if word == "half" else _WORD_VALUES.get(word, 0)
        elif scale < 1000:
            group = (group or 1) * Decimal(scale)
        elif total < scale:
            total, group = ((total + group) or 1) * Decimal(scale), Decimal(0)
        else:
            total, group = total + group * scale, Decimal(0)
    return total + group
