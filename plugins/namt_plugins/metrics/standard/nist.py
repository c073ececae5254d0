"""NIST (Doddington 2002), with sufficient statistics that are additive over lines.

It equals NLTK's `corpus_nist`, which exposes no such statistics. As in NLTK, each n-gram order of a
line is matched against its best-scoring reference.
"""

from collections import Counter
from collections.abc import Sequence
from math import log2

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Reference
from namt_core.metrics import divide_or_zero
from namt_plugins.metrics.standard import WordSettings
from namt_plugins.metrics.standard.sacrebleu_adapter import WordMetric

ORDER = 5
_BREVITY_BETA = np.log(0.5) / np.log(2 / 3) ** 2
"""Gives a brevity penalty of 0.5 at a length ratio of 2/3."""

Ngrams = Counter[tuple[str, ...]]


class Nist(WordMetric):
    """Corpus NIST. `see_references` must run first, to compute the information weights."""

    higher_is_better = True

    def __init__(self, settings: WordSettings) -> None:
        super().__init__(settings)
        self._information: dict[tuple[str, ...], float] = {}

    def see_references(self, references: Sequence[Reference]) -> None:
        super().see_references(references)
        counts: Ngrams = Counter()
        for text in (text for reference in references for text in reference.texts):
            orders = self._count_ngrams(text)
            counts[()] += orders[0].total()
            for ngrams in orders:
                counts.update(ngrams.elements())
        self._information = {
            ngram: log2(counts[ngram[:-1]] / count) for ngram, count in counts.items() if ngram
        }

    def statistics(self, hypotheses: Sequence[str], reference: Reference) -> NDArray:
        """Return float64 (hypothesis_count, 3 * ORDER) statistics.

        Each order has the matched information, the selected reference's length and the n-gram
        count.
        """
        reference_ngrams = [self._count_ngrams(text) for text in reference.texts]
        return np.array(
            [self._match_ngrams(self._count_ngrams(text), reference_ngrams) for text in hypotheses],
            float,
        )

    def score(self, totals: NDArray) -> NDArray:
        matched, lengths, counted = (totals[..., column::3] for column in range(3))
        length_ratio = np.clip(divide_or_zero(counted[..., 0], lengths.mean(axis=-1)), 1e-30, 1)
        return divide_or_zero(matched, counted).sum(axis=-1) * np.exp(
            _BREVITY_BETA * np.log(length_ratio) ** 2
        )

    def signature(self, references: int) -> str:
        settings = f"lowercase:{self._settings.lowercase}|tokenize:{self._tokenization}"
        return f"nrefs:{references}|{settings}|version:1"

    def _match_ngrams(self, output: list[Ngrams], references: list[list[Ngrams]]) -> list[float]:
        row: list[float] = []
        for order, ngrams in enumerate(output):
            candidates = (
                (self._sum_information(ngrams & reference[order]), reference[0].total())
                for reference in references
            )
            row += [*max(candidates), ngrams.total()]
        return row

    def _sum_information(self, ngrams: Ngrams) -> float:
        return sum(self._information[ngram] * count for ngram, count in ngrams.items())

    def _count_ngrams(self, text: str) -> list[Ngrams]:
        words = self._sacrebleu._preprocess_segment(text).split()
        shifted = [words[start:] for start in range(ORDER)]
        return [Counter(zip(*shifted[:order], strict=False)) for order in range(1, ORDER + 1)]
