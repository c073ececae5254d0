"""Name precision and F1. The output's names are its runs of capitalized words."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import regex
from numpy.typing import NDArray

from namt_core.corpus import Reference
from namt_core.metrics import divide_or_zero
from namt_core.plugin import Settings
from namt_plugins.metrics.names import AccuracySettings
from namt_plugins.metrics.names.accuracy import GROUPS, NameAccuracy, require_names
from namt_toolkit.names.matching import fold_name

_WORD = r"\p{Lu}[\p{L}\p{M}]++"
_CAPITALIZED_WORD = regex.compile(rf"\b{_WORD}")
_RUN = regex.compile(
    rf"(?=\p{{Lu}})\b(?<!(?:^|[.!?:][\"”’]? |[\"“‘])[\s(]{{0,3}}){_WORD}(?:[ -]{_WORD})*+"
)
"""It excludes the first word of a sentence, whose capital is uninformative."""


class NameF1:
    """The harmonic mean of name accuracy (recall) and name precision."""

    higher_is_better = True

    def __init__(self, settings: Settings) -> None:
        self._accuracy = NameAccuracy(AccuracySettings())

    def see_references(self, references: Sequence[Reference]) -> None:
        require_names(references)

    def statistics(self, hypotheses: Sequence[str], reference: Reference) -> NDArray:
        """Return float64 rows: recalled, reference, correct and output name counts.

        An output name is correct if one reference has all of its words capitalized.
        """
        vocabularies = [
            set(fold_name(" ".join(_CAPITALIZED_WORD.findall(text))).split())
            for text in reference.texts
        ]
        statistics = np.zeros((len(hypotheses), 4))
        statistics[:, :2] = self._accuracy.statistics(hypotheses, reference)[:, :: len(GROUPS)]

        @cache  # The hypotheses of one line share most of their names.
        def is_correct(run: str) -> bool:
            return any(map(set(fold_name(run).split()).issubset, vocabularies))

        runs_by_row = list(map(_RUN.findall, hypotheses))
        statistics[:, 2] = [sum(map(is_correct, runs)) for runs in runs_by_row]
        statistics[:, 3] = list(map(len, runs_by_row))
        return statistics

    def score(self, totals: NDArray) -> NDArray:
        recall, precision = _compute_ratios(totals)
        return divide_or_zero(2 * recall * precision, recall + precision)

    def details(self, totals: NDArray) -> dict[str, float]:
        recall, precision = _compute_ratios(totals)
        return {"precision": float(precision), "recall": float(recall)}


class NamePrecision(NameF1):
    """The percentage of the output's names that a reference also has."""

    def see_references(self, references: Sequence[Reference]) -> None:
        """Accept any references: precision needs no name annotations."""

    def score(self, totals: NDArray) -> NDArray:
        return _compute_ratios(totals)[1]

    def details(self, totals: NDArray) -> dict[str, float]:
        return {}


def _compute_ratios(totals: NDArray) -> tuple[NDArray, NDArray]:
    """Return recall and precision, in percent."""
    ratios = 100 * divide_or_zero(totals[..., ::2], totals[..., 1::2])
    return ratios[..., 0], ratios[..., 1]
