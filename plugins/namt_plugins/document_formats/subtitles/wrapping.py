"""Breaks a translated cue into lines of similar width."""

from itertools import accumulate
from math import ceil
from unicodedata import category

from namt_core.contracts.document_format import Content, Marker
from namt_toolkit.documents.content import is_wide, iter_offsets, merge_text, to_plain_text

MAX_LINE_WIDTH = 42
"""In columns. A full-width character has two."""

_CLAUSE_END_BONUS = 6


def wrap_lines(content: Content, max_line_count: int, line_break: str) -> Content:
    """Insert `line_break` markers, to give at most `max_line_count` lines.

    A cue with one line for each speaker is unchanged.
    """
    if any(isinstance(part, Marker) and part.data == line_break for part in content):
        return content
    text = to_plain_text(content)
    columns = [0, *accumulate(1 + is_wide(character) for character in text)]
    line_count = min(ceil(columns[-1] / MAX_LINE_WIDTH), max_line_count)
    candidates = [
        offset + index
        for offset, part in (iter_offsets(content) if line_count > 1 else ())
        if isinstance(part, str)
        for index in range(len(part))
        if _can_break_before(text, offset + index)
    ]
    costs: dict[int, tuple[float, int]] = {}
    for offset in candidates:
        width = columns[-1] / line_count
        line_index = min(max(round(columns[offset] / width), 1), line_count - 1)
        distance = abs(columns[offset] - line_index * width)
        ends_clause = category(text[offset - 1]) == "Po" and width + distance <= MAX_LINE_WIDTH
        cost = (distance - _CLAUSE_END_BONUS * ends_clause, offset)
        costs[line_index] = min(costs.get(line_index, cost), cost)
    breaks = {offset for _, offset in costs.values()}
    parts: list[str | Marker] = []
    for offset, part in iter_offsets(content):
        for index, item in enumerate(part, offset) if isinstance(part, str) else [(-1, part)]:
            if index in breaks and isinstance(item, str):
                parts += [Marker("wrap", line_break, " "), item.strip(" ")]
            else:
                parts.append(item)
    return merge_text(parts)


def _can_break_before(text: str, offset: int) -> bool:
    if not 0 < offset < len(text) - 1 or text[offset - 1].isspace():
        return False
    if text[offset] == " ":
        return not text[offset + 1].isspace()
    is_opening = category(text[offset - 1]) in ("Ps", "Pi")
    return is_wide(text[offset - 1]) and text[offset].isalpha() and not is_opening
