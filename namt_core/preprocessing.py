"""Converts raw lines to sentences that are ready for search."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from namt_core.characters import find_visible_offsets, fold_case, strip_invisible
from namt_core.contracts import Segmenter, Tagger, Tokenizer
from namt_core.forced_spans import (
    COPY,
    ForcedSpan,
    collect_forced_spans,
    exclude_overlapping,
    filter_names,
    is_untranslatable,
    iter_copied_spans,
)
from namt_core.glossary import ForcedTranslation, Glossary
from namt_core.model import Model
from namt_core.text import Document, Name, Proposal, Sentence, Token, TokenKind, Word
from namt_core.weights import UNKNOWN_FEATURE

UNKNOWN = "unknown"
"""The `Proposal.origin` of the fallback translation of an out-of-vocabulary word."""

MAX_SENTENCE_TOKENS = 200
"""Longer sentences are split, at punctuation if possible."""

_COPIED_SYMBOLS = frozenset("<>=+*\\^_|~#@&/{}`")


def prepare_document(
    model: Model,
    lines: Sequence[str],
    *,
    split: bool = True,
    pretokenized: bool = False,
    glossary: Glossary | None = None,
    markup_spans: Sequence[Sequence[ForcedTranslation]] | None = None,
) -> Document:
    """Tag names, tokenize, split sentences, infer topics and run the proposers.

    Args:
        model: Supplies the components.
        lines: The raw lines of one document.
        split: If false, each non-blank line is exactly one sentence.
        pretokenized: Whether whitespace already delimits the tokens.
        glossary: Translations to force wherever they match.
        markup_spans: For each line, the forced translations from `parse_markup`.
    """
    segmenters = [proposer for proposer in model.proposers if isinstance(proposer, Segmenter)]
    preprocessor = _LinePreprocessor(model, split, pretokenized, glossary, segmenters)
    names_by_line = _tag_visible_text(model.tagger, lines) if model.tagger else [[] for _ in lines]
    sentences = [
        sentence
        for index, line in enumerate(lines)
        for sentence in preprocessor.iter_sentences(
            line, index, names_by_line[index], markup_spans[index] if markup_spans else ()
        )
    ]
    document = Document(list(lines), sentences)
    if model.topics:
        document.topics = model.topics.analyze(document)
    for proposer in model.proposers:
        proposer.propose(document)
    return document


def _tag_visible_text(tagger: Tagger, lines: Sequence[str]) -> list[list[Name]]:
    """Tag `lines` without their invisible characters, and return offsets into the raw lines."""
    visible_lines = list(map(strip_invisible, lines))
    tagged = tagger.tag(visible_lines, "source")
    for line, visible_line, names in zip(lines, visible_lines, tagged, strict=True):
        if len(line) != len(visible_line):
            offsets = find_visible_offsets(line)
            names[:] = [
                Name(offsets[n.start], offsets[n.end - 1] + 1, n.type, n.confidence) for n in names
            ]
    return tagged


def tokenize_plain(line: str, tokenizer: Tokenizer, pretokenized: bool) -> list[Token]:
    """Return the tokens of `line` before names, glossaries and unknown words change them."""
    if not pretokenized:
        return tokenizer.tokenize(line)
    tokens = []
    for chunk in re.finditer(r"\S+", line):
        if parts := tokenizer.tokenize(chunk[0]):
            word = (
                parts[0].word
                if len(parts) == 1
                else fold_case(tokenizer.normalize(strip_invisible(chunk[0])))
            )
            tokens.append(Token(word, *chunk.span(), min(part.kind for part in parts)))
    return tokens


@dataclass(frozen=True)
class _LinePreprocessor:
    model: Model
    split: bool
    pretokenized: bool
    glossary: Glossary | None
    segmenters: Sequence[Segmenter]

    def iter_sentences(
        self, line: str, index: int, names: list[Name], markup_spans: Sequence[ForcedTranslation]
    ) -> Iterator[Sentence]:
        tokenizer = self.model.source_tokenizer
        tokens = tokenize_plain(line, tokenizer, self.pretokenized)
        names = filter_names(names, tokens)
        glossary_spans = (
            self.glossary.find(line, tokenizer, names, self.model.name_proposer)
            if self.glossary
            else []
        )
        use_type_symbols = self.model.config.names is not None
        forced_spans = collect_forced_spans(markup_spans, glossary_spans, names, use_type_symbols)
        if not forced_spans and is_untranslatable(line, tokens):
            forced_spans = [ForcedSpan(0, len(line), (Word(line, TokenKind.VERBATIM),), COPY)]
        forced_names = [span.name for span in forced_spans if span.name]
        names = sorted([*exclude_overlapping(names, forced_spans), *forced_names])
        cuts = {offset for spans in (names, forced_spans) for span in spans for offset in span[:2]}
        for segmenter in self.segmenters:
            cuts.update(segmenter.find_cuts(line, tokens, names))
        tokens = self._split_at_offsets(line, tokens, cuts)
        copied_spans = iter_copied_spans(line, exclude_overlapping(tokens, forced_spans), cuts)
        forced_spans = sorted([*forced_spans, *copied_spans])
        forced_by_start = {span.start: span for span in forced_spans}
        tokens = list(self._finalize_tokens(line, tokens, forced_spans))
        name_starts = [name.start for name in names]
        for first, end in pairwise(self._find_sentence_boundaries(line, tokens, names)):
            sentence_tokens = tokens[first:end]
            name_start = bisect_left(name_starts, sentence_tokens[0].start)
            name_end = bisect_left(name_starts, sentence_tokens[-1].end)
            proposals = list(self._iter_proposals(line, sentence_tokens, forced_by_start))
            yield Sentence(line, index, sentence_tokens, names[name_start:name_end], proposals)

    def _split_at_offsets(self, line: str, tokens: list[Token], cuts: set[int]) -> list[Token]:
        """Split tokens at `cuts`: names and forced spans override segmentation."""
        tokenizer = self.model.source_tokenizer
        if cuts <= {boundary for token in tokens for boundary in (token.start, token.end)}:
            return tokens
        if not self.pretokenized:
            return tokenizer.tokenize(line, sorted(cuts))
        split_tokens = []
        for token in tokens:
            inner_cuts = [i - token.start for i in range(token.start + 1, token.end) if i in cuts]
            subtokens = (
                tokenizer.tokenize(line[token.start : token.end], inner_cuts) if inner_cuts else []
            )
            shifted = [
                t._replace(start=t.start + token.start, end=t.end + token.start) for t in subtokens
            ]
            split_tokens += shifted or [token]
        return split_tokens

    def _finalize_tokens(
        self, line: str, tokens: list[Token], forced_spans: list[ForcedSpan]
    ) -> Iterator[Token]:
        """Merge each forced span into one token, and split unknown words."""
        tokenizer, is_known = self.model.source_tokenizer, self.model.engine.has_word
        merged_tokens = exclude_overlapping(tokens, forced_spans)
        for span in forced_spans:
            first, word = span.words[0], self._normalize_span(line[span.start : span.end])
            word = first.lm_token if first.kind == TokenKind.TAG else word
            kind = TokenKind.TAG if span.is_barrier else first.kind
            merged_tokens.append(Token(word, span.start, span.end, kind))
        for token in sorted(merged_tokens, key=lambda token: token.start):
            if token.kind == TokenKind.WORD and not is_known(token.word):
                yield from tokenizer.split_unknown(token, is_known)
            else:
                yield token

    def _normalize_span(self, surface_text: str) -> str:
        normalized = self.model.source_tokenizer.normalize(strip_invisible(surface_text))
        return "_".join(fold_case(normalized).split()) or "_"

    def _find_sentence_boundaries(
        self, line: str, tokens: list[Token], names: list[Name]
    ) -> list[int]:
        if not tokens or not self.split:
            return [0, len(tokens)] if tokens else []
        name_offsets = {offset for name in names for offset in range(name.start + 1, name.end)}
        starts = (
            [] if self.pretokenized else self.model.source_tokenizer.sentence_ends(line, tokens)
        )
        boundaries = [0]
        for end in [*(s for s in starts if tokens[s].start not in name_offsets), len(tokens)]:
            while end - boundaries[-1] > MAX_SENTENCE_TOKENS:
                last = boundaries[-1] + MAX_SENTENCE_TOKENS
                boundaries.append(
                    max(
                        range(last - MAX_SENTENCE_TOKENS // 2, last + 1),
                        key=lambda index: (
                            tokens[index].start not in name_offsets,
                            tokens[index - 1].word in ",;:",
                            index,
                        ),
                    )
                )
            boundaries.append(end)
        return boundaries

    def _iter_proposals(
        self, line: str, tokens: list[Token], forced_by_start: dict[int, ForcedSpan]
    ) -> Iterator[Proposal]:
        for index, token in enumerate(tokens):
            if span := forced_by_start.get(token.start):
                yield Proposal(index, index + 1, span.words, {}, True, span.name, span.origin)
            elif token.word in _COPIED_SYMBOLS:
                yield Proposal(index, index + 1, (Word(token.word),), {}, True, origin=COPY)
            elif not self.model.engine.has_word(token.word):
                text = self.model.source_tokenizer.romanize(line[token.start : token.end])
                kind = TokenKind.WORD if text == text.lower() else TokenKind.VERBATIM
                word = Word(text, kind, token.word)
                yield Proposal(index, index + 1, (word,), {UNKNOWN_FEATURE: 1.0}, origin=UNKNOWN)
