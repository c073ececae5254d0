"""Finds the token spans of a sentence that are entries of name lists."""

from collections.abc import Iterator

from namt_core.text import Name, Sentence
from namt_toolkit.names.list_index import ListIndex
from namt_toolkit.names.titles import find_listed_titles

_MAX_TOKENS = 8
_MIN_LENGTH = 4
"""Shorter strings are list entries by chance."""


def find_listed_spans(sentence: Sentence, text: str, lists: ListIndex) -> Iterator[Name]:
    """Yield listed titles in 《》, then the longest typed entry that begins at each token.

    `text` is the normalized line.
    """
    tokens = sentence.tokens
    yield from find_listed_titles(
        text[tokens[0].start : tokens[-1].end], lists.lists, tokens[0].start
    )
    for index, first in enumerate(tokens):
        # In a cased script, a name begins with a capital.
        if not text[first.start].isalpha() or text[first.start].islower():
            continue
        longest = None
        for last in tokens[index : index + _MAX_TOKENS]:
            name = text[first.start : last.end]
            if len(name) >= _MIN_LENGTH:
                if not lists.has_prefix(name):
                    break
                if types := lists.get_types(name):
                    longest = Name(first.start, last.end, min(types))
        if longest:
            yield longest
