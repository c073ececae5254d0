"""Parses one line of a Moses table. Malformed input raises `ValueError` with the fix."""

import math
import re
from itertools import chain, islice
from typing import NamedTuple

from namt_core.search.rule_table import FIRST_GAP, MAX_SOURCE_SYMBOLS
from namt_toolkit.formats.escaping import unescape_word

GAP, LEFT_HAND_SIDE = "[X][X]", "[X]"
MIN_LOG_SCORE = -100.0
"""Moses's lower bound on the logarithm of a score."""
MAX_TARGET_SYMBOLS = 255

_TOKEN = re.compile(r"[^ \t\r]+")
_LINK = re.compile(r"([0-9]{1,4})-([0-9]{1,4})")
_LABEL = re.compile(r"\[.+\]")


class Rule(NamedTuple):
    """A parsed rule. `links` has a bit mask of source positions per target symbol."""

    source: list[str | int]
    """Words, and gaps as in `RuleTable`."""
    target: list[str | int]
    links: list[int]
    scores: list[float]
    frequency: float


def split_fields(line: str) -> list[list[str]]:
    """Split `line` at `|||` into fields, and each field into tokens."""
    fields = [_TOKEN.findall(field) for field in line.split("|||")]
    if len(fields) < 3:
        raise ValueError("expected 'source ||| target ||| scores'. Use the Moses text format")
    return fields


def is_hierarchical(fields: list[list[str]]) -> bool:
    """Return whether both sides end in a label. Moses's tokenizer escapes brackets in words."""
    return all(side and _LABEL.fullmatch(side[-1]) for side in fields[:2])


def parse_log_scores(tokens: list[str], expected: int) -> list[float]:
    """Parse `expected` probabilities and return their logs, floored at `MIN_LOG_SCORE`."""
    if len(tokens) != expected or not tokens:
        raise ValueError(f"expected {expected or 'some'} scores, not {len(tokens)}. Fix the line")
    numbers = [_parse_number(token) for token in tokens]
    return [max(math.log(number), MIN_LOG_SCORE) if number else MIN_LOG_SCORE for number in numbers]


def _parse_number(token: str) -> float:
    try:
        if 0 <= (number := float(token)) < 3e38:
            return number
    except ValueError:
        pass
    raise ValueError(f"'{token[:30]}' is not a number >= 0. Use probabilities, not their logs")


def parse_rule(fields: list[list[str]], hierarchical: bool, score_count: int) -> Rule:
    """Parse the `fields` of a table line that must have `score_count` scores."""
    source, target, numbers, links, counts = islice(chain(fields, [[], []]), 5)
    if hierarchical:
        source, target = _strip_label(source), _strip_label(target)
    if not 0 < len(source) <= MAX_SOURCE_SYMBOLS or len(target) > MAX_TARGET_SYMBOLS:
        raise ValueError(
            f"a rule has 1 to {MAX_SOURCE_SYMBOLS} source symbols and at most "
            f"{MAX_TARGET_SYMBOLS} target symbols. Remove the line"
        )
    if any("|" in word for word in source + target):
        raise ValueError("words have factors. Keep the surface factor, and write | as &#124;")
    rule = Rule(
        [unescape_word(word) for word in source],
        [unescape_word(word) for word in target],
        [0] * len(target),
        parse_log_scores(numbers, score_count),
        _parse_number(counts[2]) if len(counts) > 2 else 1.0,
    )
    for link in links:
        link_match = _LINK.fullmatch(link)
        if not link_match or int(link_match[1]) >= len(source) or int(link_match[2]) >= len(target):
            raise ValueError(f"'{link[:30]}' is not a link within the rule, such as 0-1. Fix it")
        rule.links[int(link_match[2])] |= 1 << int(link_match[1])
    if hierarchical:
        _assign_gap_indices(
            rule,
            *([position for position, w in enumerate(s) if w == GAP] for s in (source, target)),
        )
    return rule


def _strip_label(side: list[str]) -> list[str]:
    symbols = side[:-1]
    has_other_label = any(symbol != GAP and _LABEL.fullmatch(symbol) for symbol in symbols)
    if side[-1:] != [LEFT_HAND_SIDE] or has_other_label:
        raise ValueError(
            f"each side must end in {LEFT_HAND_SIDE}, and each gap be {GAP}. "
            "Remove glue rules and rules with other labels"
        )
    return symbols


def _assign_gap_indices(rule: Rule, source: list[int], target: list[int]) -> None:
    adjacent = len(source) == 2 and source[0] + 1 == source[1]
    if len(source) > 2 or adjacent or len(source) == len(rule.source):
        raise ValueError(
            "a source side has a word, and at most two gaps, which are apart. Remove the line"
        )
    masks = [1 << position for position in source]
    gap_links = [(position, mask) for position, mask in enumerate(rule.links) if mask & sum(masks)]
    if [position for position, _ in gap_links] != target or sorted(
        mask for _, mask in gap_links
    ) != masks:
        raise ValueError("each gap must be linked to one gap on the other side. Fix the links")
    for position, mask in gap_links:
        gap = masks.index(mask)
        rule.source[source[gap]] = rule.target[position] = FIRST_GAP - gap
        rule.links[position] = 0
