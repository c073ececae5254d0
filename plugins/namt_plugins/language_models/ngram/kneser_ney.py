"""Interpolated modified Kneser-Ney (Chen and Goodman 1998), with the conventions of lmplz."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import kernel
from namt_core.progress import log
from namt_core.ragged import Ragged
from namt_core.vocabulary import END, FIRST_WORD, START, Vocabulary
from namt_plugins.language_models.ngram.counting import Counts, count_ngrams
from namt_toolkit.lm.levels import Level

FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)


class KneserNey:
    """An estimator of the given `order`. `prune` is as in `NgramSettings`."""

    def __init__(self, order: int, prune: Sequence[int] = (0,)) -> None:
        self.order = order
        self.thresholds = [*prune, *[prune[-1]] * (order - len(prune))]
        self._has_logged_fallback = False

    def estimate_levels(self, sentences: Ragged, vocabulary: Vocabulary) -> Iterator[Level]:
        """Yield the levels of the model, lowest order first.

        The model sums to 1 over all of `vocabulary`: a word that does not occur in `sentences` is
        omitted and has the probability of the unknown word. This makes models of different texts
        comparable.
        """
        counted = count_ngrams(sentences, self.order)

        def pop_order() -> tuple[Counts, NDArray]:
            # Remove it from the list, so that its memory is freed after use.
            ngrams = counted.pop(0)
            suffixes = counted[0].suffixes if counted else ngrams.suffixes[:0]
            return ngrams, compute_adjusted_counts(ngrams.counts, suffixes)

        ngrams, counts = pop_order()
        lower, keep_mask = self.estimate_unigrams(
            ngrams.words, ngrams.counts, counts, len(vocabulary)
        )
        shorter = ngrams, keep_mask, np.ones(1, bool)
        for order, threshold in enumerate(self.thresholds[1:], 2):
            ngrams, counts = pop_order()
            keep_mask = ngrams.counts > threshold
            discounts = self.compute_discounts(compute_counts_of_counts(counts), order)
            probabilities, backoffs = interpolate_probabilities(
                ngrams.prefixes, len(lower), ngrams.suffixes, counts, keep_mask, discounts, lower
            )
            yield _build_level(*shorter, lower, backoffs)
            shorter, lower = (ngrams, keep_mask, shorter[1]), probabilities
        yield _build_level(*shorter, lower, np.ones_like(lower))

    def estimate_unigrams(
        self, words: NDArray, raw_counts: NDArray, counts: NDArray, vocabulary_size: int
    ) -> tuple[NDArray, NDArray]:
        """Return the float32 probabilities and the keep mask of `words`. `counts` are adjusted."""
        keep_mask = raw_counts > self.thresholds[0]
        keep_mask[: END + 1], counts[START] = True, 0
        unseen = vocabulary_size - FIRST_WORD - np.count_nonzero(words >= FIRST_WORD)
        uniform = np.array([1 / (np.count_nonzero(keep_mask) - 1 + unseen)], np.float32)
        empty, discounts = (
            np.zeros_like(words),
            self.compute_discounts(compute_counts_of_counts(counts), 1),
        )
        probabilities, _ = interpolate_probabilities(
            empty, 1, empty, counts, keep_mask, discounts, uniform
        )
        probabilities[START] = 1
        return probabilities, keep_mask

    def compute_discounts(self, n: NDArray, order: int) -> NDArray:
        """Return the discounts for counts 0, 1, 2 and 3+, from the counts of counts `n`."""
        if all(n[1:4]):
            y = n[1] / (n[1] + 2 * n[2])
            discounts = [count - (count + 1) * y * n[count + 1] / n[count] for count in (1, 2, 3)]
            if min(discounts) > 0:
                return np.array([0.0, *discounts])
        if not self._has_logged_fallback:
            self._has_logged_fallback = True
            log.info(
                "A text is too small or too regular to estimate Kneser-Ney discounts for %d-grams. "
                "All such orders use the fallback discounts 0.5, 1 and 1.5.",
                order,
            )
        return np.array(FALLBACK_DISCOUNTS)


def compute_counts_of_counts(counts: NDArray) -> NDArray:
    """Return int64[5]: the number of n-grams with each count from 0 to 4."""
    return np.array([np.count_nonzero(counts == count) for count in range(5)])


def compute_adjusted_counts(counts: NDArray, longer_suffixes: NDArray) -> NDArray:
    """Return each n-gram's number of distinct left extensions, or its count if it has none."""
    preceding = np.zeros_like(counts)
    np.add.at(preceding, longer_suffixes, np.int32(1))
    np.copyto(preceding, counts, where=preceding == 0)
    return preceding


@kernel
def interpolate_probabilities(
    prefixes: NDArray,
    context_count: int,
    suffixes: NDArray,
    counts: NDArray,
    keep_mask: NDArray,
    discounts: NDArray,
    lower: NDArray,
) -> tuple[NDArray, NDArray]:
    """Interpolate one order with the next lower order.

    Args:
        prefixes: int32[n], each n-gram's context index, below `context_count`.
        suffixes: int32[n], each n-gram's index into `lower`.
        counts: int32[n], adjusted counts.
        keep_mask: bool[n], false for pruned n-grams, whose whole count goes to the backoff.
        discounts: float64[4], from `KneserNey.compute_discounts`.
        lower: float32 probabilities of the lower order.

    Returns:
        float32[n] probabilities and float32[context_count] backoff weights, not logarithms.
    """
    totals = np.zeros(context_count, np.int32)
    discounted_mass = np.zeros(context_count)
    for index, context in enumerate(prefixes):
        totals[context] += counts[index]
        discounted_mass[context] += (
            discounts[min(counts[index], 3)] if keep_mask[index] else counts[index]
        )
    backoffs = np.empty(context_count, np.float32)
    for context in range(context_count):
        backoffs[context] = discounted_mass[context] / totals[context] if totals[context] else 1.0
    probabilities = np.empty(len(counts), np.float32)
    for index, context in enumerate(prefixes):
        discounted_probability = (counts[index] - discounts[min(counts[index], 3)]) / totals[
            context
        ]
        probabilities[index] = discounted_probability + backoffs[context] * lower[suffixes[index]]
    return probabilities, backoffs


def _build_level(
    ngrams: Counts,
    keep_mask: NDArray,
    shorter_keep_mask: NDArray,
    probabilities: NDArray,
    backoffs: NDArray,
) -> Level:
    """Return the unpruned n-grams as a `Level`. Takes both logarithms in place."""
    logarithms = [np.log(values, out=values) for values in (probabilities, backoffs)]
    level = Level(ngrams.words, ngrams.prefixes, ngrams.suffixes, *logarithms)
    if not keep_mask.all():
        level = Level(*(column[keep_mask] for column in level))
    if not shorter_keep_mask.all():
        new_index = np.cumsum(shorter_keep_mask, dtype=np.int32) - 1
        prefixes, suffixes = new_index[level.prefixes], new_index[level.suffixes]
        level = level._replace(prefixes=prefixes, suffixes=suffixes)
    return level
