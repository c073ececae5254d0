"""Name-aware BLEU (Li, Zheng, Ji, Li and Wang 2013), partly reconstructed from the paper.

BP x NP x exp(mean of log weighted precisions). The weight of an n-gram is the sum of its word
weights. A non-name word has weight 1 - exp(-tf x idf), with each reference line as a document. The
weight removed from those words is divided among the line's name words, in addition to 1 each.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import exp, log
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from namt_core.corpus import Reference
from namt_core.metrics import divide_or_zero
from namt_plugins.metrics.names import NameBleuSettings
from namt_plugins.metrics.names.accuracy import require_names
from namt_toolkit.names.matching import fold_name

ORDER = 4
LENGTH, REFERENCE_LENGTH, NAME_WORDS, REFERENCE_NAME_WORDS, MATCHED = range(5)
COUNTED = MATCHED + ORDER
"""Column indices of the statistics. `MATCHED` and `COUNTED` each start `ORDER` columns."""


class _NameFinder:
    def __init__(self, names: Iterable[str]) -> None:
        self._names_by_first_word: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        for name in names:
            if subwords := tuple(fold_name(name).split() or name.split()):
                self._names_by_first_word[subwords[0]].add(subwords)

    def find_name_indices(self, words: Sequence[str]) -> set[int]:
        """Return the indices of the `words` that are part of a name."""
        indexed_subwords = [
            (index, subword)
            for index, w in enumerate(words)
            for subword in fold_name(w).split() or [w]
        ]
        indexed_subwords = [
            (index, subword) for index, subword in indexed_subwords if subword.isalnum()
        ]
        subwords = tuple(subword for _, subword in indexed_subwords)
        return {
            index
            for start, subword in enumerate(subwords)
            for name in self._names_by_first_word.get(subword, ())
            if subwords[start : start + len(name)] == name
            for index, _ in indexed_subwords[start : start + len(name)]
        }


class NameAwareBleu:
    """BLEU with higher weights for names and informative words, and a name count penalty."""

    higher_is_better = True

    def __init__(self, settings: NameBleuSettings) -> None:
        self._settings = settings
        self._tokenize = Tokenizer13a()

    def see_references(self, references: Sequence[Reference]) -> None:
        require_names(references)
        lines = [{w for text in line.texts for w in self._split_words(text)} for line in references]
        frequencies = Counter(word for line in lines for word in line)
        # Adding 1 to the line count gives a word that occurs in every line a positive weight.
        self._idf = {word: log((len(lines) + 1) / count) for word, count in frequencies.items()}
        # Hypotheses are not tagged. Their names are matched against all names of the test set.
        self._names = _NameFinder(name.text for line in references for name in line.names)

    def statistics(self, hypotheses: Sequence[str], reference: Reference) -> NDArray:
        """Return float64 (hypothesis_count, COUNTED + ORDER) lengths and weighted n-gram counts."""
        texts = [self._split_words(text) for text in reference.texts]
        weights = self._compute_word_weights(
            texts, _NameFinder(name.text for name in reference.names)
        )
        min_weight = min(weights.values(), default=1.0)
        max_counts: Counter[tuple[str, ...]] = Counter()
        for words in texts:
            max_counts |= _count_ngrams(words)
        name_words = fmean(len(self._names.find_name_indices(words)) for words in texts)
        statistics = np.zeros((len(hypotheses), COUNTED + ORDER))
        for row, words in zip(statistics, map(self._split_words, hypotheses), strict=True):
            closest_length = min(map(len, texts), key=lambda n: (abs(n - len(words)), n))
            row[:MATCHED] = (
                len(words),
                closest_length,
                len(self._names.find_name_indices(words)),
                name_words,
            )
            for ngram, count in _count_ngrams(words).items():
                weight = sum(weights.get(word, min_weight) for word in ngram)
                row[MATCHED + len(ngram) - 1] += weight * min(count, max_counts[ngram])
                row[COUNTED + len(ngram) - 1] += weight * count
        return statistics

    def score(self, totals: NDArray) -> NDArray:
        precisions = divide_or_zero(totals[..., MATCHED:COUNTED], totals[..., COUNTED:])
        length_ratio = divide_or_zero(totals[..., REFERENCE_LENGTH], totals[..., LENGTH])
        brevity_penalty = np.exp(np.minimum(1 - length_ratio, 0))
        return (
            100
            * brevity_penalty
            * self._compute_name_penalty(totals)
            * precisions.prod(axis=-1) ** (1 / ORDER)
        )

    def details(self, totals: NDArray) -> dict[str, float]:
        return {"name penalty": float(self._compute_name_penalty(totals))}

    def _compute_name_penalty(self, totals: NDArray) -> NDArray:
        expected_count = totals[..., REFERENCE_NAME_WORDS]
        excess = divide_or_zero(totals[..., NAME_WORDS] - expected_count, expected_count)
        return np.exp(-(excess**2) / (2 * self._settings.sigma))

    def _split_words(self, text: str) -> list[str]:
        words: list[str] = self._tokenize(
            text.lower() if self._settings.lowercase else text
        ).split()
        return words

    def _compute_word_weights(
        self, texts: Sequence[Sequence[str]], names: _NameFinder
    ) -> dict[str, float]:
        """Return each word's maximum weight over the references of one line."""
        weights: dict[str, float] = defaultdict(float)
        for words in texts:
            name_indices, counts = names.find_name_indices(words), Counter(words)
            discounts = [exp(-counts[word] * self._idf[word]) for word in words]
            total_discount = sum(
                discount for index, discount in enumerate(discounts) if index not in name_indices
            )
            for index, word in enumerate(words):
                weight = (
                    1 + total_discount / len(name_indices)
                    if index in name_indices
                    else 1 - discounts[index]
                )
                weights[word] = max(weights[word], weight)
        return weights


def _count_ngrams(words: Sequence[str]) -> Counter[tuple[str, ...]]:
    return Counter(
        tuple(words[start : start + order])
        for order in range(1, ORDER + 1)
        for start in range(len(words) - order + 1)
    )
