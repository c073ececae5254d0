"""Moses XML markup for forced translations: <n translation="Huawei">华为</n>."""

import html
import re
from html.entities import html5

from namt_core.errors import NamtError
from namt_core.glossary_entries import ForcedTranslation
from namt_core.text import NAME_TYPES

_ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_OPENING_TAG = re.compile(rf"<(?P<tag>[\w-]+)(?P<attributes>(?:\s+{_ATTRIBUTE.pattern})+)\s*>")
_MARKUP_START = re.compile(r"<[\w-]+\s[^<>]*?(?<![\w-])(?:translation|english)\s*=")
# html.unescape would also decode a name without its semicolon, such as &reg in "&region=".
_ENTITY = re.compile(r"&(?:#\d{1,8}|#[xX][0-9a-fA-F]{1,8}|(\w+));")
_TARGET_ATTRIBUTES = ("translation", "english")
_SYNTAX_HINT = 'Write <n translation="TARGET">SOURCE</n>.'


def parse_markup(line: str) -> tuple[str, list[ForcedTranslation]]:
    """Return `line` without its markup, and the forced translations with offsets into that text.

    Any tag with a `translation` or `english` attribute is markup. Other tags stay in the line.

    Raises:
        NamtError: The markup is malformed, nested or empty.
    """
    segments = []
    forced = []
    offset = length = 0
    while match := _MARKUP_START.search(line, offset):
        prefix = line[offset : match.start()]
        source, attributes, offset = _parse_element(line, match.start())
        start = length + len(prefix) + len(source) - len(source.lstrip())
        target = _select_best_target(attributes, match.start()) or source.strip()
        name_type = next((t for t in NAME_TYPES if t == attributes.get("type", "").upper()), None)
        forced.append(ForcedTranslation(start, start + len(source.strip()), target, name_type))
        segments += [prefix, source]
        length += len(prefix) + len(source)
    return "".join(segments) + line[offset:], forced


def _parse_element(line: str, start: int) -> tuple[str, dict[str, str], int]:
    """Return the content, attributes and end offset of the element at `start`."""
    location = f"The markup at character {start + 1}"
    opening = _OPENING_TAG.match(line, start)
    attributes = {
        name: double or single
        for name, double, single in _ATTRIBUTE.findall(opening["attributes"] if opening else "")
    }
    if not opening or attributes.keys().isdisjoint(_TARGET_ATTRIBUTES):
        raise NamtError(f"{location} is malformed. {_SYNTAX_HINT}")
    closing = f"</{opening['tag']}>"
    end = line.find(closing, opening.end())
    source = line[opening.end() : end]
    if end < 0 or _MARKUP_START.search(source):
        raise NamtError(
            f"{location} needs {closing} before other markup or the line's end. {_SYNTAX_HINT}"
        )
    if not source.strip():
        raise NamtError(f"{location} encloses no text. {_SYNTAX_HINT}")
    return source, attributes, end + len(closing)


def _select_best_target(attributes: dict[str, str], start: int) -> str:
    """Return the most probable of translation="a||b" prob="0.2||0.8"; without `prob`, the first."""
    targets = "||".join(filter(None, map(attributes.get, _TARGET_ATTRIBUTES))).split("||")
    try:
        probabilities = (
            attributes["prob"].split("||") if "prob" in attributes else [1] * len(targets)
        )
        _, target = max(
            zip(map(float, probabilities), targets, strict=True), key=lambda pair: pair[0]
        )
    except ValueError as error:
        raise NamtError(
            f"The markup at character {start + 1} needs one number in prob for each translation."
        ) from error
    decoded = _ENTITY.sub(
        lambda match: html5.get(match[0][1:], match[0]) if match[1] else html.unescape(match[0]),
        target,
    )
    return " ".join(decoded.split())
