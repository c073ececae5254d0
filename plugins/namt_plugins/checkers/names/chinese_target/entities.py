"""Finds well-known names in a Chinese line that nothing in its English source accounts for."""

from collections.abc import Iterator

from namt_core.text import Name
from namt_plugins.checkers.names.chinese_target.language import ENGLISH
from namt_plugins.checkers.names.chinese_target.line import ChineseLine
from namt_plugins.checkers.names.language import is_abbreviation
from namt_plugins.checkers.names.source import SourceLine
from namt_toolkit.names.matching import fold_name

ESTABLISHED_WEIGHT = 2.0
"""The list weight from which a name pair is in common use, as those of CLDR are."""

_STEM_LENGTH = 4


def is_established(source: SourceLine, name: str, text: str) -> bool:
    """Return whether `text` is the translation in common use of the English `name`."""
    entries = source.lookup.find_entries(text) if source.lookup else []
    return any(e.source == name.lower() and e.weight >= ESTABLISHED_WEIGHT for e in entries)


def iter_unexplained_names(source: SourceLine, target: ChineseLine) -> Iterator[Name]:
    """Yield the unmatched, established people and places of `target` that `source` lacks."""
    if source.lookup is None:
        return
    words = fold_name(source.text.replace(".", "")).split()
    for name in target.names:
        text = target.normalized[name.start : name.end]
        if name.type == "ORG" or not target.is_unmatched((name.start, name.end)):
            continue
        entries = source.lookup.find_entries(text)
        if (
            any(entry.weight >= ESTABLISHED_WEIGHT for entry in entries)
            and not any(_is_mentioned(entry.source, words) for entry in entries)
            and text not in source.get_translations(source.tokens)
        ):
            yield name


def _is_mentioned(name: str, words: list[str]) -> bool:
    """Return whether `words` has a word of `name`, its adjective or its initials."""
    parts = ENGLISH.list_distinctive_words(name)
    return any(
        word[:_STEM_LENGTH] == part[:_STEM_LENGTH] or ENGLISH.is_adjective(word, part)
        for part in [*parts, ENGLISH.letters(name)]
        for word in words
    ) or any(is_abbreviation(word, name) for word in words if len(word) == name.count(" ") + 1)
