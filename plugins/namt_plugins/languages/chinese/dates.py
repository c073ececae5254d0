"""Rules for dates and periods."""

import re
from collections.abc import Mapping

from namt_plugins.languages.chinese.amounts import RANGE_SEPARATOR
from namt_plugins.languages.chinese.english_numbers import format_digits, format_ordinal
from namt_plugins.languages.chinese.number_rules import (
    NumberTranslation,
    build_pattern_rule,
    build_quantity,
)
from namt_plugins.languages.chinese.numerals import (
    DIGITS,
    NONZERO_DIGIT,
    SMALL_NUMBER,
    parse_integer,
)
from namt_toolkit.facts.english_words import MONTHS, ORDINALS
from namt_toolkit.facts.quantities import Quantity

_ERA_OFFSETS = {"中华民国": 1911, "民国": 1911, "令和": 2018, "平成": 1988, "昭和": 1925}
_ERAS = "|".join([*_ERA_OFFSETS, "公元前", "公元", "西元前", "西元"])
_FULL_YEAR = rf"(?:1\d|2[01])\d\d|[一二][{DIGITS}]{{3}}|[二两]千零(?:[一二]?十)?{NONZERO_DIGIT}"
_ERA_YEAR = (
    rf"\d{{1,4}}|[{DIGITS}]{{2,4}}|(?:{NONZERO_DIGIT}百零?)?{SMALL_NUMBER}?(?<![元前国和成])|元"
)
_MONTH_NUMBER = rf"1[0-2]|0?[1-9]|十[一二]?|{NONZERO_DIGIT}"
_DAY_NUMBER = (
    rf"[12]\d|3[01]|0?[1-9]|三十一?|二?十{NONZERO_DIGIT}?|[廿卅]{NONZERO_DIGIT}?|{NONZERO_DIGIT}"
)
_YEAR = (
    rf"(?P<era>{_ERAS})?(?P<year>(?(era)(?:{_ERA_YEAR})"
    rf"|(?:{_FULL_YEAR}|(?:1?\d\d|[{DIGITS}]{{2}})(?=年(?:{_MONTH_NUMBER})月))))"
)
_MONTH = rf"(?P<month>{_MONTH_NUMBER})"
_DAY = rf"(?P<day>{_DAY_NUMBER})"
_LAST_YEAR = rf"(?P<last_year>{_FULL_YEAR})"
_LAST_MONTH = rf"(?P<last_month>{_MONTH_NUMBER})"
_LAST_DAY = rf"(?P<last_day>{_DAY_NUMBER})"
_TO = f"(?:{RANGE_SEPARATOR})"
_SUBPERIODS = {
    "底": "end",
    "末": "end",
    "初": "beginning",
    "中旬": "middle",
    "上半年": "first half",
    "下半年": "second half",
} | {
    f"{prefix}{numeral}季度": f"{ORDINALS[number]} quarter"
    for numerals in ("一二三四", "1234")
    for number, numeral in enumerate(numerals, 1)
    for prefix in ("", "第")
}
_SUBPERIOD = f"(?P<part>{'|'.join(_SUBPERIODS)})(?![步级期中])"
_DURATION_BEFORE = re.compile(
    "(?:(?:活|持续|延续|存在|沉睡|流传|传承|统治)了?|长达|历时|历经|距今|树龄|寿命)(?:约|近|达|为|已?有)?$"
)
_ROUND_DURATION_BEFORE = re.compile("(?:(?<!到)了|[有近逾达]|超过|将近|过去)$")


def _translate_duration(match: re.Match[str]) -> NumberTranslation | None:
    """Translate a count of years that has the form of a calendar year, if the context shows it."""
    years, before = int(match[1]), match.string[max(0, match.start() - 6) : match.start()]
    after = match.string[match.end() : match.end() + 3]
    has_suffix = re.match("的?历史|之久", after) if years % 50 == 0 else after.startswith("之久")
    is_round_duration = years % 100 == 0 and (
        after[:1] == "前"
        or (_ROUND_DURATION_BEFORE.search(before) and (years != 2000 or not after[:1].isalnum()))
    )
    if not (has_suffix or is_round_duration or _DURATION_BEFORE.search(before)):
        return None
    quantity = build_quantity("amount", years)._replace(unit="year")
    return NumberTranslation([f"{format_digits(min(quantity.values))} years"], [quantity])


def _parse_fields(match: re.Match[str]) -> dict[str, int]:
    """Return the numeric groups of `match` by name."""
    return {
        name: parse_integer(text.replace("元", "一").replace("廿", "二十").replace("卅", "三十"))
        for name, text in match.groupdict().items()
        if text and name not in ("era", "part")
    }


def _build_quantities(fields: Mapping[str, int], era: str | None = None) -> list[Quantity]:
    year_offset = _ERA_OFFSETS.get(era or "", 0)
    return [
        build_quantity("date", value, value + (year_offset if name == "year" else 0))
        for name, value in fields.items()
    ]


