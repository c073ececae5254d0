"""Rules for fractions, ordinals, scores and digit strings."""

import re
from decimal import Decimal

from namt_plugins.languages.chinese.english_numbers import (
    format_digits,
    format_ordinal,
    format_with_scale,
)
from namt_plugins.languages.chinese.number_rules import (
    MASK,
    Cursor,
    NumberRule,
    NumberTranslation,
    build_pattern_rule,
    build_quantity,
)
from namt_plugins.languages.chinese.numerals import (
    DIGITS,
    NONZERO_DIGIT,
    POWERS,
    SMALL_NUMBER,
    convert_digits,
    parse_integer,
)
from namt_plugins.languages.chinese.units import MEASURE_WORD
from namt_plugins.languages.chinese.word_boundaries import begins_longer_word, starts_name
from namt_toolkit.facts.english_words import CARDINALS, ORDINALS

_RESULTS = {"胜": ("win", "wins"), "负": ("loss", "losses"), "平": ("draw", "draws")}
_RESULTS |= {"败": _RESULTS["负"], "和": _RESULTS["平"]}
_RESULT = rf"({SMALL_NUMBER})([{''.join(_RESULTS)}])"
_CASUALTIES = {
    "死": "dead",
    "重伤": "seriously injured",
    "轻伤": "slightly injured",
    "伤": "injured",
}
_CASUALTIES |= {"失踪": "missing", "失联": "missing"}
_CASUALTY = rf"(\d{{1,5}}|{SMALL_NUMBER})({'|'.join(_CASUALTIES)})"
_NUMBERED_ITEM = "[条章款项号页节期卷段集行列版轮局]|(?![\u4e00-\u9fff])"
# English has no "3 ten thousand", and the value of a placeholder cannot be rescaled.
_MAGNITUDE_NAMES = {
    2: "hundred",
    3: "thousand",
    4: "× 10,000",
    5: "hundred thousand",
    6: "million",
    7: "× 10 million",
    8: "hundred million",
    9: "billion",
    10: "× 10 billion",
    11: "hundred billion",
    12: "trillion",
}


def _translate_fraction(cursor: Cursor) -> NumberTranslation | None:
    whole = cursor.accept(f"{SMALL_NUMBER}又")[:-1]
    denominator = cursor.accept_numeral()
    if denominator is None or denominator.text in "百千" or not cursor.accept("分之"):
        return None
    numerator = cursor.accept_numeral()
    if numerator is None or numerator.qualifier == "several" or not denominator.values[0]:
        return None
    top, bottom = numerator.values[0], denominator.values[0]
    top_text = " or ".join(map(format_digits, numerator.values))
    if whole or (bottom > 10 and not denominator.is_bare and bottom < 1000):
        texts = [f"{parse_integer(whole) if whole else ''} {top_text}/{format_digits(bottom)}"]
    elif top in range(1, 10) and bottom in range(2, 11) and len(numerator.values) == 1:
        part = {2: "half", 4: "quarter"}.get(int(bottom), ORDINALS[int(bottom)]) + "s" * (top > 1)
        texts = [f"{CARDINALS[int(top)]}{separator}{part}" for separator in " -"]
        texts += [f"a {part}"] if top == 1 and bottom not in (2, 8) else []
    else:
        texts = [f"{top_text} in {format_with_scale(bottom)}"]
    ratio = top / bottom
    quantities = [
        build_quantity("amount", top, ratio, ratio * 100, is_certain=top > 1),
        build_quantity("amount", bottom, is_certain=False),
        *([build_quantity("amount", parse_integer(whole))] if whole else []),
    ]
    return NumberTranslation(texts, quantities)


