"""Document-level tag propagation: a person tagged in one line is tagged in all lines."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import regex

from namt_core.text import Name

NAME_SEPARATOR = re.compile(r"[\s·]+")
_PERSON_LIST = regex.compile(r"(?:(\p{Han}{2,3})(?:\s+|$)){2,}")
_LOW_CONFIDENCE, _MEDIUM_CONFIDENCE, _HIGH_CONFIDENCE = 0.4, 0.6, 0.8
_FULL_FORM_FACTOR, _SHORT_FORM_FACTOR = 0.9, 0.7
"""Confidence multipliers for untagged occurrences of a name and for its short forms."""
_PREFIX_LENGTH = 2
"""Length of an index key in characters. Shorter forms are too ambiguous to search for."""


def list_short_forms(name: str) -> list[str]:
    """Return `name` and its parts or, for a short unseparated name, its prefixes and suffix."""
    parts = NAME_SEPARATOR.split(name)
    if len(parts) > 1 or name.lower() != name.upper():
        return [name, *parts]
    return [name, name[:1], name[:2], name[-2:]] if len(name) <= 4 else [name]


def propagate_tags(lines: Sequence[str], tagged: Sequence[Sequence[Name]]) -> list[list[Name]]:
    """Return the names of each line, made consistent across the document.

    Each name takes the type and confidence of its most confident mention, and untagged occurrences
    of person names are added.
    """
    tagged = [
        [part for name in names for part in _split_person_list(line, name)]
        for line, names in zip(lines, tagged, strict=True)
    ]
    best: dict[str, Name] = {}
    for line, names in zip(lines, tagged, strict=True):
        for name in names:
            text = line[name.start : name.end]
            best[text] = max(best.get(text, name), name, key=lambda candidate: candidate.confidence)
    people: dict[str, dict[str, float]] = defaultdict(dict)
    for text, name in best.items():
        for form in (
            list_short_forms(text)
            if name.type == "PER" and name.confidence >= _LOW_CONFIDENCE
            else ()
        ):
            forms = people[form[:_PREFIX_LENGTH]]
            confidence = name.confidence * (
                _FULL_FORM_FACTOR if form == text else _SHORT_FORM_FACTOR
            )
            forms[form] = max(confidence, forms.get(form, 0))
    for text, name in best.items():
        if text in people.get(text[:_PREFIX_LENGTH], ()) and name.confidence < _HIGH_CONFIDENCE:
            best[text] = name._replace(type="PER")
    return [
        _resolve_overlaps(
            [best[line[n.start : n.end]]._replace(start=n.start, end=n.end) for n in names],
            _find_occurrences(line, people),
        )
        for line, names in zip(lines, tagged, strict=True)
    ]


def _split_person_list(line: str, name: Name) -> list[Name]:
    """Split a person tag over Chinese names that only spaces separate, as in a byline."""
    match = _PERSON_LIST.fullmatch(line, name.start, name.end) if name.type == "PER" else None
    spans = match.spans(1) if match else [name[:2]]
    return [name._replace(start=start, end=end) for start, end in spans]


def _find_occurrences(line: str, people: dict[str, dict[str, float]]) -> Iterator[Name]:
    for start in range(len(line) - 1):
        for form, confidence in people.get(line[start : start + _PREFIX_LENGTH], {}).items():
            end = start + len(form)
            if line.startswith(form, start) and not (
                _is_inside_word(line, start) or _is_inside_word(line, end)
            ):
                yield Name(start, end, "PER", confidence)


def _is_inside_word(line: str, offset: int) -> bool:
    """Return whether `offset` is inside a word of a cased script."""
    pair = line[max(offset - 1, 0) : offset + 1]
    return len(pair) == 2 and all(letter.islower() or letter.isupper() for letter in pair)


def _resolve_overlaps(tagged: list[Name], occurrences: Iterator[Name]) -> list[Name]:
    """Select non-overlapping names. A person nested in a LOC or ORG name is discarded."""
    non_persons = [name for name in tagged if name.type != "PER"]
    people = [
        name
        for name in occurrences
        if not any(
            t.start <= name.start and name.end <= t.end and t[:2] != name[:2] for t in non_persons
        )
    ]
    covered_offsets: set[int] = set()
    selected = []
    for name in sorted([*tagged, *people], key=_get_precedence, reverse=True):
        if covered_offsets.isdisjoint(range(name.start, name.end)):
            covered_offsets.update(range(name.start, name.end))
            selected.append(name)
    return sorted(selected)


def _get_precedence(name: Name) -> tuple[int, float]:
    """Return a sort key: length for confident names, and then confidence."""
    return (name.end - name.start) * (name.confidence >= _MEDIUM_CONFIDENCE), name.confidence
