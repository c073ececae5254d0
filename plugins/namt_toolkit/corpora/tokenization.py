"""Tokenization of many lines, which tokenizes each distinct chunk of text only once."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, count
from typing import Any, Protocol, runtime_checkable

import numpy as np

from namt_core.contracts import Tokenizer
from namt_core.corpus import Text
from namt_core.ragged import Ragged, compute_offsets
from namt_core.text import Token
from namt_toolkit.corpora.text_building import build_text_from_tokens

_CACHED_CHUNK_COUNT = 1 << 17
_MAX_CACHED_CHUNK_LENGTH = 40


@runtime_checkable
class ChunkSplitter(Protocol):
    """A tokenizer that knows at which spaces the tokens of the two sides are independent."""

    def split_chunks(self, line: str) -> list[str]:
        """Split `line` at some spaces, so that tokenizing the chunks gives the tokens of `line`.

        `" ".join` of the result must equal `line`. `[line]` is always valid.
        """


class BulkTokenizer:
    """Builds a `Text` from raw lines."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._tokenize_cached = lru_cache(_CACHED_CHUNK_COUNT)(tokenizer.tokenize)

    def __reduce__(self) -> tuple[Any, ...]:
        # The cache is not pickled: each worker process fills its own.
        return BulkTokenizer, (self._tokenizer,)

    def tokenize_lines(self, lines: Sequence[str]) -> Text:
        """Return the same text as `build_text_from_tokens` with the tokens of each line."""
        tokenizer = self._tokenizer
        if not isinstance(tokenizer, ChunkSplitter):
            return build_text_from_tokens(lines, list(map(tokenizer.tokenize, lines)))
        rows = list(map(tokenizer.split_chunks, lines))
        chunks = list(chain.from_iterable(rows))
        ids: defaultdict[str, int] = defaultdict(count().__next__)
        chunk_ids = np.fromiter(map(ids.__getitem__, chunks), np.int64, len(chunks))
        tokens = [
            self._tokenize_cached(c)
            if len(c) <= _MAX_CACHED_CHUNK_LENGTH
            else tokenizer.tokenize(c)
            for c in ids
        ]
        line_chunks = Ragged(chunk_ids, compute_offsets(list(map(len, rows))))
        return _join_chunks(lines, line_chunks, list(ids), tokens)


def _join_chunks(
    lines: Sequence[str], line_chunks: Ragged, chunks: list[str], tokens: list[list[Token]]
) -> Text:
    """Return the text of `lines`, whose rows in `line_chunks` index `chunks` and `tokens`."""
    chunk_ids, offsets = line_chunks
    distinct = build_text_from_tokens([], tokens)
    words = distinct.words.take(chunk_ids)
    spans = Ragged(distinct.spans, distinct.words.offsets).take(chunk_ids).values
    starts = compute_offsets(np.array(list(map(len, chunks)), np.int64)[chunk_ids] + 1)
    starts_in_line = starts[:-1] - np.repeat(starts[offsets[:-1]], line_chunks.lengths)
    spans += np.repeat(starts_in_line, words.lengths)[:, None]
    raw = build_text_from_tokens(lines, []).raw
    return Text(distinct.vocabulary, Ragged(words.values, words.offsets[offsets]), spans, raw)
