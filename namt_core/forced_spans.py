"""Spans whose translation is fixed before search, by markup, a glossary or copying."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple, TypeVar

from namt_core.glossary import ForcedTranslation
from namt_core.text import Name, Token, TokenKind, Word
from namt_core.verbatim import count_unnumbered_placeholders, format_verbatim
from namt_core.vocabulary import TYPE_WORDS

Span = TypeVar("Span", Name, Token, ForcedTranslation)

GLOSSARY, MARKUP, COPY = "glossary", "markup", "copy"
"""Values of `ForcedSpan.origin`."""

MAX_NAME_TOKENS = 32
"""A longer span is a tagging error, and would be costly for name translators."""

# Wide forms, and control characters other than the tab.
_NEEDS_NORMALIZATION = re.compile(
    "[\0-\x08\n-\x1f\x7f-\x9f\u2028\u2029\u3000-\u303f\ud800-\udfff\ufeff-\uffef]"
)


class ForcedSpan(NamedTuple):
    """The characters [start, end), which become one token with the translation `words`."""

    start: int
    end: int
    words: tuple[Word, ...]
    origin: str
    name: Name | None = None
    is_barrier: bool = False
    """Whether no word may move across it."""


def collect_forced_spans(
    markup_spans: Sequence[ForcedTranslation],
    glossary_spans: Sequence[ForcedTranslation],
    names: Sequence[Name],
    use_type_symbols: bool,
) -> list[ForcedSpan]:
    """Merge markup and glossary spans into one sorted list. Markup wins where they overlap.

    A span without a type takes that of the entry of `names` with the same offsets. If
    `use_type_symbols` is true, language models score a typed span as its type symbol.
    """
    types = {(name.start, name.end): name.type for name in names}
    forced_spans = []
    glossary_spans = exclude_overlapping(glossary_spans, markup_spans)
    for origin, spans in ((MARKUP, markup_spans), (GLOSSARY, glossary_spans)):
        for start, end, target, explicit_type in spans:
            name_type = explicit_type or types.get((start, end))
            lm_word = TYPE_WORDS[name_type] if name_type and use_type_symbols else None
            name = Name(start, end, name_type) if name_type else None
            word = Word(target, TokenKind.VERBATIM, lm_word)
            forced_spans.append(ForcedSpan(start, end, (word,), origin, name))
    return sorted(forced_spans)


def exclude_overlapping(
    spans: Sequence[Span], occupied: Sequence[ForcedTranslation | ForcedSpan | Token]
) -> list[Span]:
    """Return the `spans` that overlap none of `occupied`, which must be sorted and disjoint."""
    ends = [span.end for span in occupied]
    return [
        span
        for span in spans
        if (index := bisect_right(ends, span.start)) == len(occupied)
        or occupied[index].start >= span.end
    ]


def filter_names(names: list[Name], tokens: list[Token]) -> list[Name]:
    """Drop names that are too long, split verbatim text, contain a tag or URL, or lack a word."""
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]
    valid_names = []
    for name in names:
        covered = tokens[bisect_right(ends, name.start) : bisect_left(starts, name.end)]
        copied = [token for token in covered if token.kind != TokenKind.WORD]
        has_words = any(t.kind == TokenKind.WORD and not t.word.isdigit() for t in covered)
        if (
            has_words
            and len(covered) <= MAX_NAME_TOKENS
            and all(
                name.start <= t.start and t.end <= name.end and t.word.isalnum() for t in copied
            )
        ):
            start, end = max(name.start, covered[0].start), min(name.end, covered[-1].end)
            valid_names.append(name._replace(start=start, end=end))
    return valid_names


def is_untranslatable(line: str, tokens: list[Token]) -> bool:
    """Return whether `line` has only verbatim text, digits and symbols of standard width."""
    has_words = any(t.kind == TokenKind.WORD and any(map(str.isalpha, t.word)) for t in tokens)
    return bool(tokens) and not has_words and not _NEEDS_NORMALIZATION.search(line)


def iter_copied_spans(line: str, tokens: list[Token], cuts: set[int]) -> Iterator[ForcedSpan]:
    """Yield a span for each tag, and one for each run of verbatim tokens, to preserve its order.

    A run ends at each character offset in `cuts`. Unnumbered placeholders after the first are
    barriers, so that a format string still receives its arguments in order.
    """
    boundaries, placeholder_count = sorted(cuts), 0
    for (kind, _), group in groupby(tokens, lambda t: (t.kind, bisect_right(boundaries, t.start))):
        run = list(group)
        if kind == TokenKind.TAG:
            for tag in run:
                word = Word(format_verbatim(line[tag.start : tag.end]), kind, tag.word)
                yield ForcedSpan(tag.start, tag.end, (word,), COPY, is_barrier=True)
        elif kind == TokenKind.VERBATIM:
            text = format_verbatim(line[run[0].start : run[0].end])
            for previous, token in pairwise(run):
                text += " " * any(map(str.isspace, line[previous.end : token.start]))
                text += format_verbatim(line[token.start : token.end])
            words = tuple(Word(part, kind) for part in re.split(r"(?<=\S) (?=\S)", text))
            is_barrier = placeholder_count > 0 < count_unnumbered_placeholders(text)
            placeholder_count += count_unnumbered_placeholders(text)
            yield ForcedSpan(run[0].start, run[-1].end, words, COPY, is_barrier=is_barrier)
