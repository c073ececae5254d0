"""Joins the words of a best path into compound names."""

from collections.abc import Mapping, Sequence

from namt_core.text import Name
from namt_plugins.taggers.gazetteer.lattice import Arc

_MAX_ORGANIZATION_WORDS = 7
_MAX_NAME_LENGTH = 40
_ORGANIZATION_CONFIDENCE = 0.8
_MODIFIER_TAGS = frozenset(["n", "nz", "nt", "ns", "nr", "nrt", "vn", "j", "b", "l", "eng", "an"])


def join_compounds(
    text: str, path: Sequence[tuple[Arc, float]], cues: Mapping[str, tuple[str, ...]]
) -> list[Name]:
    """Return the names of `path`, joined at middle dots and extended by their suffixes."""
    names: list[Name] = []
    for index, (arc, confidence) in enumerate(path):
        word, last = text[arc.start : arc.end], names[-1] if names else None
        start = _find_organization_start(text, path, index, cues)
        if last and arc.end - last.start > _MAX_NAME_LENGTH:
            start, last = None, None
        if start is not None:
            while names and names[-1].end > start:
                if arc.end - names[-1].start > _MAX_NAME_LENGTH:
                    start = names[-1].end
                else:
                    start = min(start, names.pop().start)
            names.append(Name(start, arc.end, "ORG", _ORGANIZATION_CONFIDENCE))
        elif last and last[1:3] == (arc.start, "LOC") and word in cues["location"]:
            names[-1] = last._replace(end=arc.end)
        elif last and arc.type == last.type == "PER" and _is_joined(text, last.end, arc.start):
            names[-1] = Name(last.start, arc.end, "PER", max(last.confidence, confidence))
        elif arc.type:
            names.append(Name(arc.start, arc.end, arc.type, confidence))
    return names


def _is_joined(text: str, end: int, start: int) -> bool:
    """Return whether only a middle dot, a hyphen or an initial separates `end` from `start`."""
    gap = text[end:start] if start - end <= 4 else ""
    return gap in ("·", "-") or (len(gap) > 2 and gap[0] == "·" and gap.strip("·.").isupper())


def _find_organization_start(
    text: str, path: Sequence[tuple[Arc, float]], index: int, cues: Mapping[str, tuple[str, ...]]
) -> int | None:
    """Return the offset of the name that begins an organization ending in `path[index]`, if any."""
    head, suffixes = path[index][0], cues["organization"]
    word = text[head.start : head.end]
    if head.type in ("PER", "LOC") or not word.endswith(suffixes):
        return None
    # A two-character word such as 全部 or 结局 ends in a suffix by chance.
    if len(word) == 2 and word not in suffixes and head.tag not in ("j", "nt") and not head.type:
        return None
    if head.tag not in _MODIFIER_TAGS and word not in suffixes and not head.type:
        return None
    start = None
    for arc, _ in reversed(path[max(index - _MAX_ORGANIZATION_WORDS, 0) : index]):
        modifier = text[arc.start : arc.end]
        if arc.type or modifier in cues["national"] or arc.tag in ("nz", "eng"):
            if arc.type == "PER" and start is not None:
                break
            start = arc.start
        elif modifier not in "省市县区" and (
            start is not None or arc.tag not in _MODIFIER_TAGS or len(modifier) == 1
        ):
            break
    return start
