"""Converts between a Word paragraph and `Content`."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import chain, groupby
from typing import NamedTuple

from namt_core.contracts.document_format import Content, Marker
from namt_plugins.document_formats.docx.runs import (
    FormatKey,
    append_text,
    copy_empty_run,
    get_attribute,
    get_format_key,
    is_raised_or_lowered,
)
from namt_toolkit.documents.content import is_symbolic, is_wide, merge_text
from namt_toolkit.formats.safe_xml import Element, get_local_name

_CONTAINERS = {"bdo", "customXml", "dir", "fldSimple", "hyperlink", "ins", "moveTo", "smartTag"}
_CONTAINERS |= {"sdt", "sdtContent"}
_PROPERTIES = {"customXmlPr", "fldData", "pPr", "rPr", "sdtEndPr", "sdtPr", "smartTagPr"}
_CACHED_STATE = {"lastRenderedPageBreak", "proofErr"}
_BREAKS = {"br", "cr", "ptab", "tab"}
_OBJECTS = {"AlternateContent", "drawing", "oMath", "oMathPara", "object", "pict", "ruby", "sym"}
_NOTE_MARKS = {"endnoteRef", "endnoteReference", "footnoteRef", "footnoteReference"}


class _Node(NamedTuple):
    """An element that is written back unchanged, and the run that holds it, if any."""

    element: Element
    run: Element | None = None


class _Text(NamedTuple):
    node: _Node
    format_key: FormatKey
    is_wide: bool


_Item = _Text | Marker


class Paragraph:
    """A `w:p` element. Text that differs from its commonest formatting is in a pair of markers.

    The data of a pair is a run or a container element. That of another marker is a list of nodes.
    """

    def __init__(self, element: Element) -> None:
        self._element = element
        items = _unify_script_fonts(_collapse_fields(list(_iter_items(element))))
        lengths: Counter[Hashable] = Counter()
        runs: dict[Hashable, Element] = {}
        for item in items:
            if isinstance(item, _Text):
                lengths[item.format_key] += len(item.node.element.text.strip())
                runs.setdefault(item.format_key, item.node.run)
        base_key = max(lengths, key=lengths.__getitem__, default=None)
        self._base_run = runs.get(base_key)
        parts: list[str | Marker] = []
        for key, group in groupby(items, lambda item: getattr(item, "format_key", None)):
            grouped = list(group)
            texts = [item.node.element.text for item in grouped if isinstance(item, _Text)]
            text = re.sub("[\r\n]", " ", "".join(texts))
            if key is None:
                parts += [item for item in grouped if isinstance(item, Marker)]
            elif is_raised_or_lowered(runs[key]) and is_symbolic(text):
                parts.append(Marker("anchor", _list_nodes(grouped), " "))
            elif key != base_key and text.isspace() and len(text) > 1:  # A blank in a form.
                parts.append(Marker("break", _list_nodes(grouped), " "))
            elif key == base_key:
                parts.append(text)
            else:
                parts += [Marker("open", runs[key]), text, Marker("close", runs[key])]
        self.content = merge_text(parts)

    def write(self, content: Content) -> None:
        """Replace the content of the paragraph."""
        _remove_content(self._element)
        parents, runs = [self._element], [self._base_run]
        for part in content:
            if isinstance(part, str):
                parents[-1].append(run := copy_empty_run(runs[-1]))
                append_text(run, part)
            elif part.role in ("open", "close"):
                stack = runs if get_local_name(part.data) == "r" else parents
                if part.role == "close":
                    stack.pop()
                    continue
                if stack is parents:
                    _remove_content(part.data)
                    parents[-1].append(part.data)
                stack.append(part.data)
            else:
                for source_run, nodes in groupby(part.data, lambda node: node.run):
                    parent = parents[-1]
                    if source_run is not None:
                        parents[-1].append(parent := copy_empty_run(source_run))
                    parent.extend(node.element for node in nodes)


def _iter_items(parent: Element) -> Iterator[_Item]:
    for child in parent:
        name = get_local_name(child)
        if name == "r":
            yield from _iter_run_items(child)
        elif name in _CONTAINERS and _is_translatable(child):
            yield Marker("open", child, is_link=name != "ins")
            yield from _iter_items(child)
            yield Marker("close", child)
        elif name not in _PROPERTIES | _CACHED_STATE:
            yield _create_marker(_Node(child))


def _iter_run_items(run: Element) -> Iterator[_Item]:
    format_key = get_format_key(run)
    for child in run:
        name = get_local_name(child)
        if name == "t":
            if child.text:
                yield _Text(_Node(child, run), format_key, any(map(is_wide, child.text)))
        elif name not in _PROPERTIES | _CACHED_STATE:
            yield _create_marker(_Node(child, run))


def _create_marker(node: _Node) -> Marker:
    name = get_local_name(node.element)
    if name in _BREAKS or name == "noBreakHyphen":
        return Marker("break", [node], " ")
    is_floating = node.element.find(".//{*}anchor") is not None
    if (name in _OBJECTS and not is_floating) or name in _CONTAINERS:
        return Marker("object", [node], " ")
    return Marker("anchor", [node], " " * (name in _NOTE_MARKS))


def _collapse_fields(items: list[_Item]) -> list[_Item]:
    """Make each complex field whose result has no words, such as a page number, one object."""
    collapsed: list[_Item] = []
    starts: list[int] = []
    last_word_index = -1
    for item in items:
        collapsed.append(item)
        if isinstance(item, _Text) or item.role in ("open", "close"):
            if not isinstance(item, _Text) or any(map(str.isalpha, item.node.element.text)):
                last_word_index = len(collapsed) - 1
        elif (field_type := get_attribute(item.data[0].element, "fldCharType")) == "begin":
            starts.append(len(collapsed) - 1)
        elif field_type == "end" and starts and (start := starts.pop()) > last_word_index:
            collapsed[start:] = [Marker("object", _list_nodes(collapsed[start:]), " ")]
    return collapsed


def _unify_script_fonts(items: list[_Item]) -> list[_Item]:
    """Give digits and Latin letters the font of adjoining full-width text.

    Chinese documents set them in a second font. As markup, that would split phrases.
    """
    unified = list(items)
    for index, neighbor_index in chain(
        ((index, index - 1) for index in range(1, len(items))),
        ((index, index + 1) for index in reversed(range(len(items) - 1))),
    ):
        item, neighbor = unified[index], unified[neighbor_index]
        if (
            isinstance(item, _Text)
            and isinstance(neighbor, _Text)
            and neighbor.is_wide
            and not item.is_wide
            and item.format_key.differs_only_in_text_font(neighbor.format_key)
        ):
            unified[index] = neighbor._replace(node=item.node._replace(run=neighbor.node.run))
    return unified


def _list_nodes(items: list[_Item]) -> list[_Node]:
    return [n for item in items for n in ([item.node] if isinstance(item, _Text) else item.data)]


def _is_translatable(element: Element) -> bool:
    is_field = get_local_name(element) == "fldSimple"
    texts = (text_element.text or "" for text_element in element.iter("{*}t"))
    return any(any(map(str.isalpha if is_field else bool, text)) for text in texts)


def _remove_content(element: Element) -> None:
    for child in list(element):
        if get_local_name(child) not in _PROPERTIES:
            element.remove(child)