def _format_date(fields: Mapping[str, int], prefix: str = "", era: str | None = None) -> str:
    """Format the year, month and day whose names in `fields` start with `prefix`."""
    year, month, day = (fields.get(prefix + name) for name in ("year", "month", "day"))
    if year is None:
        year_text = ""
    elif era in _ERA_OFFSETS:
        year_text = str(year + _ERA_OFFSETS[era])
    elif era:
        year_text = f"{year} BC" if era[-1] == "前" else f"{year} AD" if year < 1000 else str(year)
    else:
        year_text = f"'{year:02}" if year < 100 else str(year)
    parts = [MONTHS[month - 1] if month else "", str(day or ""), "," * bool(day and year_text)]
    return " ".join(filter(None, [*parts, year_text]))


def _translate_date(match: re.Match[str]) -> NumberTranslation:
    fields, era = _parse_fields(match), match.groupdict().get("era")
    text, quantities = _format_date(fields, era=era), _build_quantities(fields, era)
    if last := _format_date(fields, "last_"):
        comma = " ," * ("year" in fields and "day" in fields)
        texts = [f"{text}{comma} to {last}"]
        if fields.keys() == {"year", "last_year"}:
            return NumberTranslation([f"{text} - {last}", *texts], quantities, ["from", "in"])
        return NumberTranslation(texts, quantities, ["from"])
    if subperiod := match.groupdict().get("part"):
        prepositions = ["at", "by"] if len(subperiod) < 3 else ["in"]
        return NumberTranslation(
            [f"the {_SUBPERIODS[subperiod]} of {text}"], quantities, prepositions
        )
    is_certain = len(fields) > 1 or "year" in fields or match[0][0].isdigit()
    return NumberTranslation([text], quantities, ["on" if "day" in fields else "in"], is_certain)


def _translate_days(match: re.Match[str]) -> NumberTranslation:
    fields = _parse_fields(match)
    text = " to ".join(f"the {format_ordinal(day)}" for day in fields.values())
    return NumberTranslation(
        [text], _build_quantities(fields), ["from" if len(fields) > 1 else "on"]
    )


def _translate_lunar_date(match: re.Match[str]) -> NumberTranslation:
    fields = {"month": 12 if "腊" in match[0] else 1} | _parse_fields(match)
    text = f"the {ORDINALS[fields['month']]} lunar month"
    if "day" in fields:
        text = f"the {format_ordinal(fields['day'])} day of {text}"
    return NumberTranslation([text], _build_quantities(fields), ["on" if "day" in fields else "in"])


def _translate_decade(match: re.Match[str]) -> NumberTranslation:
    fields = _parse_fields(match)
    decade, century = fields["decade"], fields.get("century")
    if decade < 100 and century:
        decade += 100 * century - 100
    elif 30 <= decade < 100 or (decade < 100 and match[0][0] == "上"):
        decade += 1900
    decades = [decade - 10, decade] if "previous" in fields else [decade]
    quantities = [build_quantity("date", value, value % 100) for value in decades]
    quantities += [build_quantity("ordinal", century, is_certain=False)] if century else []
    return NumberTranslation(
        ["the " + " and ".join(f"{value}s" for value in decades)], quantities, ["in"]
    )


DATE_RULES = [
    build_pattern_rule(pattern, translate)
    for pattern, translate in [
        (r"(\d{4})年(?![代\d])", _translate_duration),
        (
            rf"(?:[农阴]历|(?=[正腊]月[初十二三廿]|(?:{_MONTH_NUMBER})月初{NONZERO_DIGIT}(?![\u4e00-\u9fff])))"
            rf"(?:{_MONTH}|[正腊])月(?:初?{_DAY}[日号]?)?",
            _translate_lunar_date,
        ),
        (
            rf"(?:{_YEAR}年)?{_MONTH}月{_DAY}[日号]?{_TO}"
            rf"(?:(?:{_LAST_YEAR}年)?{_LAST_MONTH}月)?{_LAST_DAY}[日号]",
            _translate_date,
        ),
        (
            rf"(?:{_YEAR}年)?{_MONTH}月{_DAY}(?:日|号(?!线)|(?![\w.%\u4e00-\u9fff]))",
            _translate_date,
        ),
        (rf"(?:{_YEAR}年)?{_MONTH}{_TO}{_LAST_MONTH}月份?(?!\d)", _translate_date),
        (rf"(?:{_YEAR}年)?{_MONTH}月(?:份|{_SUBPERIOD})?", _translate_date),
        (rf"(?:{_YEAR}年)?{_MONTH}月", _translate_date),
        (
            rf"(?P<year>{_FULL_YEAR})年?{_TO}{_LAST_YEAR}年(?!(?:{_MONTH_NUMBER})月)",
            _translate_date,
        ),
        (
            rf"(?:(?P<century>{SMALL_NUMBER})世纪|上个?世纪)?"
            rf"(?:(?P<previous>{NONZERO_DIGIT})、?(?={NONZERO_DIGIT}十))?"
            rf"(?P<decade>(?:\d\d)?\d0|[二三四五六七八九]十|[一二][{DIGITS}]{{2}}[零〇])年代",
            _translate_decade,
        ),
        (rf"{_YEAR}年(?:度(?!过)|{_SUBPERIOD})?", _translate_date),
        (rf"{_YEAR}年", _translate_date),
        (rf"(?=\d){_DAY}(?:日?{_TO}{_LAST_DAY})?日(?![内游元圆币均])", _translate_days),
    ]
]
