"""A reranker. An n-gram model cannot see that a word already occurs in the sentence."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from namt_core.hypotheses import Hypotheses
from namt_core.text import Document, Sentence
from namt_examples import RepeatsSettings


class Repeats:
    weights: ClassVar = {"repeats": -0.5}

    def __init__(self, settings: RepeatsSettings) -> None:
        self.min_letters = settings.min_letters

    def score(self, document: Document, candidates: Sequence[Hypotheses]) -> list[NDArray]:
        return [
            np.array(
                [[self._count_repeats(sentence, hypotheses, row)] for row in range(len(hypotheses))]
            )
            for sentence, hypotheses in zip(document.sentences, candidates, strict=True)
        ]

    def _count_repeats(self, sentence: Sentence, hypotheses: Hypotheses, index: int) -> int:
        """How often a word is repeated as the translation of other source words."""
        sources: list[set[str]] = [set() for _ in hypotheses.word_ids.row(index)]
        for source, target in hypotheses.links.row(index).tolist():
            sources[target].add(sentence.tokens[source].word)
        first_sources: dict[str, set[str]] = {}
        return sum(
            first_sources.setdefault(word.text, linked) != linked
            for word, linked in zip(hypotheses.words(index), sources, strict=True)
            if len(word.text) >= self.min_letters
        )
