"""Adapters for sacrebleu's signatures and chrF statistics, with vectorized scoring."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sacrebleu import BLEU, CHRF, TER

from namt_core.corpus import Reference
from namt_core.metrics import divide_or_zero
from namt_plugins.metrics.standard import ChrfSettings, WordSettings
from namt_plugins.metrics.standard.scripts import detect_reference_tokenization


class SacrebleuMetric:
    """Base class of metrics that take their signature from a sacrebleu metric."""

    def __init__(self, metric: CHRF | TER) -> None:
        self._metric = metric

    def signature(self, references: int) -> str:
        self._metric.num_refs = references
        return str(self._metric.get_signature())


class WordMetric:
    """Base class of metrics that count the words of a sacrebleu tokenizer."""

    def __init__(self, settings: WordSettings) -> None:
        self._settings = settings
        self._set_tokenization("13a" if settings.tokenize == "auto" else settings.tokenize)

    def see_references(self, references: Sequence[Reference]) -> None:
        """Resolve `tokenize: auto`."""
        if self._settings.tokenize == "auto":
            self._set_tokenization(detect_reference_tokenization(references))

    def _set_tokenization(self, tokenization: str) -> None:
        self._tokenization = tokenization
        self._sacrebleu = BLEU(lowercase=self._settings.lowercase, tokenize=tokenization)


class Chrf(SacrebleuMetric):
    """chrF or chrF++, equal to sacrebleu's."""

    higher_is_better = True

    def __init__(self, settings: ChrfSettings) -> None:
        super().__init__(CHRF(lowercase=settings.lowercase, word_order=settings.word_order))

    def statistics(self, hypotheses: Sequence[str], reference: Reference) -> NDArray:
        """Return float64 (hypothesis_count, 3 * order_count) hypothesis, reference and match
        counts.
        """
        # sacrebleu has no public API for segment statistics. Its own bootstrap uses these methods.
        metric = self._metric
        (reference_info,) = metric._cache_references([[text] for text in reference.texts])
        prepared = map(metric._preprocess_segment, hypotheses)
        return np.array(
            [metric._compute_segment_statistics(text, reference_info) for text in prepared], float
        )

    def score(self, totals: NDArray) -> NDArray:
        hypothesis_counts, reference_counts, matched = (
            totals[..., column::3] for column in range(3)
        )
        effective_order = ((hypothesis_counts > 0) & (reference_counts > 0)).sum(axis=-1)
        precision = divide_or_zero(
            divide_or_zero(matched, hypothesis_counts).sum(axis=-1), effective_order
        )
        recall = divide_or_zero(
            divide_or_zero(matched, reference_counts).sum(axis=-1), effective_order
        )
        factor = CHRF.BETA**2
        return 100 * divide_or_zero((1 + factor) * precision * recall, factor * precision + recall)
