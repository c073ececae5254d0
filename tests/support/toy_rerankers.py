"""A local plugin with simple rerankers for tests."""

from typing import ClassVar

import numpy as np

from namt_core import Component, hookimpl


class Crossings:
    """Prefers hypotheses whose links lie near the diagonal."""

    weights: ClassVar = {"off_diagonal": -10.0}

    def __init__(self, settings):
        pass

    def score(self, document, candidates):
        return [
            np.array([[np.abs(np.diff(links)).sum()] for links in hypotheses.links.rows()], float)
            for hypotheses in candidates
        ]


class Echo:
    """After adaptation, counts the words that end any 1-best translation of the input."""

    weights: ClassVar = {"echo": 5.0}
    adapts_to_input = True

    def __init__(self, settings, words=frozenset()):
        self.words = words

    def adapt(self, documents, best):
        return Echo(
            None,
            {word for lists in best for hypotheses in lists for word in hypotheses.words(0)[-1:]},
        )

    def score(self, document, candidates):
        return [
            np.array(
                [[len(self.words & set(hypotheses.words(row)))] for row in range(len(hypotheses))]
            )
            for hypotheses in candidates
        ]


@hookimpl
def namt_components():
    return [Component("reranker", "crossings", Crossings), Component("reranker", "echo", Echo)]
