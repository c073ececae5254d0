"""Corrects tagged names that cross a separator, or whose type disagrees with their enumeration."""

import re
from collections.abc import Callable, Iterator

from namt_core.text import Name, Sentence

_SEPARATOR = re.compile(r"(?<!\s)(?:\s+[-–—－]+\s+|\s*(?:[|｜丨_]|——|--)[-—|_]*\s*)")
_ENUMERATION_COMMA = "、"
_MIN_NEIGHBOR_CONFIDENCE = 0.8


def has_separator(line: str, name: Name) -> bool:
    """Return whether `name` crosses a separator. A person's name may have a spaced hyphen."""
    return name.type != "PER" and bool(_SEPARATOR.search(line, name.start, name.end))


def repair_names(
    sentence: Sentence,
    is_known: Callable[[str, Name], bool],
    is_person: Callable[[str, Name], bool],
) -> list[Name]:
    """Return the corrected names of `sentence`. Forced names and known names are unchanged.

    Args:
        is_known: Whether a name of a line is listed or mined with its tagged type.
        is_person: Whether a name of a line has the form of a person's name.
    """
    line, names = sentence.line, sentence.names
    forced = {proposal.name for proposal in sentence.proposals if proposal.forced}
    repaired: list[Name] = []
    for index, name in enumerate(names):
        if name.type == "PER" or name in forced:
            repaired.append(name)
        elif has_separator(line, name) and not is_known(line, name):
            repaired += _split_name(sentence, name)
        elif (
            _is_among_people(line, names, index)
            and not is_known(line, name)
            and is_person(line, name)
        ):
            repaired.append(name._replace(type="PER"))
        else:
            repaired.append(name)
    return repaired


def _split_name(sentence: Sentence, name: Name) -> Iterator[Name]:
    """Yield the parts of `name` between separators that are whole tokens and not one character."""
    separators = _SEPARATOR.finditer(sentence.line, name.start, name.end)
    offsets = [name.start, *(offset for match in separators for offset in match.span()), name.end]
    starts, ends = {t.start for t in sentence.tokens}, {t.end for t in sentence.tokens}
    for start, end in zip(offsets[::2], offsets[1::2], strict=True):
        if end - start > 1 and start in starts and end in ends:
            yield name._replace(start=start, end=end)


def _is_among_people(line: str, names: list[Name], index: int) -> bool:
    """Return whether `names[index]` is enumerated with two or more people and no other name."""
    neighbors = []
    for step in (-1, 1):
        for current in (index, index + step):
            if not 0 <= current + step < len(names):
                break
            left, right = sorted((names[current], names[current + step]))
            if line[left.end : right.start].strip() != _ENUMERATION_COMMA:
                break
            neighbors.append(names[current + step])
    return len(neighbors) > 1 and all(
        name.type == "PER" and name.confidence >= _MIN_NEIGHBOR_CONFIDENCE for name in neighbors
    )
