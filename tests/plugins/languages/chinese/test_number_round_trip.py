"""Random values in many Chinese spellings must be read back from each English translation."""

import random
from decimal import Decimal

import pytest

from namt_plugins.languages.chinese.language import Chinese
from namt_plugins.languages.chinese.parser import find_expressions
from namt_plugins.languages.latin.language import English

DIGITS = "零一二三四五六七八九"
FINANCIAL = str.maketrans("一二三四五六七八九十百千", "壹贰叁肆伍陆柒捌玖拾佰仟")
WIDE_TRADITIONAL = str.maketrans("0123456789.万亿两", "０１２３４５６７８９．萬億兩")
UNITS = {"元": "CNY", "美元": "USD", "卢布": "RUB", "欧元": "EUR", "公里": None, "人": None}


def spell_integer(value):
    for magnitude, size in (("亿", 10**8), ("万", 10**4), ("千", 1000), ("百", 100), ("十", 10)):
        if value >= size:
            high, low = divmod(value, size)
            tail = "零" * (low < size // 10) + spell_integer(low) if low else ""
            return spell_integer(high) + magnitude + tail
    return DIGITS[value]


def spell_mixed(value):
    groups = [(value // 10**8, "亿"), (value // 10**4 % 10**4, "万"), (value % 10**4, "")]
    first = next(index for index, (group, _) in enumerate(groups) if group)
    return "".join(
        "零" * (index > first and (group < 1000 or not groups[index - 1][0])) + f"{group}{name}"
        for index, (group, name) in enumerate(groups)
        if group
    )


def spell_decimal(value):
    name, size = ("亿", 10**8) if value >= 10**8 else ("万", 10**4)
    return f"{(Decimal(value) / size).normalize():f}{name}"


SPELLINGS = {
    "digits": str,
    "grouped": "{:,}".format,
    "characters": spell_integer,
    "liang": lambda value: spell_integer(value).replace("二千", "两千").replace("二百", "两百"),
    "financial": lambda value: spell_integer(value).translate(FINANCIAL),
    "mixed": spell_mixed,
    "decimal": spell_decimal,
    "wide": lambda value: spell_decimal(value).translate(WIDE_TRADITIONAL),
}


def assert_round_trip(source, values, currency=None):
    expressions = list(find_expressions(f"共计{source}。"))
    assert [e.translation.is_certain for e in expressions] == [True], source
    (expression,) = expressions
    parsed = [English().find_quantities(text) for text in expression.translation.texts]
    for quantities in [*parsed, Chinese().find_quantities(source)]:
        assert len(quantities) == len(values), (source, quantities)
        assert all(v in q.values for v, q in zip(values, quantities, strict=True)), source
        assert quantities[-1].currency == currency, source


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_find_expressions_random_amount_round_trips(spelling):
    generator = random.Random(spelling)
    for _ in range(100):
        value = generator.randint(11, 10 ** generator.randint(2, 6)) * 10 ** generator.randint(0, 7)
        unit = generator.choice(list(UNITS))
        assert_round_trip(SPELLINGS[spelling](value) + unit, [value], UNITS[unit])


def test_find_expressions_random_range_or_approximation_round_trips():
    generator = random.Random(1)
    magnitudes = {
        "万": 10**4,
        "百万": 10**6,
        "千万": 10**7,
        "亿": 10**8,
        "万亿": 10**12,
    }
    for _ in range(60):
        name, size = generator.choice(list(magnitudes.items()))
        low, unit = generator.randint(2, 8), generator.choice(list(UNITS))
        high, separator = generator.randint(low + 1, 9), generator.choice("到至-~")
        for source, values in {
            f"{low}{separator}{high}{name}": [low * size, high * size],
            f"{DIGITS[low]}{name}{separator}{DIGITS[high]}{name}": [low * size, high * size],
            f"{DIGITS[low]}{DIGITS[low + 1]}{name}": [low * size, (low + 1) * size],
            f"{DIGITS[low]}点{DIGITS[high]}{name}": [(10 * low + high) * size // 10],
            f"{low}0多{name[-1]}": [10 * low * magnitudes[name[-1]]],
            f"{low}万{high}": [low * 10**4 + high * 1000],
        }.items():
            assert_round_trip(source + unit, values, UNITS[unit])


def test_find_expressions_random_percentage_round_trips():
    generator = random.Random(2)
    for _ in range(40):
        tens, ones = generator.randint(1, 9), generator.randint(1, 9)
        value = 10 * tens + ones
        assert_round_trip(f"百分之{spell_integer(value)}", [value])
        assert_round_trip(f"{tens}.{ones}成", [value])
        assert_round_trip(f"{DIGITS[tens]}成{DIGITS[ones]}", [value])
        assert_round_trip(f"{tens}.{ones}折", [100 - value])
