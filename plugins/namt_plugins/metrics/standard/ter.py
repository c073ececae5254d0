"""TER, equal to sacrebleu's, whose own shift search is far slower than decoding."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sacrebleu import TER

from namt_core.corpus import Reference
from namt_core.metrics import divide_or_zero
from namt_plugins.metrics.standard import TerSettings
from namt_plugins.metrics.standard.edits import count_edits
from namt_plugins.metrics.standard.sacrebleu_adapter import SacrebleuMetric
from namt_plugins.metrics.standard.scripts import detect_reference_tokenization


class Ter(SacrebleuMetric):
    """Translation edit rate, in percent."""

    higher_is_better = False

    def __init__(self, settings: TerSettings) -> None:
        self._settings = settings
        super().__init__(self._create_metric(bool(settings.asian_support)))

    def see_references(self, references: Sequence[Reference]) -> None:
        """Resolve the default of `asian_support`."""
        if self._settings.asian_support is None:
            self._metric = self._create_metric(detect_reference_tokenization(references) != "13a")

    def _create_metric(self, asian_support: bool) -> TER:
        return TER(
            normalized=asian_support,
            asian_support=asian_support,
            case_sensitive=not self._settings.lowercase,
        )

    def statistics(self, hypotheses: Sequence[str], reference: Reference) -> NDArray:
        """Return float64 (hypothesis_count, 2): minimum edits to any reference, mean reference
        length.
        """
        ids: dict[str, int] = {}

        def encode_text(text: str) -> NDArray:
            words = self._metric._preprocess_segment(text).split()
            return np.array([ids.setdefault(word, len(ids)) for word in words], np.int32)

        # sacrebleu preprocesses references twice, and its normalization is not idempotent.
        preprocessed = map(self._metric._preprocess_segment, reference.texts)
        encoded_references = [encode_text(text) for text in preprocessed]
        length = sum(map(len, encoded_references)) / len(encoded_references)
        edits = (
            min(count_edits(words, reference_ids) for reference_ids in encoded_references)
            for words in map(encode_text, hypotheses)
        )
        return np.array([(count, length) for count in edits], float)

    def score(self, totals: NDArray) -> NDArray:
        edits, length = totals[..., 0], totals[..., 1]
        return 100 * np.where(length > 0, divide_or_zero(edits, length), edits > 0)
