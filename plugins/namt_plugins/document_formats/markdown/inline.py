"""Converts between inline Markdown and `Content`."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from markdown_it.token import Token

from namt_core.contracts.document_format import Content, Marker
from namt_plugins.document_formats.markdown.parser import get_parser
from namt_toolkit.documents.content import build_content, merge_text, split_parts
from namt_toolkit.documents.html_elements import ElementStack
from namt_toolkit.documents.html_tokens import (
    create_marker,
    get_tag_name,
    merge_protected,
    tokenize_html,
)

# Syntax that renderers add to CommonMark: bare URLs, emoji codes, template tags and wiki links.
_EXTENSION = re.compile(
    r"(?:https?://|www\.)[!-~]*[\w/=#&%-](?<=[!-~])|(?<![\w:]):[a-z][a-z_\d+-]*+:"
    r"|\{\{[^{}]*+\}\}|\{%[^{}]*%\}|\[\[[^\[\]]*+\]\]",
    re.ASCII,
)
# Task boxes, alerts, tables of contents, container fences, definitions and attribute lists.
_DIRECTIVE = re.compile(
    r"^(?:\[(?:[ xX]|![A-Za-z]+|TOC)\]|:::+ ?[a-z-]*|:(?= ))(?: |$)| ?\{[#.:][^{}]*+\}"
)
# A line that is syntax, so that it must not be joined with the previous or the next line.
_STANDALONE_LINE = re.compile(r":::|\[![A-Za-z]+\]|\{:|\{[{%].*[%}]\}$")
_HIGHLIGHT = re.compile(r"==([^\s=][^=]*+)(?<=\S)==")
_SPECIAL_TEXT = re.compile(
    r"[\\`*\[\]]|(?<![^\W_])_|_(?![^\W_])|<(?=[A-Za-z/!?])|&(?=#?\w++;)|~(?=~)|(?<=~)~"
    r"|(?<= )#(?=#*+$)|\$(?=[^\s$][^$]*+(?<!\s)\$)"
)
_BLOCK_START = re.compile(r"^( *+\d{1,9}(?=[.)](?: |$))| *+(?=[#>=~]|[-+](?:[ -]|$)))")
_HTML_BY_DELIMITER = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~~": "del"}


def parse_inline(tokens: Sequence[Token], stack: ElementStack) -> Content:
    """Return the content of the children of an inline token. Update `stack` for HTML tags."""
    parts = merge_text(_iter_parts(tokens, stack))
    return build_content(merge_protected(parts), get_tag_name)


def render_inline(content: Content) -> str:
    """Return the Markdown for `content`."""
    delimiter_count = sum(map(_is_delimiter, content))
    if not delimiter_count or _count_parsed_delimiters(content) == delimiter_count:
        return _render_parts(content)
    # Between punctuation and a letter, CommonMark reads a delimiter as text.
    return _render_parts(tuple(map(_convert_to_html, content)))


def _iter_parts(tokens: Sequence[Token], stack: ElementStack) -> Iterator[str | Marker]:
    in_autolink, kept_breaks = False, _find_syntactic_breaks(tokens)
    for index, token in enumerate(tokens):
        if index in kept_breaks:
            yield Marker("break", "\n", " ")
        elif token.markup == "autolink":
            in_autolink = token.nesting == 1
            if not in_autolink:
                yield Marker("object", token.meta["source"], " ")
        elif token.type == "html_inline":
            yield create_marker(tokenize_html(token.content, stack)[0], token.content)
        elif not in_autolink:
            for part in _convert_token(token, stack):
                if stack.current.is_translatable:
                    yield part
                else:
                    yield Marker(
                        "object", _escape_text(part) if isinstance(part, str) else part.data, " "
                    )


def _find_syntactic_breaks(tokens: Sequence[Token]) -> set[int]:
    """Return the indices of the soft line breaks that the syntax of an extension depends on."""
    indices = [index for index, token in enumerate(tokens) if token.type == "softbreak"]
    lines = [
        "".join(token.content for token in tokens[start + 1 : end])
        for start, end in pairwise([-1, *indices, len(tokens)])
    ]
    return {
        index
        for index, (line, next_line) in zip(indices, pairwise(lines), strict=True)
        if next_line.startswith(": ") or any(map(_STANDALONE_LINE.match, (line, next_line)))
    }


def _split_extensions(text: str) -> list[str | Marker]:
    parts = split_parts([text], _EXTENSION, lambda m: [Marker("object", m[0], " ")])
    parts = split_parts(parts, _DIRECTIVE, lambda m: [Marker("break", m[0], " ")])
    return split_parts(
        parts, _HIGHLIGHT, lambda m: [Marker("open", "=="), m[1], Marker("close", "==")]
    )


def _convert_token(token: Token, stack: ElementStack) -> Iterator[str | Marker]:
    source = token.meta.get("source")
    if token.type == "text":
        yield from _split_extensions(token.content)
    elif token.type == "text_special":
        yield Marker("break", token.markup, " ") if token.content in "\r\n\t" else token.content
    elif token.type == "softbreak":
        yield Marker("wrap", "\n", " ")
    elif token.type == "hardbreak":
        yield Marker("break", "\\\n" if source else "  \n", " ")
    elif token.type == "image":
        parts = merge_text(_iter_parts(token.children or [], stack))
        if parts:
            yield from (Marker("open", "![", is_link=True), *parts, Marker("close", source))
        else:
            yield Marker("object", f"![{source}", " ")
    elif token.nesting:
        data = source or token.markup or "["
        yield Marker("open" if token.nesting == 1 else "close", data, is_link=token.tag == "a")
    else:
        yield Marker("anchor" if token.type == "footnote_ref" else "object", source, " ")


def _render_parts(content: Content) -> str:
    chunks = [_escape_text(part) if isinstance(part, str) else part.data for part in content]
    for index, (previous, chunk) in enumerate(pairwise(["\n", *chunks])):
        if not isinstance(content[index], str):
            continue
        if previous.endswith("\n"):
            chunk = _BLOCK_START.sub(r"\1\\", chunk)
        elif previous.endswith("]") and chunk.startswith("("):
            chunk = "\\" + chunk
        if chunk.endswith("!") and "".join(chunks[index + 1 : index + 2]).startswith("["):
            chunk = chunk[:-1] + "\\!"
        chunks[index] = chunk
    return "".join(chunks)


def _escape_text(text: str) -> str:
    return _SPECIAL_TEXT.sub(r"\\\g<0>", text)


def _is_delimiter(part: str | Marker) -> bool:
    return isinstance(part, Marker) and part.data in _HTML_BY_DELIMITER and part.role != "object"


def _count_parsed_delimiters(content: Content) -> int:
    # Reference labels are undefined here, so each link gets an inline destination.
    inline_links = tuple(
        part._replace(data="](#)") if isinstance(part, Marker) and part.data[:1] == "]" else part
        for part in content
    )
    tokens, count = get_parser(is_strict=True).parseInline(_render_parts(inline_links)), 0
    while tokens:
        token = tokens.pop()
        tokens += token.children or []
        count += bool(token.nesting) and token.markup in _HTML_BY_DELIMITER
    return count


def _convert_to_html(part: str | Marker) -> str | Marker:
    if not isinstance(part, Marker) or not _is_delimiter(part):
        return part
    return part._replace(data=f"<{'/' * (part.role == 'close')}{_HTML_BY_DELIMITER[part.data]}>")
