"""The `chinese_numbers` proposer."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from namt_core.forced_spans import COPY
from namt_core.plugin import Settings
from namt_core.text import Document, Name, Proposal, Sentence, Token, TokenKind, Word
from namt_plugins.languages.chinese.changes import add_preposition
from namt_plugins.languages.chinese.english_numbers import get_lm_substitute
from namt_plugins.languages.chinese.number_rules import MASK, NumberTranslation
from namt_plugins.languages.chinese.numerals import POWERS
from namt_plugins.languages.chinese.parser import Expression, find_expressions
from namt_plugins.languages.chinese.script import normalize
from namt_plugins.languages.chinese.tagged_numbers import (
    find_inner_tag_offsets,
    insert_tags,
    is_placeholder,
    mask_inline_tags,
)
from namt_plugins.languages.chinese.word_boundaries import is_counted_noun

_MIN_NAME_CONFIDENCE = 0.9
"""A name with a lower confidence is ignored if it reads as a count and a noun."""
_DIGIT = re.compile(r"\d")
_ABBREVIATION_WITH_AMOUNT = re.compile(r"[A-Z]{2,9}(?=\d[\d.]*[万亿])")
_NUMERIC_LETTERS = re.compile("(?<=[一二九])[Oo]{1,3}(?=.{0,2}年)|(?<=°)[CF](?![A-Za-z])")


class NumberProposer:
    """Proposes English translations of numbers, dates, times, measures and money.

    An unambiguous number is forced, because a learned rule may contain a different number or none.
    """

    def __init__(self, settings: Settings) -> None:
        self.weights: Mapping[str, float] = {
            "number_optional": -0.5,
            "number_variant": -0.1,
            "number_preposition": 0.0,
        }

    def find_cuts(self, line: str, tokens: Sequence[Token], names: Sequence[Name]) -> list[int]:
        masked_spans = list(_iter_copied_spans(line, tokens))
        masked_text = mask_inline_tags(line, tokens)
        expressions = _iter_expressions(
            line, masked_text, masked_spans, _build_name_filter(line, names)
        )
        return [offset for e in expressions if e.translation.is_certain for offset in e[:2]]

    def propose(self, document: Document) -> None:
        for sentence in document.sentences:
            _propose_numbers(sentence)


def _iter_expressions(
    text: str,
    masked_text: str,
    masked_spans: Sequence[tuple[int, int]],
    is_allowed: Callable[[int, int], bool],
) -> Iterator[Expression]:
    """Yield the expressions of `text`, each with the tags inside it and its preposition.

    `masked_text` is the result of `mask_inline_tags`. See `find_expressions` for the others.
    """
    tag_offsets = find_inner_tag_offsets(masked_text)
    copied_offsets = {i for span in masked_spans for i in range(*span) if masked_text[i] != MASK}
    for expression in find_expressions(text, masked_spans, is_allowed, tag_offsets):
        start, translation = add_preposition(masked_text, *expression)
        is_free = copied_offsets.isdisjoint(range(start, expression.start))
        if is_free and is_allowed(start, expression.end):
            yield Expression(start, expression.end, translation)
        else:
            yield expression


def _iter_copied_spans(line: str, tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """Yield the character spans of the copied `tokens`, except parts that belong to a number."""
    for _, start, end, kind in tokens:
        if kind == TokenKind.WORD:
            continue
        if (match := _NUMERIC_LETTERS.match(line, start)) and match.end() == end:
            continue
        abbreviation = _ABBREVIATION_WITH_AMOUNT.match(line, start)
        yield start, min(end, abbreviation.end()) if abbreviation else end


def _build_name_filter(line: str, names: Sequence[Name]) -> Callable[[int, int], bool]:
    """Return a predicate that is false for a character span that belongs to one of `names`."""
    names = [
        name
        for name in names
        if name.confidence >= _MIN_NAME_CONFIDENCE
        or not is_counted_noun(normalize(line[name.start : name.end]))
    ]
    ends = [name.end for name in names]

    def is_outside_names(start: int, end: int) -> bool:
        for name in names[bisect_left(ends, start + 1) : bisect_left(ends, end) + 1]:
            is_proper_part = name.start <= start and end <= name.end and name[:2] != (start, end)
            crosses_boundary = name.start < start < name.end or name.start < end < name.end
            if is_proper_part or (crosses_boundary and not _DIGIT.search(line, start, end)):
                return False
            if name[:2] == (start, end) and end - start < 4 and not _DIGIT.search(line, start, end):
                return False
        return True

    return is_outside_names


def _propose_numbers(sentence: Sentence) -> None:
    line, tokens = sentence.line, sentence.tokens
    base = tokens[0].start if tokens else 0
    first_by_offset = {token.start - base: index for index, token in enumerate(tokens)}
    end_by_offset = {token.end - base: index + 1 for index, token in enumerate(tokens)}
    masked_spans = list(_iter_copied_spans(line, tokens))
    masked_spans += [
        (tokens[p.start].start, tokens[p.end - 1].end)
        for p in sentence.proposals
        if p.forced and p.origin != COPY
    ]
    is_outside_names = _build_name_filter(line, sentence.names)

    def is_allowed(start: int, end: int) -> bool:
        is_aligned = start in first_by_offset and end in end_by_offset
        return is_aligned and is_outside_names(base + start, base + end)

    text = line[base : tokens[-1].end] if tokens else ""
    relative_spans = [(start - base, end - base) for start, end in masked_spans]
    proposals: list[Proposal] = []
    masked_text = mask_inline_tags(text, tokens, base)
    for start, end, translation in _iter_expressions(text, masked_text, relative_spans, is_allowed):
        proposals += _build_proposals(
            sentence, first_by_offset[start], end_by_offset[end], translation
        )
        if translation.is_certain:
            sentence.names = [
                name
                for name in sentence.names
                if name.end <= base + start or base + end <= name.start
            ]
    # These precede the forced copies of symbols within a number, such as the tilde of a range.
    sentence.proposals[:0] = [*_iter_placeholder_counts(sentence, proposals), *proposals]


def _iter_placeholder_counts(sentence: Sentence, numbers: list[Proposal]) -> Iterator[Proposal]:
    """Extend the copy of a placeholder over a following magnitude or 个.

    Search could separate the magnitude from it, and rules would translate 个 as "a".
    """
    number_by_start = {number.start: number for number in numbers}
    for copy in sentence.proposals:
        if copy.origin != COPY or not is_placeholder(copy.words[-1].text):
            continue
        following = "".join(token.word for token in sentence.tokens[copy.end : copy.end + 1])
        if following == "个":
            yield replace(copy, end=copy.end + 1, origin="chinese_numbers")
        elif following[:1] in POWERS and (number := number_by_start.get(copy.end)):
            yield replace(number, start=copy.start, words=copy.words + number.words)


def _build_words(text: str) -> Iterator[Word]:
    """Yield the words of `text`. Digits, capitalized words and units must not be recased."""
    follows_digits = False
    for word in text.split():
        has_digits = bool(_DIGIT.search(word))
        is_verbatim = has_digits or word != word.lower() or (follows_digits and word.isalpha())
        yield Word(
            word, TokenKind.VERBATIM if is_verbatim else TokenKind.WORD, get_lm_substitute(word)
        )
        follows_digits = has_digits


def _build_proposals(
    sentence: Sentence, start: int, end: int, translation: NumberTranslation
) -> Iterator[Proposal]:
    tokens = sentence.tokens[start:end]
    has_tags = any(token.kind == TokenKind.TAG for token in tokens)
    is_forced = translation.is_certain or has_tags
    # The first text has the order of the source, so tags enclose the corresponding words.
    for rank, text in enumerate(translation.texts[:1] if has_tags else translation.texts):
        for preposition in ("", *translation.prepositions):
            words = insert_tags(list(_build_words(f"{preposition} {text}")), sentence.line, tokens)
            features = {
                "number_optional": float(not is_forced),
                "number_variant": float(rank > 0),
                "number_preposition": float(bool(preposition)),
            }
            yield Proposal(start, end, words, features, is_forced, origin="chinese_numbers")
