from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from namt_core.batches import RuleBatch
from namt_core.errors import NamtError
from namt_plugins.feature_functions.lexical_reordering import ReorderingSettings
from namt_plugins.feature_functions.lexical_reordering.feature import LexicalReordering
from namt_plugins.grammars.extraction import PhraseSettings
from namt_plugins.grammars.extraction.grammar import Extractor
from support.aligned_text import build_training_data, get_rules_by_text

PREVIOUS_MONOTONE, PREVIOUS_SWAP = 0, 1


@pytest.fixture(scope="module")
def table():
    text = [("a b", "v u", [(0, 1), (1, 0)])] * 20 + [("c d", "w x", [(0, 0), (1, 1)])] * 20
    lexicon = [("a", "rare", [(0, 0)]), ("c", "rare", [(0, 0)])]
    return Extractor(PhraseSettings()).extract(build_training_data(text=text, lexicon=lexicon))


def score_rules(table, ids):
    feature = LexicalReordering(ReorderingSettings())
    feature.load(None, SimpleNamespace(rules=table))
    return feature.score_orientations(RuleBatch(table, np.array(ids, np.int64)))


def test_orientation_probabilities_are_normalized_and_follow_counts(table):
    probabilities = np.exp(score_rules(table, range(len(table))))
    assert probabilities.reshape(-1, 3).sum(axis=1) == pytest.approx(1)
    by_rule = dict(zip(get_rules_by_text(table), probabilities, strict=True))
    assert by_rule["a", "u"][PREVIOUS_SWAP] > 0.9
    assert by_rule["c", "w"][PREVIOUS_MONOTONE] > 0.9
    # A pair that occurs only in the lexicon backs off to its source side.
    assert 0.7 < by_rule["a", "rare"][PREVIOUS_SWAP] < by_rule["a", "u"][PREVIOUS_SWAP]
    assert by_rule["c", "rare"][PREVIOUS_SWAP] < 0.1


def test_orientation_scores_are_independent_of_batch(table):
    assert score_rules(table, [5, 0, 5]) == pytest.approx(
        score_rules(table, range(len(table)))[[5, 0, 5]]
    )
    assert score_rules(table, []).shape == (0, 6)


def test_imported_scores_are_returned_unchanged(table):
    imported = -np.arange(6.0 * len(table)).reshape(-1, 6)
    assert (
        score_rules(replace(table, extras={"orientation_scores": imported}), [2]) == imported[2]
    ).all()


def test_load_without_orientations_raises(table):
    with pytest.raises(NamtError, match="needs a grammar with orientations"):
        score_rules(replace(table, extras={}), [0])
