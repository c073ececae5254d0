"""Finds the translatable text of HTML source, and replaces it without changing the markup."""

import html
import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import groupby
from typing import NamedTuple

from namt_core.contracts.document_format import Content, Marker
from namt_toolkit.documents.content import (
    build_content,
    has_text,
    merge_text,
    render_content,
    split_text,
)
from namt_toolkit.documents.html_elements import INLINE_ELEMENTS, ElementStack
from namt_toolkit.documents.html_tokens import (
    HtmlToken,
    create_marker,
    get_tag_name,
    merge_protected,
    tokenize_html,
)
from namt_toolkit.documents.text_files import apply_edits

ATTRIBUTE = re.compile(r"""([^\s/>="']++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s>]*+))?""")
"""An attribute's name, and its value with any quotes."""

_TEXT_ATTRIBUTES = {"alt", "aria-label", "label", "placeholder", "title"}
_TEXT_METADATA = {"description", "keywords", "og:description", "og:title"}
_WRAP = re.compile(r"(?<![ \t])[ \t]*+\n[ \t\n]*+")
_TEMPLATE_TAG = re.compile(r"\{\{[^{}\n]*+\}\}|\{%[^{}\n]*%\}")
# Brackets the index of an attribute's unit in the source of a tag. Decoded text has no NUL.
_ATTRIBUTE_REFERENCE = re.compile("\0(\\d+)\0")


class HtmlUnit(NamedTuple):
    """A run of inline content or an attribute value, at the characters [start, end)."""

    start: int
    end: int
    content: Content
    is_attribute: bool = False


class HtmlText:
    """HTML source and its translatable `units`."""

    def __init__(self, text: str, stack: ElementStack | None = None) -> None:
        """Parse `text`. `stack` holds the elements that are open before it, and is updated."""
        self._text = text
        self.units: list[HtmlUnit] = []
        self._tags: dict[int, tuple[int, str]] = {}
        for is_inline, group in groupby(tokenize_html(text, stack or ElementStack()), _is_inline):
            tokens = list(group)
            start, end = tokens[0].offset, tokens[-1].offset + len(tokens[-1].source)
            unit_count = len(self.units)
            for token in tokens:
                self._extract_attributes(token)
            if len(self.units) > unit_count:
                self._tags[start] = (end, "".join(token.source for token in tokens))
            if is_inline and any(t.kind == "text" and t.source.strip() for t in tokens):
                parts = merge_text(part for token in tokens for part in _convert_token(token))
                content = build_content(merge_protected(parts), get_tag_name)
                if has_text(content):
                    self.units.append(HtmlUnit(start, end, content))

    def render(self, targets: Mapping[int, Content]) -> str:
        """Return the source with `targets`, by index into `units`."""

        def render_attribute(match: re.Match[str]) -> str:
            index = int(match[1])
            if index in targets:
                return f'"{render_content(targets[index], html.escape)}"'
            return self._text[self.units[index].start : self.units[index].end]

        edits = dict(self._tags)
        for index, content in targets.items():
            if not (unit := self.units[index]).is_attribute:
                source = render_content(content, partial(html.escape, quote=False))
                edits[unit.start] = (unit.end, source)
        text = apply_edits(self._text, [(start, *edit) for start, edit in edits.items()])
        return _ATTRIBUTE_REFERENCE.sub(render_attribute, text)

    def _extract_attributes(self, token: HtmlToken) -> None:
        """Add a unit for each text attribute, and put a reference to it in `token.source`."""
        names = (
            _list_text_attributes(token)
            if token.attributes and token.element.is_translatable
            else ()
        )
        edits = []
        for match in ATTRIBUTE.finditer(token.source, len(token.name) + 1) if names else ():
            if match[1].lower() in names and match[2]:
                value = match[2][1:-1] if match[2][0] in "\"'" else match[2]
                content = build_content(_split_source(value.replace('"', "&quot;")))
                if has_text(content):
                    edits.append((*match.span(2), f"\0{len(self.units)}\0"))
                    start, end = (token.offset + offset for offset in match.span(2))
                    self.units.append(HtmlUnit(start, end, content, is_attribute=True))
        token.source = apply_edits(token.source, edits)


def _is_inline(token: HtmlToken) -> bool:
    return not token.name or token.name in INLINE_ELEMENTS or token.element.is_in_object


def _list_text_attributes(token: HtmlToken) -> set[str]:
    attributes = {name: (value or "").lower() for name, value in token.attributes.items()}
    names = _TEXT_ATTRIBUTES & attributes.keys()
    if token.name == "input" and attributes.get("type") in ("button", "reset", "submit"):
        names.add("value")
    if token.name == "meta" and _TEXT_METADATA & {attributes.get(k) for k in ("name", "property")}:
        names.add("content")
    return names


def _convert_token(token: HtmlToken) -> Iterator[str | Marker]:
    if token.kind == "text" and token.element.is_translatable:
        yield from _split_source(token.source)
    else:
        yield create_marker(token, token.source)


def _split_source(source: str) -> Iterator[str | Marker]:
    """Yield the unescaped text, line wraps and template tags of a run of text."""
    for chunk in split_text(source, _TEMPLATE_TAG, lambda match: [Marker("object", match[0], " ")]):
        if isinstance(chunk, str):
            text = html.unescape(chunk).replace("\r", "\n")
            yield from split_text(text, _WRAP, lambda match: [Marker("wrap", match[0], " ")])
        else:
            yield chunk
