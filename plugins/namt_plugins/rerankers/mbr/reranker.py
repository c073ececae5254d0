"""BLEU against the expected n-gram matches of a list, in linear time (DeNero et al. 2009)."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from namt_core.hypotheses import Hypotheses
from namt_core.metrics import divide_or_zero
from namt_core.ragged import Ragged, compute_offsets
from namt_core.text import Document
from namt_plugins.rerankers.mbr import MbrSettings

ORDER = 4


class MbrReranker:
    """A `ListReranker` whose feature is the expected BLEU, from 0 to 1, times the expected length.

    The length factor makes the feature grow with the sentence, as the search score does.
    """

    weights: ClassVar = {"mbr": 3.0}
    compares_hypotheses = True

    def __init__(self, settings: MbrSettings) -> None:
        self._scale = settings.scale

    def score(self, document: Document, candidates: Sequence[Hypotheses]) -> list[NDArray]:
        """Return float64[hypothesis_count, 1] for each list."""
        return [self._score_list(hypotheses)[:, None] for hypotheses in candidates]

    def _score_list(self, hypotheses: Hypotheses) -> NDArray:
        posteriors = np.exp(self._scale * (hypotheses.scores - hypotheses.scores.max()))
        posteriors /= posteriors.sum()
        tokens = _split_words(hypotheses)
        lengths, expected_length = tokens.lengths, posteriors @ tokens.lengths
        counts = np.maximum(lengths[:, None] - np.arange(ORDER), 0)
        smoothing = np.arange(ORDER) > 0
        matches = compute_expected_matches(tokens, posteriors)
        precision = divide_or_zero(matches + smoothing, counts + smoothing).prod(axis=1)
        brevity_penalty = np.exp(np.minimum(1 - divide_or_zero(expected_length, lengths), 0))
        return precision ** (1 / ORDER) * brevity_penalty * expected_length


def compute_expected_matches(tokens: Ragged, posteriors: NDArray) -> NDArray:
    """Return float64[row, ORDER]: the clipped n-gram matches with a row drawn from `posteriors`."""
    rows, token_count = tokens.row_of_value, len(tokens.values)
    positions, ngrams = np.arange(token_count), np.zeros(token_count, np.int64)
    matches = np.zeros((tokens.size, ORDER))
    for order in range(ORDER):
        is_complete = positions + order < tokens.offsets[rows + 1]
        positions, rows = positions[is_complete], rows[is_complete]
        ngrams = _assign_ids(ngrams[is_complete], tokens.values[positions + order])
        # The k-th occurrence of an n-gram matches exactly the rows that have a k-th occurrence.
        pairs = _assign_ids(rows, ngrams)
        occurrences = np.empty_like(pairs)
        sorted_indices = np.argsort(pairs, kind="stable")
        first_indices = compute_offsets(np.bincount(pairs))[pairs[sorted_indices]]
        occurrences[sorted_indices] = np.arange(len(pairs)) - first_indices
        events = _assign_ids(ngrams, occurrences)
        probabilities = np.bincount(events, posteriors[rows])
        matches[:, order] = np.bincount(rows, probabilities[events], tokens.size)
    return matches


def _assign_ids(first: NDArray, second: NDArray) -> NDArray:
    """Return a dense id for each pair of values below 2**31."""
    return np.unique(first.astype(np.int64) << 32 | second, return_inverse=True)[1]


def _split_words(hypotheses: Hypotheses) -> Ragged:
    """Return lowercase token ids, so that a name as one word equals the same name from rules."""
    ids: dict[str, int] = {}
    tokens_by_word = Ragged.from_rows(
        [
            [ids.setdefault(token, len(ids)) for token in word.text.lower().split()]
            for word in hypotheses.word_list
        ]
    )
    tokens = tokens_by_word.take(hypotheses.word_ids.values)
    return Ragged(tokens.values, tokens.offsets[hypotheses.word_ids.offsets])
