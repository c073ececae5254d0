"""Converts the labels of subword tokens to entities, under the BIO, BIOES, BMES or BILOU scheme."""

from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import NamedTuple

import regex

from namt_toolkit.names.pretrained_tagger import Entity

OUTSIDE = "O"
_LABEL = regex.compile(r"(?:([BIMESLU])[-_])?(.*)")
_WORD_INTERIOR = regex.compile(
    r"[[\w]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]{2}",
    regex.V1,
)
"""Two word characters of a script in which spaces delimit names."""


class LabeledToken(NamedTuple):
    """A token at the character offsets [start, end), with its most probable label."""

    start: int
    end: int
    label: str
    probability: float


def decode_entities(line: str, tokens: Iterable[LabeledToken]) -> list[Entity]:
    """Return the entities of `line`. A confidence is the mean probability of the words' labels."""
    groups: list[tuple[str, list[LabeledToken]]] = []
    open_type = None
    for word in _merge_subwords(line, tokens):
        prefix, entity_type = _LABEL.findall(word.label)[0]
        if entity_type != open_type or prefix in ("B", "S", "U"):
            groups.append((entity_type, []))
        groups[-1][1].append(word)
        open_type = None if prefix in ("E", "L", "S", "U") else entity_type
    return [
        (words[0].start, words[-1].end, entity_type, fmean(word.probability for word in words))
        for entity_type, words in groups
        if entity_type != OUTSIDE
    ]


def _merge_subwords(line: str, tokens: Iterable[LabeledToken]) -> Iterator[LabeledToken]:
    """Yield words without surrounding spaces, each with the label of its first token."""
    word = None
    for token in tokens:
        text = line[token.start : token.end]
        if not text.strip():
            continue
        start = token.end - len(text.lstrip())
        # Byte-level tokens of one character have the same offsets.
        if word and (
            start < word.end or (start == word.end and _WORD_INTERIOR.match(line, start - 1))
        ):
            word = word._replace(end=token.end)
        else:
            if word:
                yield word
            word = token._replace(start=start)
    if word:
        yield word
