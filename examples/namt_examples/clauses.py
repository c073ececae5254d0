"""A span feature. A rule that spans a comma can move words into the wrong clause."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from namt_core.batches import MatchBatch
from namt_examples import ClausesSettings


class Clauses:
    weights: ClassVar = {"across_clauses": -0.2}

    def __init__(self, settings: ClausesSettings) -> None:
        self.marks = set(settings.marks)

    def score_matches(self, matches: MatchBatch) -> NDArray:
        tokens = matches.sentence.tokens
        marks_before = np.cumsum([0, *(token.word in self.marks for token in tokens)])
        # Many rules share each match, so compute one value per match and then index by row.
        start, end = matches.places["start"], matches.places["end"]
        across = (marks_before[end] > marks_before[start]) & (end - start > 1)
        return across.astype(float)[matches.place_of_row, None]
