"""Tracks the open HTML elements, to determine which text is translatable."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple


def _split_names(names: str) -> frozenset[str]:
    return frozenset(names.split())


INLINE_ELEMENTS = _split_names(
    "a abbr acronym b bdi bdo big br cite code data del dfn em font i img input ins kbd label mark "
    "math nobr q rb rp rt ruby s samp small span strike strong sub sup svg time tt u var wbr"
)
VOID_ELEMENTS = _split_names("area base br col embed hr img input link meta source track wbr")
CODE_ELEMENTS = _split_names(
    "code iframe kbd math noembed noframes plaintext pre rp rt samp script style svg textarea tt "
    "var xmp"
)

_ENDS_PARAGRAPH = _split_names(
    "address article aside blockquote dd details div dl dt fieldset figure footer form h1 h2 h3 h4 "
    "h5 h6 header hr li main nav ol p pre section table td th tr ul"
)
# The open elements that a start tag closes, since their end tags are optional.
_IMPLIED_ENDS = {
    "li": {"li"},
    "option": {"option"},
    "body": {"head"},
    **{name: {"dd", "dt"} for name in ("dd", "dt")},
    **{name: {"rp", "rt"} for name in ("rp", "rt", "rb")},
    **{name: {"td", "th"} for name in ("td", "th")},
    "tr": {"td", "th", "tr"},
    **{name: {"td", "th", "tr", "thead", "tbody"} for name in ("tbody", "tfoot")},
}


class ElementState(NamedTuple):
    """An element, with the properties that depend on its ancestors."""

    name: str
    is_translatable: bool
    is_in_object: bool = False
    """Whether it is, or is inside, an inline element that is not translatable, such as an icon."""


class ElementStack:
    """The open elements."""

    def __init__(self) -> None:
        self._elements = [ElementState("", is_translatable=True)]
        self._counts: Counter[str] = Counter()

    @property
    def current(self) -> ElementState:
        """The innermost open element."""
        return self._elements[-1]

    def open(self, name: str, attributes: Mapping[str, str | None], is_empty: bool) -> ElementState:
        """Process a start tag, and return its element."""
        if name in _ENDS_PARAGRAPH:
            self.close("p")
        while self.current.name in _IMPLIED_ENDS.get(name, ()):
            self.close(self.current.name)
        mode = (attributes.get("translate") or "").lower()
        is_translatable = (mode == "yes" and name not in ("script", "style")) or (
            self.current.is_translatable
            and mode != "no"
            and name not in CODE_ELEMENTS
            and "notranslate" not in (attributes.get("class") or "").split()
        )
        is_inline = self.current.is_in_object or name in INLINE_ELEMENTS
        element = ElementState(name, is_translatable, is_inline and not is_translatable)
        if not is_empty and name not in VOID_ELEMENTS:
            self._elements.append(element)
            self._counts[name] += 1
        return element

    def close(self, name: str) -> ElementState:
        """Process an end tag, and return its element, or the current one if it is not open."""
        while self._counts[name]:
            element = self._elements.pop()
            self._counts[element.name] -= 1
            if element.name == name:
                return element
        return self.current

    def close_inline_elements(self) -> None:
        """Close the innermost inline and code elements, as at the end of a Markdown paragraph."""
        while (name := self.current.name) in INLINE_ELEMENTS or name in CODE_ELEMENTS:
            self.close(name)
