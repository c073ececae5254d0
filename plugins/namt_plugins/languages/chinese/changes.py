"""Changes of an amount: "by" versus "to", and multiples such as 增长了两倍 and 翻了一番."""

import re

from namt_plugins.languages.chinese.number_rules import (
    MASK,
    NumberTranslation,
    build_pattern_rule,
    build_quantity,
)
from namt_plugins.languages.chinese.numerals import SMALL_NUMBER, parse_integer
from namt_plugins.languages.chinese.word_boundaries import is_in_name

_INCREASE = "增[长加大]|提[高升]|上[调扬]|扩[大张]|延长|加快|[涨增升]"
_DECREASE = "下[调滑挫探]|降[低价]|减少|缩[短小水]|回落|收窄|放缓|[跌降减]"
_APPROXIMATIONS = {
    **dict.fromkeys(("大约", "约"), "about"),
    **dict.fromkeys(("将近", "接近", "近"), "nearly"),
    **dict.fromkeys(("超过", "超", "逾"), "more than"),
    **dict.fromkeys(("不到", "不足"), "less than"),
}
_APPROXIMATION = f"(?P<approximation>{'|'.join(_APPROXIMATIONS)})?"
_AMOUNT_START = rf"\s*{_APPROXIMATION}[\s{MASK}]*$"
_RESULT = re.compile(
    rf"(?:{_INCREASE}|{_DECREASE}|调整|调[高低])(?P<marker>[至到]了?|(?<=[降减低少调整])为){_AMOUNT_START}"
)
_DIFFERENCE = re.compile(rf"(?:{_INCREASE}|{_DECREASE}|涨价)(?P<marker>了?){_AMOUNT_START}")
_INITIAL_VALUE = re.compile(rf"(?P<marker>[从由]){_AMOUNT_START}")
_CHANGE_AFTER = re.compile(rf"[^,。;]{{0,6}}?(?:{_INCREASE}|{_DECREASE}|调整)[至到为]")
_COMPARATIVES = {"多": "more", "少": "less", "高": "higher", "大": "larger", "快": "faster"}
_COMPARATIVES |= {"贵": "more expensive", "长": "longer"}
_COMPARISON = re.compile(
    r"(?<![占对同环无])比(?![赛例较如分重率方])[^,。;]{1,12}(?<![最至不减多很许较增提扩加延])"
    rf"(?P<marker>[{''.join(_COMPARATIVES)}])出?了?{_AMOUNT_START}"
)
_INCREASE_BEFORE = re.compile(
    rf"(?:{_INCREASE}|涨价|[高多超]出|比[^,。;]{{1,12}}[多高大快贵长])了?{_AMOUNT_START}"
)
_CLAUSE_END = re.compile(r"(?:个?(?:[人年月周天秒]|小时|分钟))?\s*(?:[,.;!?。、)]|$|[至到达])")
_CONTEXT_LENGTH = 60
_DOUBLING_FORMS = {
    1: ("doubled", "double", "doubling"),
    2: ("quadrupled", "quadruple", "quadrupling"),
}
DOUBLING_START = "翻|(?:增[长加]|提[高升]|上[涨升]|扩大|(?<![上暴猛飞高])涨)(?=了?[一1]倍)"
"""A pattern for the verb that starts a match of `DOUBLING_RULE`."""


def follows_increase(text: str, start: int) -> bool:
    """Return whether the amount at the offset `start` of `text` is the size of an increase."""
    return bool(_INCREASE_BEFORE.search(text, max(0, start - _CONTEXT_LENGTH), start))


def add_preposition(
    text: str, start: int, end: int, translation: NumberTranslation
) -> tuple[int, NumberTranslation]:
    """Return the start and translation of an amount with its preposition or comparative.

    Args:
        text: The normalized line, in which `MASK` replaces each character of a tag.
        start: The offset of the amount. The result is lower if it covers a marker such as 到.
        end: The end offset of the amount.
        translation: The translation of the amount alone.
    """
    if not translation.is_certain or {q.kind for q in translation.quantities} != {"amount"}:
        return start, translation
    context_start = max(0, start - _CONTEXT_LENGTH)
    if match := _RESULT.search(text, context_start, start):
        template = "to {}"
    elif (match := _DIFFERENCE.search(text, context_start, start)) and _requires_by(
        text, end, translation
    ):
        template = "by {}"
    elif (match := _INITIAL_VALUE.search(text, context_start, start)) and _CHANGE_AFTER.match(
        text, end
    ):
        template = "from {}"
    elif (match := _find_comparison(text, context_start, start)) and (
        # Rules read 多 before an amount as "more than", and have no comparative for a multiple.
        match["marker"] in "多少" or "倍" in text[end - 2 : end]
    ):
        quantity = translation.quantities[0]
        is_fewer = match["marker"] == "少" and not (quantity.unit or quantity.currency)
        template = "{} " + ("fewer" if is_fewer else _COMPARATIVES[match["marker"]])
    else:
        return start, translation
    approximation = _APPROXIMATIONS.get(match["approximation"], "")
    texts = [template.format(f"{approximation} {amount}") for amount in translation.texts]
    marked_text = text[match.start("marker") : start]
    return start - len(marked_text.lstrip()), translation._replace(texts=texts, prepositions=())


def _find_comparison(text: str, start: int, end: int) -> re.Match[str] | None:
    """Return a `_COMPARISON` whose 比 and marker are not in a name, as in 利比亚 and 多伦多."""
    while match := _COMPARISON.search(text, start, end):
        if not is_in_name(text, match.start()) and not is_in_name(text, match.start("marker")):
            return match
        start = match.start() + 1
    return None


def _requires_by(text: str, end: int, translation: NumberTranslation) -> bool:
    """Return false for "rose 5%", which needs no preposition, and for "added 5 jobs"."""
    is_percentage = translation.quantities[0].unit == "percent"
    is_multiple = "倍" in text[end - 2 : end]
    return is_multiple or (not is_percentage and bool(_CLAUSE_END.match(text, end)))


def _translate_doubling(match: re.Match[str]) -> NumberTranslation:
    count = parse_integer(match["count"] or "1")
    texts = _DOUBLING_FORMS.get(count) or (f"increased {2**count:,} -fold",)
    quantity = build_quantity("amount", count, 2**count, is_certain=False)
    return NumberTranslation(texts[:1] if "了" in match[0] else texts, [quantity])


DOUBLING_RULE = build_pattern_rule(
    # In 翻了一番抽屉, 翻 means "rummage".
    rf"(?:翻了?(?P<count>{SMALL_NUMBER})番|(?:{DOUBLING_START})了?[一1]倍)"
    r"(?=[^\u4e00-\u9fff]|$|[的达至到])",
    _translate_doubling,
)
