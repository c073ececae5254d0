"""Truecasing from each word's most frequent form and, for ambiguous words, from context."""

import json
import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic_core import from_json

from namt_core.ragged import Ragged

CASE_CLASSES = "01234"
"""By how often a word is capitalized in non-initial position, from never to always."""
LOWER, UPPER = CASE_CLASSES[0], CASE_CLASSES[-1]

FEATURE_TEMPLATES = (
    "h {6}{7}{8}",
    "w {2}",
    "l {6} {2}",
    "r {2} {8}",
    "b {1} {7}",
    "a {7} {3}",
    "B {1} {2}",
    "A {2} {3}",
    "< {0} {1} {7}",
    "> {2} {3} {9}",
    "1 {2} {3} {4}",
    "2 {1} {2} {3}",
    "3 {0} {1} {2}",
)
"""Feature names, as stored in models.

Fields 0 to 4 are a word with two neighbors on each side, padded with "" at the ends of the line.
Fields 5 to 9 are their case classes.
"""
_FORMAT_FEATURES = "\n".join(FEATURE_TEMPLATES).format
_WINDOW_MULTIPLIERS = np.full(5, 0x5851F42D4C957F2D).cumprod()
"""The powers of a polynomial hash of five word ids, modulo 2 ** 64."""

# Bias an ambiguous word toward its neighbors' case: a partly capitalized name is always wrong.
_NEIGHBOR_WEIGHT = 2.0
_NAME_NEIGHBOR_WEIGHT = 1.5
_ITERATION_COUNT = 2
_MIN_LOG_ODDS = -2 * _NEIGHBOR_WEIGHT
"""Below this, a word is lowercase whatever the case of its neighbors."""


class Casing:
    """A truecasing model.

    Attributes:
        forms: For each word whose case class is not `LOWER`, the class digit followed by its most
            frequent capitalized form.
        weights: Logistic regression weights of `FEATURE_TEMPLATES`. Positive favors capitalization.
    """

    def __init__(self, forms: dict[str, str], weights: dict[str, float]) -> None:
        self.forms = forms
        self.weights = weights
        # The hypotheses of one sentence share most of their windows.
        self._get_estimate = lru_cache(1 << 14)(self._estimate_case)

    def get_case_class(self, text: str) -> str:
        """Return the case class of `text`. An already capitalized word is `UPPER`."""
        return (self.forms.get(text) or (UPPER if text[:1].isupper() else LOWER))[0]

    def restore_case(self, texts: Sequence[str]) -> list[str]:
        """Return the words, at least one, in the case that they have in non-initial position."""
        padded = ("", "", *texts, "", "")
        estimates = map(self._get_estimate, padded, padded[1:], texts, padded[3:], padded[4:])
        restored, biases, uncertain = map(list, zip(*estimates, strict=True))
        return _resolve_uncertain(restored, biases, uncertain)

    def restore_rows(self, texts: Sequence[str], word_ids: Ragged) -> list[str]:
        """Return `restore_case` of each row of indices into `texts`, concatenated.

        Each distinct window is evaluated once.
        """
        # Two empty words separate the rows, and surround them.
        positions = np.arange(len(word_ids.values)) + 2 * word_ids.row_of_value
        padded = np.full(len(positions) + 2 * word_ids.size + 4, len(texts))
        padded[positions + 2] = word_ids.values
        windows = sliding_window_view(padded, len(_WINDOW_MULTIPLIERS))
        keys, window_ids = np.unique(windows @ _WINDOW_MULTIPLIERS, return_inverse=True)
        examples = np.empty(len(keys), np.int64)
        examples[window_ids] = np.arange(len(window_ids))
        columns = np.array([*texts, ""], object)[windows[examples].T].tolist()
        fields = zip(*map(self._get_estimate, *columns), strict=True)
        forms = _resolve_uncertain(*(np.fromiter(f, object)[window_ids].tolist() for f in fields))
        return np.fromiter(forms, object)[positions].tolist()

    def save(self, path: Path) -> None:
        tables = {"forms": self.forms, "weights": self.weights}
        path.write_text(json.dumps(tables, ensure_ascii=False), "utf-8")

    @classmethod
    def load(cls, path: Path) -> "Casing":
        return cls(**from_json(path.read_bytes(), cache_strings=False))

    def _estimate_case(self, *window: str) -> tuple[str, float, tuple[float, str] | None]:
        """Return the center word's default form, and the bias that it gives its neighbors.

        The third value is its (log-odds, capitalized form) if its neighbors can change its case.
        """
        word = window[2]
        entry = self.forms.get(word)
        if not entry:
            return word, _NAME_NEIGHBOR_WEIGHT * word[:1].isupper(), None
        if entry[0] == UPPER:
            return entry[1:], _NAME_NEIGHBOR_WEIGHT, None
        features = _FORMAT_FEATURES(*window, *map(self.get_case_class, window)).split("\n")
        log_odds = sum(filter(None, map(self.weights.get, features)))
        bias = _NEIGHBOR_WEIGHT * math.tanh(log_odds / 2)
        return word, bias, (log_odds, entry[1:]) if log_odds > _MIN_LOG_ODDS else None


def _resolve_uncertain(forms: list[str], biases: list[float], uncertain: list[Any]) -> list[str]:
    """Capitalize the uncertain `forms` in place. The arguments are columns of `_estimate_case`."""
    indices = list(compress(range(len(forms)), uncertain))
    biases.append(0.0)  # The neighbor of both the first and the last word.
    for index in indices * _ITERATION_COUNT:
        log_odds = uncertain[index][0] + biases[index - 1] + biases[index + 1]
        biases[index] = _NEIGHBOR_WEIGHT * math.tanh(log_odds / 2)
    for index in indices:
        if biases[index] > 0:
            forms[index] = uncertain[index][1]
    return forms


def capitalize_word(form: str) -> str:
    """Return `form` with an initial capital, unless it already has a capital, as "iPhone" does."""
    return form[0].title() + form[1:] if form.islower() else form
