"""Makes a large text from a small one: copies in which all but the most frequent words are new.

So the vocabulary, the n-grams and the rules all grow with the number of copies.
"""

from collections.abc import Iterator
from dataclasses import replace
from hashlib import shake_128
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Text
from namt_core.vocabulary import FIRST_WORD, Vocabulary

COMMON_WORDS = 1000
_MIN_WORD_LENGTH = 6
_TO_LETTERS = (ascii_lowercase * 10)[:256].encode()


def mutate_word(word: str, copy: int) -> str:
    """A string of Latin letters, which any tokenizer takes for one word."""
    size = max(_MIN_WORD_LENGTH, len(word))
    return shake_128(f"{copy} {word}".encode()).digest(size).translate(_TO_LETTERS).decode()


def mark_mutable_words(text: Text) -> NDArray:
    """For each word, whether the copies respell it. Numbers and marks stay."""
    varies = np.array([word.isalpha() for word in text.vocabulary.words])
    varies[np.argsort(-text.count_words(), kind="stable")[:COMMON_WORDS]] = False
    return varies


def mutate_text(text: Text, copy: int) -> Text:
    """The tokens of one copy. Copy 0 is the text itself."""
    varies = mark_mutable_words(text) & (copy > 0)
    words = zip(text.vocabulary.words[FIRST_WORD:], varies[FIRST_WORD:], strict=True)
    return replace(text, vocabulary=Vocabulary(mutate_word(w, copy) if v else w for w, v in words))


def iter_mutated_lines(text: Text, lines: range, count: int) -> Iterator[str]:
    """That many raw lines: these, and then one copy of them after another."""
    varies = mark_mutable_words(text)
    templates = [_build_template(text, line, varies) for line in lines[:count]]
    surface = {word for _, words in templates for word in words}
    yield from map(text.line, lines[:count])
    for copy, start in enumerate(range(len(lines), count, len(lines)), 1):
        new = {word: _match_case(mutate_word(word.lower(), copy), word) for word in surface}
        for template, words in templates[: count - start]:
            yield template % tuple(map(new.__getitem__, words))


def _build_template(text: Text, index: int, varies: NDArray) -> tuple[str, list[str]]:
    line, parts, words, offset = text.line(index), [], [], 0
    spans = text.spans[text.words.offsets[index] : text.words.offsets[index + 1]]
    for start, end in spans[varies[text.words.row(index)]].tolist():
        if start >= offset and line[start:end].isalpha():
            parts.append(line[offset:start].replace("%", "%%"))
            words.append(line[start:end])
            offset = end
    return "%s".join([*parts, line[offset:].replace("%", "%%")]), words


def _match_case(new: str, surface: str) -> str:
    if surface.lower() == surface.upper():
        return f" {new} "  # Its script has no case, and may have no spaces.
    return new.upper() if surface.isupper() else new.title() if surface[0].isupper() else new