def _translate_ordinal(cursor: Cursor) -> NumberTranslation | None:
    has_prefix = cursor.accept("第")
    numeral = cursor.accept_numeral()
    if numeral is None or not (has_prefix or cursor.peek("周年|世纪")):
        return None
    (value, *others), is_exact = numeral.values, not (numeral.qualifier or numeral.is_bare)
    if others or not is_exact or value != int(value) or (value <= 10 and not numeral.has_digits):
        return None
    number = int(value)
    texts = [ORDINALS[number] if 0 < number <= 10 else format_ordinal(number)]
    if has_prefix:
        # Articles and chapters use the cardinal form: Article 12.
        texts += [str(number)] if cursor.peek(_NUMBERED_ITEM) else []
        if cursor.peek("[届个][\u4e00-\u9fff]"):
            cursor.offset += not begins_longer_word(cursor.text, cursor.offset, cursor.offset + 1)
    return NumberTranslation(texts, [build_quantity("ordinal", number)], ["the"])


def _translate_record(match: re.Match[str]) -> NumberTranslation:
    results = [(parse_integer(count), kind) for count, kind in re.findall(_RESULT, match[0])]
    *initial, last = (f"{count} {_RESULTS[kind][count != 1]}" for count, kind in results)
    quantities = [build_quantity("amount", count) for count, _ in results]
    return NumberTranslation([f"{' , '.join(initial)} and {last}"], quantities)


def _translate_casualties(match: re.Match[str]) -> NumberTranslation:
    counts = [(parse_integer(count), kind) for count, kind in re.findall(_CASUALTY, match[0])]
    *initial, last = (f"{count} {_CASUALTIES[kind]}" for count, kind in counts)
    quantities = [build_quantity("amount", count) for count, _ in counts]
    return NumberTranslation([f"{' , '.join(initial)} and {last}"], quantities)


def _translate_score(match: re.Match[str]) -> NumberTranslation:
    first, second = map(parse_integer, match.groups())
    quantities = [build_quantity("amount", first), build_quantity("amount", second)]
    return NumberTranslation([f"{first} - {second}", f"{first} to {second}"], quantities)


def _translate_group_of_states(match: re.Match[str]) -> NumberTranslation:
    count = parse_integer(match[1])
    quantities = [build_quantity("amount", count)]
    return NumberTranslation([f"G{count}", f"Group of {count}"], quantities, ["the"])


def _translate_spelled_discount(match: re.Match[str]) -> NumberTranslation:
    price = int(convert_digits(match[1]))
    quantity = build_quantity("amount", price, 100 - price)._replace(unit="percent")
    return NumberTranslation([f"{100 - price} % off", f"a {100 - price} % discount"], [quantity])


def _translate_promotion(match: re.Match[str]) -> NumberTranslation:
    counts = [parse_integer(match[group]) for group in ("bought", "free")]
    bought, free = (CARDINALS[count] if count <= 10 else str(count) for count in counts)
    quantities = [build_quantity("amount", count, is_certain=count > 1) for count in counts]
    return NumberTranslation([f"buy {bought} get {free} free"], quantities)


def _translate_colloquial_price(match: re.Match[str]) -> NumberTranslation:
    value = Decimal(f"{parse_integer(match[1])}.{convert_digits(match[2] + (match[3] or ''))}")
    quantity = build_quantity("amount", value)._replace(currency="CNY")
    return NumberTranslation([f"{value} yuan"], [quantity])


def _translate_weight_in_liang(match: re.Match[str]) -> NumberTranslation:
    count = parse_integer(match[1])
    return NumberTranslation([f"{count} liang"], [build_quantity("amount", count)])


def _translate_detached_magnitude(match: re.Match[str]) -> NumberTranslation | None:
    """Translate a magnitude that follows a placeholder or a tag, as in %d万."""
    power = sum(POWERS[magnitude] for magnitude in match[0])
    is_word = begins_longer_word(match.string, *match.span())
    if power not in _MAGNITUDE_NAMES or is_word or starts_name(match.string, match.start()):
        return None
    quantity = build_quantity("amount", 10**power, is_certain=False)
    return NumberTranslation([_MAGNITUDE_NAMES[power]], [quantity])


