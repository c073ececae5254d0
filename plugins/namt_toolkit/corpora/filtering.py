"""Tokenization and filtering of one shard of training text."""

import gc
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Text
from namt_toolkit.corpora.files import Row
from namt_toolkit.corpora.texts import select_lines
from namt_toolkit.corpora.tokenization import BulkTokenizer


class FilterSide(NamedTuple):
    """The tokenizer and held-out sentences of one language."""

    tokenizer: BulkTokenizer
    held_out: frozenset[str]
    """The `compute_sentence_keys` of the tune and test sentences in this language."""


class FilteredShard(NamedTuple):
    """The result of filtering one shard."""

    texts: list[Text]
    """The retained rows, as one `Text` per side."""
    keep_mask: list[bool]
    """Whether each input row was retained."""
    drop_counts: Counter[str]
    """Number of dropped rows per reason."""


@contextmanager
def _disable_gc() -> Iterator[None]:
    """Suspend garbage collection: tokens have no cycles, and scanning them takes a third of the
    time.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@dataclass(frozen=True)
class CorpusFilter:
    """Tokenizes rows and drops those that are empty, held out, too long or unbalanced in length."""

    sides: Sequence[FilterSide]
    max_tokens: float = float("inf")
    max_ratio: float = float("inf")

    @_disable_gc()
    def __call__(self, rows: Sequence[Row]) -> FilteredShard:
        is_complete = np.array([len(row) == len(self.sides) for row in rows], bool)
        complete_rows = list(compress(rows, is_complete))
        texts = [
            side.tokenizer.tokenize_lines([row[index] for row in complete_rows])
            for index, side in enumerate(self.sides)
        ]
        drop_counts = Counter({"not two columns": sum(map(bool, rows)) - len(complete_rows)})
        is_kept = np.ones(len(complete_rows), bool)
        for reason, is_dropped in self._find_dropped_rows(texts).items():
            drop_counts[reason] = int((is_kept & is_dropped).sum())
            is_kept &= ~is_dropped
        keep_mask = is_complete.copy()
        keep_mask[is_complete] = is_kept
        texts = [select_lines(text, np.flatnonzero(is_kept)) for text in texts]
        return FilteredShard(texts, keep_mask.tolist(), +drop_counts)

    def _find_dropped_rows(self, texts: Sequence[Text]) -> dict[str, NDArray]:
        """Return a row mask for each reason. A row is reported under its first reason."""
        lengths = np.array([text.words.lengths for text in texts])
        shortest, longest = lengths.min(axis=0), lengths.max(axis=0)
        is_held_out = [
            _find_held_out_lines(text, side.held_out)
            for side, text in zip(self.sides, texts, strict=True)
        ]
        return {
            "empty": shortest == 0,
            "in a tune or test set": np.any(is_held_out, axis=0),
            "too long": longest > self.max_tokens,
            "length ratio": longest > self.max_ratio * np.maximum(shortest, 1),
        }


def compute_sentence_keys(text: Text) -> list[str]:
    """Return a key for each line that is invariant to case, spacing and character variants."""
    words = np.array(text.vocabulary.words, object)[text.words.values].tolist()
    return ["".join(words[start:end]) for start, end in pairwise(text.words.offsets.tolist())]


def _find_held_out_lines(text: Text, held_out: frozenset[str]) -> NDArray:
    return np.array([key in held_out for key in compute_sentence_keys(text)], bool)
