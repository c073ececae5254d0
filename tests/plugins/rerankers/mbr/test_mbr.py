from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from namt_core.hypotheses import Hypotheses
from namt_core.ragged import Ragged
from namt_core.text import Word
from namt_plugins.rerankers.mbr import MbrSettings
from namt_plugins.rerankers.mbr.reranker import ORDER, MbrReranker, compute_expected_matches


def count_ngrams(row, order):
    return Counter(tuple(row[start : start + order]) for start in range(len(row) - order + 1))


def score_texts(rows, scores, scale=1.0):
    words = sorted({word for row in rows for word in row})
    ids = Ragged.from_rows([list(map(words.index, row)) for row in rows])
    no_features = np.zeros((len(rows), 0))
    nbest = Hypotheses(list(map(Word, words)), ids, ids, np.array(scores), (), no_features)
    return MbrReranker(MbrSettings(scale=scale)).score(None, [nbest])[0][:, 0]


@given(st.lists(st.lists(st.integers(0, 2), max_size=9), min_size=1, max_size=5))
def test_compute_expected_matches_equals_pairwise_counts(rows):
    posteriors = np.random.default_rng(0).dirichlet(np.ones(len(rows)))
    expected = [
        [
            posteriors @ [(count_ngrams(row, n) & count_ngrams(other, n)).total() for other in rows]
            for n in range(1, ORDER + 1)
        ]
        for row in rows
    ]
    assert np.allclose(compute_expected_matches(Ragged.from_rows(rows), posteriors), expected)


def test_mbr_prefers_consensus_unless_scale_is_large():
    rows, scores = ["vwxyz", "abcde", "abcdf", "gbcde"], [-1.0, -1.1, -1.2, -1.3]
    assert score_texts(rows, scores).argmax() == 1
    assert score_texts(rows, scores, scale=100).argmax() == 0


def test_mbr_name_as_one_word_equals_its_tokens():
    assert score_texts([["Li Na", "won"], ["li", "na", "won"]], [0.0, -1.0]) == pytest.approx(3)
    assert score_texts([[]], [0.0]) == 0