def _copy_digits(match: re.Match[str]) -> NumberTranslation:
    text = match[0] if match[0].isascii() else convert_digits(match[0])
    numbers = re.findall(r"\d{1,30}(?:\.\d{1,30})?", text.replace(",", ""))
    quantities = [build_quantity("amount", Decimal(number)) for number in numbers]
    return NumberTranslation([re.sub("([-/])", r" \1 ", text)], quantities)


_DIGIT = rf"(?:\d|{NONZERO_DIGIT})"
RATIO_RULES: list[NumberRule] = [
    _translate_fraction,
    _translate_ordinal,
    build_pattern_rule(f"(?:{_RESULT}){{2,3}}(?<=[胜负平败])(?![方米均利])", _translate_record),
    build_pattern_rule(f"(?:{_CASUALTY}){{2,4}}", _translate_casualties),
    build_pattern_rule(
        rf"(\d{{1,3}}|{SMALL_NUMBER})比(\d{{1,3}}|{SMALL_NUMBER})(?![\d.%百千万亿年月大小多少高低])",
        _translate_score,
    ),
    # In 买一送一个杯子 and 买二送十元, the gift is something else.
    build_pattern_rule(
        rf"买(?P<bought>\d{{1,2}}|{SMALL_NUMBER})(?P<measure>{MEASURE_WORD}|[盒包袋箱罐])?,?"
        rf"(?:赠送|[送赠])(?P<free>\d{{1,2}}|{SMALL_NUMBER})(?(measure)(?P=measure)(?=[^\u4e00-\u9fff]|$|的))"
        rf"(?![\d十百千万%盒包袋箱罐]|\.\d|{MEASURE_WORD})",
        _translate_promotion,
    ),
    build_pattern_rule(f"({SMALL_NUMBER})国集团", _translate_group_of_states),
    build_pattern_rule(
        f"打?(?!五六|六七|七八)({NONZERO_DIGIT}{{2}})折(?:优惠)?", _translate_spelled_discount
    ),
    build_pattern_rule(
        rf"(\d{{1,4}}|{SMALL_NUMBER})块({_DIGIT})(?:毛({_DIGIT})?钱?|(?!\w)(?![\u4e00-\u9fff.]))",
        _translate_colloquial_price,
    ),
    build_pattern_rule(
        f"(?<={MASK})(?:[十百千]?万亿|[十百千]?[万亿]|千(?![米克瓦卡]))",
        _translate_detached_magnitude,
    ),
    # 一两 and 三两 are also approximations, and the numeral 两 needs a measure word after it.
    build_pattern_rule(
        r"(\d{1,4}|[二四五六七八九]|[二三四五六七八九]?十)两(?=$|[,。;!?]|[的重]|[白黄]?[银金酒]|[肉米饭面茶])",
        _translate_weight_in_liang,
    ),
    # Telephone numbers and other codes that are read digit by digit.
    build_pattern_rule(
        f"(?:[{DIGITS}幺]{{5,}}+|(?=.{{0,3}}[零〇幺])[{DIGITS}幺]{{3,4}}+|一九{NONZERO_DIGIT}{{2}})"
        "(?![十百千万亿])",
        _copy_digits,
    ),
    build_pattern_rule(
        r"\d++(?:\.\d++){2,}+|\d++(?:\.\d++)?(?:[-/:]\d++(?:\.\d++)?+){2,}+(?![万亿])"
        r"|\d++(?:\.\d++)?[/:]\d++(?:\.\d++)?+(?![万亿])",
        _copy_digits,
    ),
]
DIGIT_RANGE_RULE = build_pattern_rule(r"\d++(?:\.\d++)?+-\d++(?:\.\d++)?+(?![万亿])", _copy_digits)
"""Copies a score, a code or a range without a unit."""
DIGIT_RULES = [
    build_pattern_rule(pattern, _copy_digits)
    for pattern in (r"\d{1,3}(?:,\d{3})++(?:\.\d+)?|\d+(?:\.\d+)*", r"\d+")
]
"""The fallback for digits that no other rule accepts."""
