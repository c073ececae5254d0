"""Translates a whole tagged name in which glossary entries cover only some parts.

Search would otherwise translate the other parts as ordinary words, and could move them away.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence

from namt_core.glossary_entries import ForcedTranslation
from namt_core.text import Name, NameType
from namt_plugins.glossary_matchers.words.boundaries import is_unspaced

NameTranslation = Callable[[str, NameType], list[str]]
"""Returns the translations of a raw name, best first."""

_MAX_NAME_LENGTH = 100
_NAME_PART = re.compile(r"\w[\w.'’-]*")


def complete_names(
    line: str, names: Sequence[Name], spans: Sequence[ForcedTranslation], translate: NameTranslation
) -> list[ForcedTranslation]:
    """Return the sorted `spans`, with those inside a longer name merged into one for that name."""
    starts, ends = [span.start for span in spans], [span.end for span in spans]
    completed = {span.start: span for span in spans}
    for name in names:
        # These are all the spans that overlap the name.
        parts = spans[bisect_left(ends, name.start + 1) : bisect_left(starts, name.end)]
        if not parts or parts[0].start < name.start or parts[-1].end > name.end:
            continue
        if parts[0][:2] == name[:2] or name.end - name.start > _MAX_NAME_LENGTH:
            continue
        target = _substitute_parts(line, name, parts, translate)
        if not target and name.type == "PER":
            target = _join_parts(line, name, parts, translate)
        if target:
            for part in parts:
                del completed[part.start]
            completed[name.start] = ForcedTranslation(name.start, name.end, target, name.type)
    return sorted(completed.values())


def _find_phrase(phrases: Sequence[str], text: str) -> re.Match[str] | None:
    """Return the occurrence in `text` of the first of `phrases` that has one, ignoring case."""
    for phrase in phrases:
        pattern = re.escape(phrase) if is_unspaced(phrase) else rf"(?<!\w){re.escape(phrase)}(?!\w)"
        if match := re.search(pattern, text, re.IGNORECASE):
            return match
    return None


def _substitute_parts(
    line: str, name: Name, parts: Sequence[ForcedTranslation], translate: NameTranslation
) -> str | None:
    """Return the model's translation of `name` with the targets of `parts`, if it has each part."""
    source = line[name.start : name.end]
    candidates = translate(source, name.type)
    if name.type == "PER":
        # A corpus often translates a full name by the surname alone.
        part_count = len(_NAME_PART.findall(source))
        full_names = [c for c in candidates if len(_NAME_PART.findall(c)) >= max(part_count, 2)]
        candidates = full_names or (candidates if part_count == 1 else [])
    text = "".join(candidates[:1])
    for start, end, target, part_type in parts:
        renderings = translate(line[start:end], part_type or name.type)
        # A corpus may also translate a part by the full name, which would replace too much.
        match = _find_phrase([target, *(r for r in renderings if r != text)], text)
        if not match:
            return None
        # The target may have its own form of the neighboring words, as "Donald J. Trump" does.
        words = set(target.casefold().split())
        before, after = text[: match.start()].split(" "), text[match.end() :].split(" ")
        while len(before) > 1 and not before[-1] and before[-2].casefold() in words:
            del before[-2]
        while len(after) > 1 and not after[0] and after[1].casefold() in words:
            del after[1]
        text = " ".join(before) + target + " ".join(after)
    return text if all(part.target in text for part in parts) else None


def _join_parts(
    line: str, name: Name, parts: Sequence[ForcedTranslation], translate: NameTranslation
) -> str | None:
    """Return the targets of `parts` and the translations of the other parts, in source order."""
    targets = {part.start: part.target for part in parts}
    forced_text = " ".join(targets.values())
    gap_starts, gap_ends = [name.start, *(p.end for p in parts)], [*targets, name.end]
    for start, end in zip(gap_starts, gap_ends, strict=True):
        for word in _NAME_PART.finditer(line, start, end):
            if not (renderings := translate(word[0], name.type)):
                return None
            if not _find_phrase(renderings, forced_text):
                targets[word.start()] = renderings[0]
    return ("·" if is_unspaced(forced_text) else " ").join(targets[i] for i in sorted(targets))
