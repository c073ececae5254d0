from itertools import product

import numpy as np
import pytest

from namt_core.contracts import SparseSpanFeature
from namt_core.ragged import Ragged
from namt_core.text import Token
from namt_plugins.feature_functions.sparse import SparseSettings
from namt_plugins.feature_functions.sparse.feature import create
from namt_toolkit.alignment.lexicon_estimation import estimate_lexicon
from namt_toolkit.corpora.text_building import build_text_from_tokens
from support.rule_table_builder import (
    build_rule_batch,
    build_rule_table,
    count_features,
    load_feature,
    match_first_rule,
)

RULE = ("X0 的 了 X1 北大", "the X1 of X0 such peking university", "1-2 4-5 4-6")


def count_rule_features(table, lexicon=None, **settings):
    feature = create(SparseSettings(**{"spontaneous_words": ["The"], **settings}))
    return count_features(
        load_feature(feature, table, lexicon), feature.fire_rules(build_rule_batch(table))
    )


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("lexical", {"的 -> of": 1, "北大 -> peking": 1, "北大 -> university": 1}),
        ("fertility", {"source 0": 1, "source 1": 1, "source 2": 1, "target 0": 2, "target 1": 3}),
        ("rule_type", {"X-F-X-F -> E-X-E-X-E": 1}),
        ("reorder", {"WX1WX0W": 1}),
        ("spontaneous", {"the": 1}),
        ("bigram", {"such peking": 1, "peking university": 1}),
        ("frequency", {"4-8": 1}),
        ("word", {"the": 1, "of": 1, "such": 1, "peking": 1, "university": 1}),
    ],
)
def test_fire_rules_emits_each_kind(kind, expected):
    counts = count_rule_features(build_rule_table(RULE, count=5), kinds=[kind])
    assert counts == {f"{kind} {name}": count for name, count in expected.items()}


def test_rule_type_has_38_values():
    def iter_sides(gaps):
        for runs in product(["", "w w"], repeat=gaps + 1):
            if any(runs):
                yield " ".join(f"{run} X{i}" if i < gaps else run for i, run in enumerate(runs))

    rules = [
        (f, e, "")
        for n in range(3)
        for f in iter_sides(n)
        for e in iter_sides(n)
        if "X0  X1" not in f
    ]
    assert len(count_rule_features(build_rule_table(*rules), kinds=["rule_type"])) == 38


def test_fire_rules_beyond_initial_capacity_keeps_all_firings():
    links = " ".join(f"{source}-{target}" for source in range(5) for target in range(5))
    counts = count_rule_features(build_rule_table(("a b c d e", "a b c d e", links)))
    assert sum(name.startswith("lexical") for name in counts) == 25
    assert counts["fertility source 3+"] == counts["fertility target 3+"] == 5


def test_spontaneous_words_default_to_most_often_unaligned():
    def build_text(line):
        return build_text_from_tokens([line], [[Token(word, 0, 0) for word in line.split()]])

    links = Ragged.from_rows([[(0, 0)]], np.int16)
    lexicon = estimate_lexicon(build_text("的"), build_text("of the such such"), links)
    counts = count_rule_features(
        build_rule_table(RULE), lexicon, kinds=["spontaneous"], spontaneous_words=1
    )
    assert counts == {"spontaneous such": 1}


def test_topic_features_require_setting_and_document_topic():
    assert not isinstance(create(SparseSettings()), SparseSpanFeature)
    table = build_rule_table(("球", "ball", "0-0"))
    feature = load_feature(create(SparseSettings(with_topic=True, spontaneous_words=[])), table)
    firings = feature.fire_matches(match_first_rule(table, "球", topics=np.array([0.2, 0.8])))
    assert count_features(feature, firings) == {
        "word ball & topic 1": 1,
        "frequency 1-2 & topic 1": 1,
    }
    assert not len(feature.fire_matches(match_first_rule(table, "球")).keys)
