"""Tokenizes the Markdown markers in a line of plain text as tags."""

import re
from collections.abc import Callable, Sequence

from namt_core.forced_spans import exclude_overlapping
from namt_core.text import Token, TokenKind
from namt_core.verbatim import Splitter, tokenize_line

_BLOCK_MARKER = re.compile(r"\s*(?:(?:#{1,6}|[-*+>]|\d{1,3}[.)]|\[[ xX]\]) +){1,4}(?=\S)")
_INLINE_MARKER = re.compile(r"\*|~~|__|\]\(")
_EMPHASIS = re.compile(
    r"(?<![*~\\])(?<![A-Za-z0-9](?=[*~_]{1,3}[A-Za-z0-9]))(\*{1,3}|~~|__)(?![\s*~_,.;:，。、；：])"
    r"(?=(.{1,1000}?)(?<![\s\\])(\1)(?!(?<=[^*]\*)\*[^*]))"
)
_LINK = re.compile(r"(!?\[)[^\[\]]{1,1000}(\]\([^\s()]{0,2000}(?:\([^\s()]*\))?(?: \"[^\"]*\")?\))")

EmphasisFilter = Callable[[str, int, int], bool]
"""`is_emphasis(line, opening, closing)` tests the markers that start at the two offsets."""


def tokenize_with_markdown(
    line: str,
    cuts: Sequence[int],
    normalize: Callable[[str], str],
    split: Splitter,
    is_emphasis: EmphasisFilter = lambda line, opening, closing: True,
) -> list[Token]:
    """Like `tokenize_line`, but a Markdown marker that contains none of `cuts` is a tag."""
    cut_set, tags = set(cuts), _find_markdown_tags(line, is_emphasis)
    tags = [tag for tag in tags if cut_set.isdisjoint(range(tag.start + 1, tag.end))]
    tag_cuts = [offset for tag in tags for offset in (tag.start, tag.end)]
    tokens = tokenize_line(line, [*cuts, *tag_cuts], normalize, split)
    if not tags:
        return tokens
    return sorted([*exclude_overlapping(tokens, tags), *tags], key=lambda token: token.start)


def _find_markdown_tags(line: str, is_emphasis: EmphasisFilter) -> list[Token]:
    """Return the sorted block markers, emphasis markers and link brackets of `line` as tags.

    The word of a closing marker starts with "</", like that of a closing HTML tag.
    """
    tags = []
    if block_marker := _BLOCK_MARKER.match(line):
        tags.append(
            Token("".join(block_marker[0].lower().split()), *block_marker.span(), TokenKind.TAG)
        )
    if not _INLINE_MARKER.search(line):
        return tags
    # Code spans and URLs may contain marker characters.
    text = re.sub(r"`[^`]+`|__[a-z]\w{0,40}?__", lambda match: "x" * len(match[0]), line)
    for link in _LINK.finditer(text):
        tags += _build_tag_pair("a", link.span(1), link.span(2))
    occupied = {offset for tag in tags for offset in range(tag.start, tag.end)}
    text = re.sub(r"://[!-)+-~]+", lambda match: "x" * len(match[0]), text)
    for match in _EMPHASIS.finditer(text):
        offsets = {*range(*match.span(1)), *range(*match.span(3))}
        if occupied.isdisjoint(offsets) and is_emphasis(line, match.start(1), match.start(3)):
            occupied |= offsets
            tags += _build_tag_pair("em", match.span(1), match.span(3))
    return sorted(tags, key=lambda tag: tag.start)


def _build_tag_pair(name: str, opening: tuple[int, int], closing: tuple[int, int]) -> list[Token]:
    return [
        Token(f"<{name}>", *opening, TokenKind.TAG),
        Token(f"</{name}>", *closing, TokenKind.TAG),
    ]
