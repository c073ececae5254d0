import numpy as np
import pytest

from namt_core.preprocessing import prepare_document
from namt_core.storage.model_directory import load_model
from namt_core.text import Name, Proposal, Word
from namt_core.weights import SparseWeights, Weights
from namt_plugins.feature_functions.name_sparse import NameFeatureSettings
from namt_plugins.feature_functions.name_sparse.feature import NameFeatures
from support.named_system import LABELED_NAMES
from support.rule_table_builder import (
    build_rule_batch,
    build_rule_table,
    count_features,
    load_feature,
    match_first_rule,
)

LI = Name(0, 1, "PER", 0.8)


def count_match_features(rule, line, names, settings=None, **match_options):
    table = build_rule_table(rule)
    feature = load_feature(NameFeatures(NameFeatureSettings(**settings or {})), table)
    return count_features(
        feature, feature.fire_matches(match_first_rule(table, line, names, **match_options))
    )


@pytest.mark.parametrize(
    ("target", "links", "names", "expected"),
    [
        ("said", "1-0", [LI], "dropped PER -> NULL"),
        ("china/LOC said", "1-1", [], "unaligned NULL -> LOC"),
        ("plum said", "0-0 1-1", [LI], "to_word PER -> word"),
        ("li/PER said", "0-0 1-1", [], "from_word word -> PER"),
        ("li/PER said", "0-0 1-1", [LI], "match PER -> PER"),
        ("li/ORG said", "0-0 1-1", [LI], "mismatch PER -> ORG"),
    ],
)
def test_fire_matches_emits_each_kind(target, links, names, expected):
    rule = ("李 说", target, links)
    assert count_match_features(rule, "李说", names) == {f"name {expected}": 1}
    assert not count_match_features(rule, "李说", names, {"kinds": ["rule_type"]})


def test_fire_matches_locates_words_after_type_symbol_and_gap():
    rule = ("PER 在 X0 京", "PER X0 in beijing/LOC", "0-0 1-2 3-3")
    names = [Name(0, 2, "PER"), Name(3, 4, "ORG"), Name(5, 6, "LOC")]
    counts = count_match_features(rule, "李明在央视京", names, gap=(3, 5))
    assert counts == {"name match PER -> PER": 1, "name match LOC -> LOC": 1}


def test_fire_matches_conjoins_confidence_and_topic():
    settings = {"with_confidence": True, "with_topic": True}
    counts = count_match_features(
        ("李", "plum", "0-0"), "李", [LI], settings, topics=np.array([0.9, 0.1])
    )
    conjunctions = ("", " & confidence 0.7-0.9", " & topic 0")
    assert counts == {f"name to_word PER -> word{conjunction}": 1 for conjunction in conjunctions}


def test_fire_rules_emits_name_types_only_for_rules_with_names():
    named = ("PER 在 纽约 X0", "PER X0 in new/LOC york/LOC", "0-0 1-2 2-3 2-4")
    table = build_rule_table(("说", "said", "0-0"), named, count=0.3)
    feature = load_feature(NameFeatures(NameFeatureSettings()), table)
    firings = feature.fire_rules(build_rule_batch(table))
    shape = "PER-F-LOC-X -> PER-X-E-LOC"
    expected = {f"name rule_type {shape}": 1, f"name frequency {shape} 0-0.5": 1}
    assert count_features(feature, firings) == expected
    assert firings.rows.tolist() == [1, 1]


def count_proposal_features(names, proposed_name, **settings):
    table = build_rule_table(("李 明", "plum", "0-0"))
    feature = load_feature(NameFeatures(NameFeatureSettings(**settings)), table)
    matches = match_first_rule(table, "李明", names)
    matches.sentence.proposals = [Proposal(0, 1, (Word("Li Ming"),), name=proposed_name)]
    return count_features(feature, feature.fire_proposals(matches.sentence, matches.document))


@pytest.mark.parametrize(
    ("names", "proposed_name", "expected"),
    [
        ([LI], LI, {"match PER -> PER": 2, "proposal PER 1 -> 2": 1}),
        ([LI], Name(0, 1, "ORG"), {"mismatch PER -> ORG": 2, "proposal ORG 1 -> 2": 1}),
        ([], LI, {"from_word word -> PER": 2, "proposal PER 1 -> 2": 1}),
        ([LI], None, {"to_word PER -> word": 2}),
        ([], None, {}),
    ],
)
def test_fire_proposals_emits_each_kind(names, proposed_name, expected):
    counts = count_proposal_features(names, proposed_name)
    assert counts == {f"name {name}": count for name, count in expected.items()}


def test_fire_proposals_without_proposal_kind_emits_nothing():
    assert not count_proposal_features([LI], LI, kinds=["match"])


@pytest.mark.slow
def test_search_score_includes_sparse_features_of_proposals(train_tiny):
    model = load_model(train_tiny(LABELED_NAMES, "features=[name_sparse]", "data.tune=null"))
    document = prepare_document(model, ["赵晓峰说，王建国访问了北京。"])
    (sentence,), describe = document.sentences, model.get_component("feature.name_sparse").describe
    unweighted = model.engine.create_searcher(Weights()).search(document, sentence, 30)
    keys = np.unique(unweighted.sparse["name_sparse"].keys)
    assert any("proposal" in describe(key) for key in keys.tolist())
    sparse = SparseWeights(keys, np.random.default_rng(0).normal(size=len(keys)))
    searcher = model.engine.create_searcher(Weights(sparse={"name_sparse": sparse}))
    nbest = searcher.search(document, sentence, 30)
    rows, fired_keys, values = nbest.sparse["name_sparse"]
    expected = nbest.features @ [searcher.weights.dense[name] for name in nbest.feature_names]
    expected += np.bincount(rows, values * sparse.lookup_keys(fired_keys), len(nbest))
    assert nbest.scores == pytest.approx(expected, abs=1e-3)
