"""Withholds the tags around numbers from the engine, and restores them through word links.

A tag is a reordering barrier, so it would separate a number from its measure word or its noun.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from namt_core.postprocessing import Link, Translation

# The characters beside the digits are those of a quantity, such as an ordinal prefix or a unit.
_TAGGED_NUMBER = re.compile(
    r"(?P<opening>(?:<g++\d++>){1,8}+)"
    r"(?P<text>[^<>{}\d]?+\d[\d.,]*+[^<>{}\d]{0,3}+)"
    r"(?P<closing>(?:</g++\d++>)++)"
)


class _Number(NamedTuple):
    """The number at the characters [start, end) of the engine's input, and their tags."""

    start: int
    end: int
    opening: str
    closing: str


def translate_tagged_lines(
    lines: list[str], translate: Callable[[list[str], bool], Sequence[Translation]]
) -> list[str]:
    """Return the translation of each `TaggedLine.text` in `lines`.

    `translate(lines, details)` must return word links if `details` is true. A line with a number
    that has no usable link is translated again, with its tags.
    """
    stripped = [_remove_number_tags(line) for line in lines]
    needs_links = any(numbers for _, numbers in stripped)
    translations = translate([line for line, _ in stripped], needs_links)
    results = [
        _insert_number_tags(translation, numbers)
        for translation, (_, numbers) in zip(translations, stripped, strict=True)
    ]
    failed = [line for line, result in zip(lines, results, strict=True) if result is None]
    retried = iter(translate(failed, False) if failed else ())
    return [next(retried).text if result is None else result for result in results]


def _remove_number_tags(line: str) -> tuple[str, list[_Number]]:
    text, offset, numbers = "", 0, []
    for match in _TAGGED_NUMBER.finditer(line):
        text += line[offset : match.start()]
        offset = match.end()
        is_balanced = match["opening"].count("<") == match["closing"].count("<")
        # Without its tags, the number must not merge with an adjoining number or word.
        neighbors = text[-1:] + line[offset : offset + 1]
        if not is_balanced or re.search(r"[\dA-Za-z<>]", neighbors):
            text += match[0]
            continue
        numbers.append(
            _Number(len(text), len(text) + len(match["text"]), match["opening"], match["closing"])
        )
        text += match["text"]
    return text + line[offset:], numbers


def _insert_number_tags(translation: Translation, numbers: list[_Number]) -> str | None:
    spans = [(_find_target_span(translation.links, number), number) for number in numbers]
    text, limit = translation.text, len(translation.text)
    for (start, end), number in sorted(spans, reverse=True):
        if not start < end <= limit:
            return None
        text = text[:start] + number.opening + text[start:end] + number.closing + text[end:]
        limit = start
    return text


def _find_target_span(links: Sequence[Link], number: _Number) -> tuple[int, int]:
    """Return the translation of `number`, or an empty span if it is missing or discontiguous."""
    spans = [
        link.target
        for link in links
        if link.source[0] < number.end and number.start < link.source[1]
    ]
    if not spans:
        return 0, 0
    start, end = min(spans)[0], max(span[1] for span in spans)
    inner_spans = {link.target for link in links if start <= link.target[0] < end}
    return (start, end) if inner_spans <= set(spans) else (0, 0)
