"""The WordprocessingML names, and the formatting of runs."""

import re
from collections.abc import Hashable
from copy import deepcopy
from typing import NamedTuple

from namt_toolkit.formats.safe_xml import XML_SPACE, Element, get_local_name

# Word starts a new run where the script or the proofing state changes. That is not formatting.
_IGNORED_PROPERTIES = {"bCs", "iCs", "kern", "lang", "noProof", "rFonts", "szCs"}
_SPECIAL_FONT = re.compile("consol|courier|menlo|mono|symbol|wingdings", re.IGNORECASE)


class FormatKey(NamedTuple):
    """A value that is equal for runs that look the same."""

    latin_font: str | None
    properties: Hashable

    def differs_only_in_text_font(self, other: "FormatKey") -> bool:
        """Return whether `other` differs at most in font, and this is no code or symbol font."""
        is_special = _SPECIAL_FONT.search(self.latin_font or "")
        return self.properties == other.properties and not is_special


def get_attribute(element: Element | None, name: str) -> str | None:
    """Return the attribute `name` in the namespace of `element`, which may be None."""
    return None if element is None else element.get(qualify_name(element, name))


def get_format_key(run: Element) -> FormatKey:
    """Return the visible formatting of `run`."""
    properties = [
        (name, *sorted(element.items()), len(element) and id(run))
        for element in run.iterfind("{*}rPr/*")
        if (name := get_local_name(element)) not in _IGNORED_PROPERTIES
    ]
    return FormatKey(get_attribute(run.find("{*}rPr/{*}rFonts"), "ascii"), tuple(properties))


def is_raised_or_lowered(run: Element) -> bool:
    """Return whether `run` is a superscript or a subscript."""
    return get_attribute(run.find("{*}rPr/{*}vertAlign"), "val") in ("superscript", "subscript")


def copy_empty_run(run: Element) -> Element:
    """Return a run with the attributes and formatting of `run`, and no content."""
    copy = run.makeelement(run.tag, run.attrib, {run.prefix: run.nsmap[run.prefix]})
    copy.extend(map(deepcopy, run.iterchildren("{*}rPr")))
    return copy


def append_text(run: Element, text: str) -> None:
    """Add `text` at the end of `run`."""
    element = run.makeelement(qualify_name(run, "t"), {XML_SPACE: "preserve"})
    element.text = text
    run.append(element)


def qualify_name(element: Element, name: str) -> str:
    """Return `name` in the namespace of `element`. Strict and transitional files differ in it."""
    return element.tag[: element.tag.find("}") + 1] + name
