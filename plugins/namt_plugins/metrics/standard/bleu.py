"""BLEU, equal to sacrebleu's, with compiled n-gram matching for scoring tuning n-best lists."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Reference
from namt_core.jit import internal_kernel, kernel
from namt_core.metrics import divide_or_zero
from namt_core.ragged import Ragged, compute_offsets
from namt_core.search.hashing import EMPTY_HASH, extend_hash, hash_to_slot
from namt_core.vocabulary import hash_word
from namt_plugins.metrics.standard import WordSettings
from namt_plugins.metrics.standard.sacrebleu_adapter import WordMetric

ORDER = 4
OUTPUT_LENGTH, REFERENCE_LENGTH, MATCHED, COUNTED, COLUMNS = 0, 1, 2, 2 + ORDER, 2 + 2 * ORDER
"""Column indices of the statistics. `MATCHED` and `COUNTED` each start `ORDER` columns."""

_NGRAM_DTYPE = np.dtype(
    [("key", np.int64), ("max_count", np.int32), ("occurrences", np.int32), ("text_id", np.int64)]
)
"""Hash table entry.

`max_count` is the maximum count in any reference, or 0 in an empty slot. `occurrences` is the count
in the text `text_id`.
"""


class Bleu(WordMetric):
    """Corpus BLEU with sacrebleu's tokenization and exponential smoothing."""

    higher_is_better = True

    def __init__(self, settings: WordSettings) -> None:
        super().__init__(settings)
        self._cached_hash_words = lru_cache(maxsize=1 << 18)(self._hash_words)

    def statistics(self, hypotheses: Sequence[str], reference: Reference) -> NDArray:
        """Return float64 (hypothesis_count, COLUMNS) lengths, clipped matches and n-gram counts."""
        return _count_matches(self._encode_texts(hypotheses), self._encode_texts(reference.texts))

    def score(self, totals: NDArray) -> NDArray:
        matched, counted = totals[..., MATCHED:COUNTED], totals[..., COUNTED:]
        defined = (matched[..., 0] > 0) & (counted[..., -1] > 0)
        if not matched.all():
            # sacrebleu's "exp" smoothing: half a match for the first empty order, then a quarter.
            matched = np.where(matched > 0, matched, 0.5 ** np.cumsum(matched == 0, axis=-1))
        precision = divide_or_zero(matched.prod(axis=-1), counted.prod(axis=-1)) ** (1 / ORDER)
        length_ratio = divide_or_zero(totals[..., REFERENCE_LENGTH], totals[..., OUTPUT_LENGTH])
        return 100 * defined * precision * np.exp(np.minimum(1 - length_ratio, 0))

    def details(self, totals: NDArray) -> dict[str, float]:
        return {
            "length ratio": float(divide_or_zero(totals[OUTPUT_LENGTH], totals[REFERENCE_LENGTH]))
        }

    def signature(self, references: int) -> str:
        self._sacrebleu.num_refs = references
        return str(self._sacrebleu.get_signature())

    def _encode_texts(self, texts: Sequence[str]) -> Ragged:
        if self._tokenization == "13a":
            # 13a is context-free across whitespace, so cache it per whitespace-delimited token.
            rows = [b"".join(map(self._cached_hash_words, text.split())) for text in texts]
        else:
            rows = [self._hash_words(text) for text in texts]
        keys = np.frombuffer(bytearray().join(rows), np.int64)
        return Ragged(keys, compute_offsets([len(row) // keys.itemsize for row in rows]))

    def _hash_words(self, text: str) -> bytes:
        words = self._sacrebleu._preprocess_segment(text).split()
        return np.array([hash_word(word) for word in words], np.int64).tobytes()


@kernel
def _count_matches(hypotheses: Ragged, references: Ragged) -> NDArray:
    ngrams = np.zeros(2 * ORDER * len(references.values) + 1, _NGRAM_DTYPE)
    for text_id in range(len(references.offsets) - 1):
        _add_reference(ngrams, references, text_id)
    statistics = np.zeros((len(hypotheses.offsets) - 1, COLUMNS))
    for text_id in range(len(statistics)):
        length = hypotheses.offsets[text_id + 1] - hypotheses.offsets[text_id]
        statistics[text_id, OUTPUT_LENGTH] = length
        statistics[text_id, REFERENCE_LENGTH] = _find_closest_length(references.offsets, length)
        for order in range(ORDER):
            statistics[text_id, COUNTED + order] = max(length - order, 0)
        _match_hypothesis(ngrams, hypotheses, text_id, statistics)
    return statistics


@internal_kernel
def _add_reference(ngrams: NDArray, references: Ragged, text_id: int) -> None:
    end = references.offsets[text_id + 1]
    for start in range(references.offsets[text_id], end):
        key = EMPTY_HASH
        for position in range(start, min(start + ORDER, end)):
            key = extend_hash(key, references.values[position])
            # References use negative text ids, to distinguish them from hypotheses.
            entry = ngrams[_increment_count(ngrams, key, -1 - text_id)]
            entry.key, entry.max_count = key, max(entry.max_count, entry.occurrences)


@internal_kernel
def _match_hypothesis(
    ngrams: NDArray, hypotheses: Ragged, text_id: int, statistics: NDArray
) -> None:
    end = hypotheses.offsets[text_id + 1]
    for start in range(hypotheses.offsets[text_id], end):
        key = EMPTY_HASH
        for order in range(min(ORDER, end - start)):
            key = extend_hash(key, hypotheses.values[start + order])
            entry = ngrams[_increment_count(ngrams, key, text_id)]
            if entry.max_count == 0:
                break
            statistics[text_id, MATCHED + order] += entry.occurrences <= entry.max_count


@internal_kernel
def _increment_count(ngrams: NDArray, key: int, text_id: int) -> int:
    """Count one occurrence in `text_id`. Return the n-gram's slot, or the empty slot for it."""
    slot = hash_to_slot(key, len(ngrams))
    while ngrams[slot].max_count and ngrams[slot].key != key:
        slot = slot + 1 if slot + 1 < len(ngrams) else 0
    entry = ngrams[slot]
    entry.occurrences = entry.occurrences + 1 if entry.text_id == text_id else 1
    entry.text_id = text_id
    return slot


@internal_kernel
def _find_closest_length(offsets: NDArray, length: int) -> int:
    """Return the reference length closest to `length`, preferring the shorter on a tie."""
    closest = offsets[1] - offsets[0]
    for text_id in range(1, len(offsets) - 1):
        candidate = offsets[text_id + 1] - offsets[text_id]
        improvement = abs(closest - length) - abs(candidate - length)
        if improvement > 0 or (improvement == 0 and candidate < closest):
            closest = candidate
    return closest
