"""Word classes by the predictive exchange algorithm (Uszkoreit and Brants 2008).

The objective is applied in both directions: a word predicts the classes of both its neighbors.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from namt_core.jit import kernel
from namt_core.ragged import Ragged, count_ids

_MAX_CLUSTERED_WORDS = 12_000
_MAX_SAMPLE_WORDS = 8_000_000
_ITERATIONS = 5


def cluster_words(sentences: Ragged, vocabulary_size: int, class_count: int) -> tuple[NDArray, int]:
    """Return int[vocabulary_size] classes, and the one class that all rare words share."""
    step = 1 + len(sentences.values) // _MAX_SAMPLE_WORDS
    words = sentences.take(np.arange(0, sentences.size, step)).values
    counts = count_ids(words, vocabulary_size)
    frequent_count = min(_MAX_CLUSTERED_WORDS, int(np.count_nonzero(counts > 1)))
    ranks = np.empty(vocabulary_size, np.int32)
    ranks[np.argsort(-counts, kind="stable")] = np.arange(vocabulary_size).clip(max=frequent_count)
    words, size = ranks[words], frequent_count + 1
    ones = np.ones_like(words[1:])
    bigrams = sparse.csr_array((ones, (words[1:], words[:-1])), shape=(size, size))
    neighbors = sparse.hstack([bigrams, bigrams.T], "csr")
    values = np.arange(np.bincount(words, minlength=1).max() + 1.0)
    classes = _exchange_words(
        neighbors.indptr,
        neighbors.indices,
        neighbors.data,
        values * np.log(values.clip(1)),
        class_count,
    )
    return classes[ranks], int(classes[frequent_count])


@kernel
def _exchange_words(
    offsets: NDArray, contexts: NDArray, counts: NDArray, x_log_x: NDArray, class_count: int
) -> NDArray:
    """Move each word in turn to the class that maximizes the likelihood. Return the classes.

    Args:
        offsets: With `contexts` and `counts`, a CSR matrix of shape [word_count, 2 * word_count].
        x_log_x: float64, x * log(x) for each integer up to the count of the most frequent word.
    """
    classes = np.empty(len(offsets) - 1, np.int64)
    joint_counts = np.zeros((2 * len(classes), class_count), np.int32)
    totals, gains = np.zeros(class_count), np.zeros(class_count)
    for word in range(len(classes)):
        classes[word] = word % class_count
        for index in range(offsets[word], offsets[word + 1]):
            joint_counts[contexts[index], classes[word]] += counts[index]
            totals[classes[word]] += counts[index]
    for step in range(_ITERATIONS * len(classes)):
        word, word_total, best = step % len(classes), 0, 0
        gains[:] = 0
        for index in range(offsets[word], offsets[word + 1]):
            row, count = joint_counts[contexts[index]], counts[index]
            row[classes[word]] -= count
            word_total += count
            for candidate in range(class_count):
                gains[candidate] += x_log_x[row[candidate] + count] - x_log_x[row[candidate]]
        totals[classes[word]] -= word_total
        for candidate in range(class_count):
            before, after = totals[candidate], totals[candidate] + word_total
            gains[candidate] -= after * np.log(max(after, 1)) - before * np.log(max(before, 1))
            best = candidate if gains[candidate] > gains[best] else best
        classes[word] = best
        totals[best] += word_total
        for index in range(offsets[word], offsets[word + 1]):
            joint_counts[contexts[index], best] += counts[index]
    return classes
