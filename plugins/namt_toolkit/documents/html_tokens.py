"""Splits HTML into tokens that keep their exact source text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import pairwise
from typing import Literal

from namt_core.contracts.document_format import Content, Marker
from namt_toolkit.documents.content import is_symbolic
from namt_toolkit.documents.html_elements import VOID_ELEMENTS, ElementStack, ElementState

TokenKind = Literal["text", "start", "empty", "end", "comment"]


@dataclass
class HtmlToken:
    """A tag, a comment or declaration, or a run of text."""

    kind: TokenKind
    offset: int
    name: str = ""
    attributes: dict[str, str | None] = field(default_factory=dict)
    element: ElementState = field(default=ElementState("", is_translatable=True))
    """The element of a tag, or the parent of any other token."""
    source: str = ""


def tokenize_html(text: str, stack: ElementStack) -> list[HtmlToken]:
    """Return the tokens of `text`, whose sources concatenate to it. Update `stack`."""
    parser = _Tokenizer(text, stack)
    parser.feed(text)
    # The parser holds back an unterminated tag or comment, which browsers do not display.
    if parser.rawdata.startswith("<") or parser.cdata_elem:
        parser.add_token("comment")
    else:
        parser.close()
    tokens = parser.tokens or [HtmlToken("comment", 0)]
    tokens[0].offset = 0
    for token, following in pairwise([*tokens, HtmlToken("comment", len(text))]):
        token.source = text[token.offset : following.offset]
    return tokens


def create_marker(token: HtmlToken, data: object) -> Marker:
    """Return the marker of an inline tag, a comment or protected text."""
    if not token.element.is_translatable or token.name in ("img", "input"):
        return Marker("object", data, " ")
    if token.name == "br":
        return Marker("break", data, " ")
    if token.kind in ("start", "end") and token.name not in VOID_ELEMENTS:
        return Marker("open" if token.kind == "start" else "close", data, is_link=token.name == "a")
    return Marker("anchor", data)


def get_tag_name(marker: Marker) -> str:
    """Return the element name of a marker whose data is the source of a tag, or else ""."""
    match = re.match(r"</?([^\s/>]+)", marker.data)
    return match[1].lower() if match else ""


def merge_protected(parts: Content) -> Iterator[str | Marker]:
    """Join adjacent objects, and make each exponent, index or note mark one anchor.

    The data of each marker must be its source text. The text of such an anchor needs no escaping.
    """
    index = 0
    while index < len(parts):
        part, end = parts[index], index + 1
        if isinstance(part, Marker) and part.role == "object":
            while end < len(parts) and getattr(parts[end], "role", None) == "object":
                end += 1
            part = part._replace(data="".join(map(_get_source, parts[index:end])))
        elif (
            isinstance(part, Marker)
            and part.role == "open"
            and (script_end := _find_script_end(parts, index))
        ):
            end = script_end
            part = Marker("anchor", "".join(map(_get_source, parts[index:end])), " ")
        yield part
        index = end


def _find_script_end(parts: Content, start: int) -> int | None:
    """Return the index after the sup or sub element at `start`, if it is short and has no words."""
    opening = parts[start]
    if not isinstance(opening, Marker) or (name := get_tag_name(opening)) not in ("sup", "sub"):
        return None
    for index, part in enumerate(parts[start : start + 16], start):
        if isinstance(part, str):
            if not is_symbolic(part) or "<" in part or "&" in part:
                return None
        elif part.role == "close" and get_tag_name(part) == name:
            return index + 1
    return None


def _get_source(part: str | Marker) -> str:
    return part if isinstance(part, str) else part.data


class _Tokenizer(HTMLParser):
    def __init__(self, text: str, stack: ElementStack) -> None:
        super().__init__()
        self.tokens: list[HtmlToken] = []
        self._stack = stack
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def add_token(self, kind: TokenKind, name: str = "") -> HtmlToken:
        line_number, column = self.getpos()
        offset = self._line_starts[line_number - 1] + column
        self.tokens.append(HtmlToken(kind, offset, name, {}, self._stack.current))
        return self.tokens[-1]

    def handle_starttag(
        self, tag: str, attrs: list[tuple[str, str | None]], kind: TokenKind = "start"
    ) -> None:
        token = self.add_token(kind, tag)
        token.attributes = dict(reversed(attrs))
        token.element = self._stack.open(tag, token.attributes, kind == "empty")

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs, "empty")

    def handle_endtag(self, tag: str) -> None:
        self.add_token("end", tag).element = self._stack.close(tag)

    def handle_data(self, data: str) -> None:
        if not self.tokens or self.tokens[-1].kind != "text":
            self.add_token("text")

    def handle_comment(self, data: str) -> None:
        self.add_token("comment")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        # The base class raises AssertionError for an unknown keyword, as in <![foo]>.
        if self.rawdata.startswith("<![CDATA[", i):
            return super().parse_marked_section(i, report)
        return self.parse_bogus_comment(i, report)
