"""Converts between `Content` and the inline elements of XLIFF and TMX."""

import re
from collections.abc import Hashable, Iterator
from copy import deepcopy

from namt_core.contracts.document_format import Content, Marker
from namt_toolkit.documents.content import build_content, split_text
from namt_toolkit.formats.safe_xml import Element, get_local_name

_CONTAINERS = {"g", "hi", "mrk", "pc"}
_OPENING, _CLOSING = {"bpt", "bx", "sc", "sm"}, {"ept", "ex", "ec", "em"}
_ANCHORS = {"", "it"}
_PAIR_ATTRIBUTES = ("startRef", "rid", "i", "id")
_LINE_BREAK = re.compile(r"(?<! ) *+[\t\r\n]\s*+")


def read_content(element: Element) -> Content:
    """Return the text and inline markup of `element`. A marker's data is an element or a string."""
    return build_content(_iter_parts(element), _get_pair_key)


def read_translation(element: Element | None) -> Content | None:
    """Return the content of a target `element`, or None if it is missing or blank."""
    content = () if element is None else read_content(element)
    return content if any(not isinstance(part, str) or part.strip() for part in content) else None


def write_content(element: Element, content: Content) -> None:
    """Replace the children and text of `element` with `content`."""
    element.text, element[:] = None, []
    stack, previous = [element], None
    for part in content:
        data = part if isinstance(part, str) else part.data
        role = part.role if isinstance(part, Marker) else None
        if isinstance(data, str):
            if previous is None:
                stack[-1].text = (stack[-1].text or "") + data
            else:
                previous.tail = (previous.tail or "") + data
        elif role == "close" and get_local_name(data) in _CONTAINERS:
            previous = stack.pop()
        elif role == "open" and get_local_name(data) in _CONTAINERS:
            stack.append(element.makeelement(data.tag, data.attrib))
            stack[-2].append(stack[-1])
            previous = None
        else:
            previous = deepcopy(data)
            previous.tail = None
            stack[-1].append(previous)


def insert_after(previous: Element, element: Element) -> None:
    """Insert `element` as the next sibling of `previous`, with the same indentation."""
    preceding = previous.getprevious()
    indentation = previous.getparent().text if preceding is None else preceding.tail
    tail, previous.tail = previous.tail, None if (indentation or "").strip() else indentation
    element.tail = tail
    previous.addnext(element)


def _iter_parts(element: Element) -> Iterator[str | Marker]:
    yield from _split_lines(element.text)
    for child in element:
        name = get_local_name(child)
        if child.get("mtype") == "x-sdl-deleted":  # A tracked deletion in Trados.
            yield Marker("anchor", child)
        elif name in _CONTAINERS and not _is_protected(child):
            yield Marker("open", child, is_link="link" in (child.get("ctype"), child.get("type")))
            yield from _iter_parts(child)
            yield Marker("close", child)
        elif name in _OPENING or name in _CLOSING:
            yield Marker("open" if name in _OPENING else "close", child)
        else:
            yield Marker("anchor", child) if name in _ANCHORS else Marker("object", child, " ")
        yield from _split_lines(child.tail)


def _split_lines(text: str | None) -> list[str | Marker]:
    return split_text(text or "", _LINE_BREAK, lambda match: [Marker("break", match[0], " ")])


def _is_protected(element: Element) -> bool:
    return element.get("translate") == "no" or element.get("mtype") == "protected"


def _get_pair_key(marker: Marker) -> Hashable:
    if get_local_name(marker.data) in _CONTAINERS:
        return marker.data
    return next(filter(None, map(marker.data.get, _PAIR_ATTRIBUTES)), None)
