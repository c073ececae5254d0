"""Splits lines into words with part-of-speech tags."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import regex

from namt_core.contracts import Tokenizer
from namt_core.text import Name, NameType
from namt_toolkit.names.annotations import AnnotatedLine, PartOfSpeechTagger, TaggedCorpus

_SPACED_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+|\S")
_DIGIT = regex.compile(r"\d")


class TaggedWord(NamedTuple):
    """A word with its tag and its character offset in the line."""

    text: str
    tag: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tag_words(line: str, tokenizer: Tokenizer) -> list[TaggedWord]:
    """Return the words of `line`. Without a POS tagger, the word shape is the tag."""
    text = tokenizer.normalize(line)
    if not isinstance(tokenizer, PartOfSpeechTagger):
        matches = _SPACED_WORD.finditer(_DIGIT.sub("0", text))
        return [TaggedWord(match[0], _get_word_shape(match[0]), match.start()) for match in matches]
    words, start = [], 0
    for word, tag in tokenizer.parts_of_speech(text):
        if not word.isspace():
            words.append(
                TaggedWord(_DIGIT.sub("0", word) if word[0].isdigit() else word, tag, start)
            )
        start += len(word)
    return words


def _get_word_shape(word: str) -> str:
    if not word.isalpha():
        return word[0] if not word[0].isalpha() else "a0"
    return "AA" if word.isupper() else "Aa" if word[0].isupper() else "aa"


def segment_line(
    row: AnnotatedLine, tokenizer: Tokenizer
) -> Iterator[tuple[Name | None, list[TaggedWord]]]:
    """Yield runs of words, each with its name or None. Words are split at name boundaries."""
    name_by_offset = {offset: name for name in row.names for offset in range(name.start, name.end)}
    fragments = []
    for word in tag_words(row.text, tokenizer):
        for name, group in groupby(range(word.start, word.end), name_by_offset.get):
            offsets = list(group)
            text = word.text[offsets[0] - word.start : offsets[-1] + 1 - word.start]
            fragments.append((name, TaggedWord(text, word.tag, offsets[0])))
    for name, run in groupby(fragments, lambda fragment: fragment[0]):
        yield name, [word for _, word in run]


def extract_tagged_names(corpus: TaggedCorpus, encoding: str) -> Iterator[tuple[NameType, str]]:
    """Yield (type, text) for the words tagged as names. Adjacent person words are joined."""
    for sentence in corpus.sentences(encoding):
        for name_type, run in groupby(sentence, lambda pair: corpus.names.get(pair[1])):
            if name_type:
                words = [word for word, _ in run]
                yield from (
                    (name_type, name)
                    for name in (["".join(words)] if name_type == "PER" else words)
                )
