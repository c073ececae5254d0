"""Rules for dates, decades, ages and times of day, and for codes that are copied."""

import re
from collections.abc import Callable, Iterator

from namt_plugins.proposers.english_numbers.expressions import Expression
from namt_toolkit.facts.english_words import MONTHS

_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(MONTHS, 1)}
_MONTH_FORMS = [*MONTHS, r"Sept\.?", *(rf"{name[:3]}\.?" for name in MONTHS if name != "May")]
_MONTH = rf"\b(?P<month>{'|'.join([*_MONTH_FORMS, *map(str.upper, MONTHS)])})(?![A-Za-z])"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_SUFFIX = r"(?:st|nd|rd|th)?"
_DAYS = rf"(?P<day>{_DAY}){_SUFFIX}(?:(?: ?[-–] ?| to )(?P<last_day>{_DAY}){_SUFFIX})?"
_NUMBER_START = r"(?<![\w$£€¥])(?<!\d[.,:])"
_NUMBER_END = r"(?!\w|[.,:]\d| ?%| (?:per ?cent|hundred|thousand|[mb]illion|trillion|[ap]\.?m)\b)"
# In "On May 5, 2000 people marched", the number is not a year.
_YEAR = rf"(?P<year>(?:1[0-9]|2[01])\d\d){_NUMBER_END}(?! people\b)"
_DAY_CONTEXT = "|".join(
    rf"(?<=\b(?i:{words}) )"
    for words in ("until", "since", "as of", "morning of", "afternoon of", "evening of", "night of")
)
_AFTER_DAY = "that|the|a|an|at|in|to|by|and|with|after|when|local|showed|said|of (?:this|last|next)"
"""Words after which "on the 26th" is a date. Before a noun, as in "26th floor", it is not."""
_CLOCK = r"(?:1[0-2]|0?[1-9])(?:[:.][0-5]\d){0,2}"
_AGE_UNITS = {"year": "岁", "month": "个月大", "week": "周大", "day": "天大"}
_PERIODS = ((6, "凌晨"), (12, "上午"), (13, "中午"), (18, "下午"), (24, "晚上"))
"""(exclusive last hour, name) of each part of the day."""


def _format_date(match: re.Match[str]) -> str:
    fields = match.groupdict()
    month = _MONTH_NUMBERS.get(fields["month"][:3].lower()) or int(fields["month"])
    days = [f"{int(fields[key])}日" for key in ("day", "last_day") if fields.get(key)]
    return f"{fields['year'] + '年' if fields['year'] else ''}{month}月{'至'.join(days)}"


def _format_decade(match: re.Match[str]) -> str:
    century, decade = int(match["century"]), match["decade"]
    return f"{century}{decade}年代" if decade < "20" else f"{century + 1}世纪{decade}年代"


def _format_time(match: re.Match[str]) -> str:
    hour, *rest = re.split("[:.]", match["clock"])
    day_hour = int(hour) % 12 + 12 * (match["meridiem"] in "pP")
    period = next(name for end, name in _PERIODS if day_hour < end)
    clock_hour = str(int(hour) if day_hour else 0)
    text = period + (":".join([clock_hour, *rest]) if rest else f"{clock_hour}点")
    if not (first := match["first"]):
        return text
    # The first time of "9-11 am" may be in another part of the day.
    return f"{first.replace('.', ':') if len(first) > 2 else first + '点'}至{text}"


_RULES: list[tuple[str, Callable[[re.Match[str]], str]]] = [
    (
        rf"{_NUMBER_START}(?P<year>[12]\d{{3}})-(?P<month>0[1-9]|1[0-2])-(?P<day>{_DAY})(?![\w-])",
        _format_date,
    ),
    (
        rf"{_NUMBER_START}(?:(?P<first>{_CLOCK}) ?[-–] ?)?(?P<clock>{_CLOCK}) ?"
        r"(?P<meridiem>[apAP])(?:\.[mM]\.?|[mM]\b)",
        _format_time,
    ),
    (rf"{_MONTH} (?:the )?{_DAYS}{_NUMBER_END}(?:,? {_YEAR})?", _format_date),
    (rf"{_NUMBER_START}{_DAYS} (?:of )?{_MONTH}(?:,? {_YEAR})?", _format_date),
    (rf"{_MONTH}(?:,| of)? {_YEAR}", _format_date),
    (
        # The span includes "on", since a rule for it may add a month's 月.
        rf"(?:\b[Oo]n |{_DAY_CONTEXT})the ({_DAY})(?:st|nd|rd|th)(?=$|[,.;:)]| (?:{_AFTER_DAY})\b)",
        lambda match: f"{match[1]}日",
    ),
    (rf"{_NUMBER_START}(?P<century>1[1-9]|20)(?P<decade>\d0)'?s\b", _format_decade),
    (
        rf"{_NUMBER_START}((?:1[5-9]|20)\d\d) ?[-–] ?((?:1[5-9]|20)\d\d){_NUMBER_END}(?!-\d)",
        lambda match: f"{match[1]}年至{match[2]}年",
    ),
    (
        rf"{_NUMBER_START}(\d+)-({'|'.join(_AGE_UNITS)})s?-old\b",
        lambda match: match[1] + _AGE_UNITS[match[2]],
    ),
    # Telephone numbers, fractions, numeric dates, versions, file names and names such as C++.
    (
        rf"{_NUMBER_START}(?:\+?\d++(?:-\d++){{2,}}|\d++(?:/\d++)+|\d++(?:\.\d++){{2,}}"
        r"|[A-Z](?:\+\+|#)|(?<![.-])[A-Za-z_][\w-]++(?:\.[a-z][a-z\d]++)+)(?!\w)",
        lambda match: match[0],
    ),
]
_COMPILED_RULES = [(re.compile(pattern, re.ASCII), translate) for pattern, translate in _RULES]


def iter_dates(text: str) -> Iterator[Expression]:
    """Yield the matches of all rules in `text`, by descending priority. They may overlap."""
    for pattern, translate in _COMPILED_RULES:
        for match in pattern.finditer(text):
            yield Expression(*match.span(), (translate(match),))
