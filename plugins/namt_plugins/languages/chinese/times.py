"""The rule for times of day and their ranges."""

import re
from typing import NamedTuple

from namt_plugins.languages.chinese.amounts import RANGE_SEPARATOR
from namt_plugins.languages.chinese.number_rules import Cursor, NumberTranslation, build_quantity
from namt_plugins.languages.chinese.numerals import NONZERO_DIGIT, SMALL_NUMBER, parse_integer
from namt_toolkit.facts.quantities import Quantity

# The first hour of the 12 hours that each word covers, on a 24-hour clock.
_PERIOD_STARTS = {
    **dict.fromkeys(("凌晨", "清晨"), 0),
    **dict.fromkeys(("早上", "早晨", "上午", "早"), 1),
    "中午": 10,
    **dict.fromkeys(("下午", "午后", "傍晚"), 12),
    **dict.fromkeys(("晚上", "晚间", "晚"), 17),
    **dict.fromkeys(("夜里", "夜间", "夜晚", "深夜", "半夜", "午夜", "夜"), 18),
}
_PERIOD = "|".join(sorted(_PERIOD_STARTS, key=len, reverse=True))
_OFFSET = rf"(?:{SMALL_NUMBER}分|一刻)"
_TIME = (
    rf"(?:(?<![今昨明当每前])(?P<period>{_PERIOD}))?(?:差(?P<before>{_OFFSET}))?(?P<hour>{SMALL_NUMBER})"
    r"(?::(?P<clock>\d\d)(?![\d:])|(?P<mark>点钟?|时(?![代期间]))"
    rf"(?:差(?P<after>{_OFFSET})|(?P<half>半)|过?(?P<quarters>[一三13])刻"
    rf"|过?(?P<minute>{SMALL_NUMBER})分(?![钟之])(?:(?P<second>{SMALL_NUMBER})秒)?"
    rf"|(?P<bare_minute>\d\d|[二三四五]?十{NONZERO_DIGIT}?|零{NONZERO_DIGIT})(?![\d.%百千万亿个人名分])"
    r"|(?P<sharp>整(?![个体理改])))?)"
)
_IMPLIED_PERIOD = re.compile("[今昨明当每前]([早晚夜])$")


class _Time(NamedTuple):
    hour: int
    minute: int
    second: int | None
    period: str | None
    is_explicit: bool
    """Whether it cannot be a count of points, as 三点 can."""


def translate_times(cursor: Cursor) -> NumberTranslation | None:
    """The `NumberRule` for a time of day or a range of times."""
    implied = _IMPLIED_PERIOD.search(cursor.text, max(0, cursor.offset - 2), cursor.offset)
    period = implied[1] if implied else None
    if match := cursor.peek(
        rf"({_PERIOD})?({SMALL_NUMBER})(?=(?:{RANGE_SEPARATOR}){SMALL_NUMBER}[点时])"
    ):
        cursor.offset = match.end()
        first: _Time | None = _Time(parse_integer(match[2]), 0, None, match[1] or period, False)
    else:
        first = _parse_time(cursor, period)
    if first is None or first.hour > 24:
        return None
    times, end = [first], cursor.offset
    if cursor.accept(RANGE_SEPARATOR) and (last := _parse_time(cursor, None)):
        if last.period is None and first.period and first.hour % 12 < last.hour < 12:
            last = last._replace(period=first.period)
        times.append(last)
    else:
        cursor.offset = end
    if not any(time.is_explicit or time.period for time in times):
        return None
    text = " to ".join(map(_format_time, times))
    if cursor.accept("许(?![多可])|多(?:钟|(?![个家名人次]))"):
        text = f"{'about' if cursor.text[cursor.offset - 1] == '许' else 'after'} {text}"
    quantities = [quantity for time in times for quantity in _build_quantities(time)]
    return NumberTranslation([text], quantities, ["at" if len(times) == 1 else "from"])


def _parse_time(cursor: Cursor, period: str | None) -> _Time | None:
    match = cursor.peek(_TIME)
    if match is None:
        return None
    cursor.offset, period = match.end(), match["period"] or period
    hour = parse_integer(match["hour"])
    minute = parse_integer(match["clock"] or match["minute"] or match["bare_minute"] or "0")
    minute += 30 if match["half"] else 15 * parse_integer(match["quarters"] or "0")
    if offset := match["before"] or match["after"]:
        hour, minute = (
            (hour - 1) or 12,
            60 - (15 if offset == "一刻" else parse_integer(offset[:-1])),
        )
    has_detail = match.lastgroup not in ("mark", "clock") or match["mark"] == "点钟" or bool(offset)
    # 一点 and 一时 usually mean "a little" and "for a moment".
    is_adverb = (
        match["hour"] == "一"
        and not has_detail
        and (len(period or "") < 2 or bool(cursor.peek("[也都儿点]")))
    )
    if is_adverb or not (0 <= hour <= 24 and 0 <= minute < 60) or (match["clock"] and not period):
        return None
    if match["half"] and cursor.peek("[点会刻]"):
        return None
    is_explicit = has_detail or (match["mark"] == "时" and match["hour"].isdigit())
    second = parse_integer(match["second"]) if match["second"] else None
    return _Time(hour, minute, second, period, is_explicit)


def _resolve_hour(time: _Time) -> int:
    """Return the hour on a 24-hour clock, or the stated hour if there is no period."""
    if time.period is None or not 0 < time.hour <= 12:
        return time.hour
    first_hour = _PERIOD_STARTS[time.period]
    return (first_hour + (time.hour - first_hour) % 12) % 24


def _format_time(time: _Time) -> str:
    seconds = "" if time.second is None else f":{time.second:02}"
    clock = f"{time.hour}:{time.minute:02}{seconds}"
    if time.period is None or not 0 < time.hour <= 12:
        return clock
    text = clock if time.minute or seconds or time.hour == 12 else time.hour
    return f"{text} {'am' if _resolve_hour(time) < 12 else 'pm'}"


def _build_quantities(time: _Time) -> list[Quantity]:
    hour = build_quantity("time", time.hour, _resolve_hour(time), time.hour % 12 or 12)
    parts = [time.minute] if time.second is None else [time.minute, time.second]
    return [hour, *(build_quantity("time", part, is_certain=part > 0) for part in parts)]
