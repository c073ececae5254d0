"""A rule feature. Noisy links give rules that invent a comma, or lose one."""

import unicodedata
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from namt_core.batches import RuleBatch
from namt_core.model import Model
from namt_core.ragged import Ragged
from namt_core.vocabulary import Vocabulary
from namt_examples import PunctuationSettings


class Punctuation:
    weights: ClassVar = {"punctuation_added": -0.2, "punctuation_dropped": -0.2}

    def __init__(self, settings: PunctuationSettings) -> None:
        self.ignored = settings.ignore

    def load(self, model_directory: Path, model: Model) -> None:
        # Look at each word once here, so that scoring only indexes arrays.
        self.source_marks = self._mark_punctuation(model.rules.source_vocabulary)
        self.target_marks = self._mark_punctuation(model.rules.target_vocabulary)

    def score_rules(self, rules: RuleBatch) -> NDArray:
        added = _count_marks(rules.target, self.target_marks) - _count_marks(
            rules.source, self.source_marks
        )
        return np.column_stack([added, -added]).clip(min=0)

    def _mark_punctuation(self, vocabulary: Vocabulary) -> NDArray:
        return np.array([_is_mark(word) and word not in self.ignored for word in vocabulary.words])


def _is_mark(word: str) -> bool:
    return len(word) == 1 and unicodedata.category(word).startswith("P")


def _count_marks(sides: Ragged, marks: NDArray) -> NDArray:
    # Gaps are negative, and word 0 is no mark.
    return np.bincount(sides.row_of_value, marks[sides.values.clip(min=0)], sides.size)
