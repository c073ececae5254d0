"""Operations on the text and inline markup of a segment."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import groupby
from unicodedata import east_asian_width

from namt_core.contracts.document_format import Content, Marker

_SCRIPT_WORD = re.compile(r"[^\W\d_]{3}|[\u3040-\u9fff]")


def to_plain_text(content: Content) -> str:
    """Return the text of `content` without markup. It has no line terminator."""
    return "".join(part if isinstance(part, str) else part.text for part in content)


def merge_text(parts: Iterable[str | Marker]) -> Content:
    """Return `parts` with adjacent strings joined and empty strings removed."""
    merged: list[str | Marker] = []
    for is_text, group in groupby(filter(None, parts), lambda part: isinstance(part, str)):
        run = list(group)
        merged += ["".join(map(str, run))] if is_text else run
    return tuple(merged)


def iter_offsets(content: Content) -> Iterator[tuple[int, str | Marker]]:
    """Yield each part of `content` with its start offset in the plain text."""
    offset = 0
    for part in content:
        yield offset, part
        offset += len(part if isinstance(part, str) else part.text)


def replace_span(content: Content, start: int, end: int, replacement: str) -> Content:
    """Return `content` with the characters [start, end) of its plain text replaced.

    `replacement` takes the formatting of the first replaced character. All markers are kept, except
    line wraps within the span. To replace several spans, begin with the last.
    """
    parts: list[str | Marker] = []
    for offset, part in iter_offsets(content):
        if isinstance(part, Marker):
            if replacement and offset >= end and offset > start:
                parts.append(replacement)
                replacement = ""
            if part.role != "wrap" or not start <= offset < end:
                parts.append(part)
        elif offset + len(part) < start + (start < end):
            parts.append(part)
        else:
            parts += [part[: max(start - offset, 0)], replacement, part[max(end - offset, 0) :]]
            replacement = ""
    return merge_text([*parts, replacement])


def has_text(content: Content) -> bool:
    """Return whether `content` has a letter or a digit outside its markup."""
    return any(any(map(str.isalnum, part)) for part in content if isinstance(part, str))


def is_wide(character: str) -> bool:
    """Return whether `character` is full-width, as in the scripts that have no word spacing."""
    return bool(character) and east_asian_width(character) in "WF"


def is_symbolic(text: str) -> bool:
    """Return whether superscript or subscript `text` is an exponent or a mark, and not words."""
    return not _SCRIPT_WORD.search(text)


def split_text(
    text: str, pattern: re.Pattern[str], convert: Callable[[re.Match[str]], Iterable[str | Marker]]
) -> list[str | Marker]:
    """Return the parts of `text`, with each match of `pattern` replaced by `convert(match)`."""
    parts: list[str | Marker] = []
    offset = 0
    for match in pattern.finditer(text):
        parts += [text[offset : match.start()], *convert(match)]
        offset = match.end()
    return [*parts, text[offset:]]


def split_parts(
    parts: Iterable[str | Marker],
    pattern: re.Pattern[str],
    convert: Callable[[re.Match[str]], Iterable[str | Marker]],
) -> list[str | Marker]:
    """Apply `split_text` to each string of `parts`, and drop the empty strings."""
    groups = (split_text(p, pattern, convert) if isinstance(p, str) else [p] for p in parts)
    return [part for group in groups for part in group if part]


def build_content(
    parts: Iterable[str | Marker], get_pair_key: Callable[[Marker], Hashable] = lambda _: None
) -> Content:
    """Return valid `Content` from parsed `parts`.

    An `open` marker pairs with a `close` marker with the same key. One that has no partner, or that
    overlaps another pair, becomes an anchor. A wrap between full-width characters has no width.
    """
    content = list(merge_text(parts))
    text = to_plain_text(tuple(content))
    unpaired: set[int] = set()
    stack: list[tuple[Hashable, int]] = []
    open_counts: dict[Hashable, int] = defaultdict(int)
    for index, (offset, part) in enumerate(iter_offsets(tuple(content))):
        if isinstance(part, str):
            continue
        if part.role == "wrap":
            if is_wide(text[offset - 1 : offset]) and is_wide(text[offset + 1 : offset + 2]):
                content[index] = part._replace(text="")
        elif part.role == "open":
            stack.append((get_pair_key(part), index))
            open_counts[stack[-1][0]] += 1
            unpaired.add(index)
        elif part.role == "close":
            key = get_pair_key(part)
            unpaired.add(index)
            while open_counts[key]:
                open_key, open_index = stack.pop()
                open_counts[open_key] -= 1
                if open_key == key:
                    unpaired -= {index, open_index}
                    break
    return tuple(
        part._replace(role="anchor") if isinstance(part, Marker) and index in unpaired else part
        for index, part in enumerate(content)
    )


def render_content(content: Content, escape: Callable[[str], str]) -> str:
    """Return `content` as source code, for a format whose markers hold their source as `data`."""
    return "".join(escape(part) if isinstance(part, str) else part.data for part in content)
