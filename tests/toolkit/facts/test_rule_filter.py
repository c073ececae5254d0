import numpy as np
import pytest

from namt_core.lexicon import Lexicon, pack_pair_keys
from namt_core.vocabulary import Vocabulary
from namt_toolkit.facts.rule_filter import RuleFilter
from namt_toolkit.facts.word_classes import get_word_classes
from support.rule_table_builder import build_rule_table

PROPER_NOUNS = {"beijing", "shanghai", "china", "british", "i", "tuvalu", "ritter", "nairobi"}
LINK_COUNTS = {
    ("上海", "shanghai"): 200,
    ("北京", "beijing"): 500,
    ("首都", "beijing"): 1,
    ("首都", "capital"): 80,
    ("盛大", "beijing"): 1,
    ("中国", "china"): 900,
    ("我国", "china"): 6,
    ("我国", "country"): 9,
    ("我国", "our"): 1,
    ("英", "british"): 20,
    ("英国", "british"): 900,
    ("英航", "british"): 1,
    ("里", "ritter"): 1,
    ("里", "in"): 900,
    ("特", "ritter"): 1,
    ("特", "special"): 900,
    ("五", "five"): 90,
    ("五", "5"): 20,
    ("三", "three"): 90,
    ("年", "2019"): 40,
    ("月", "july"): 40,
    ("两", "two"): 90,
    ("tano", "five"): 9,
    ("watu", "people"): 9,
    ("mji", "city"): 9,
    ("nairobi", "nairobi"): 9,
}


def create_filter(*rules, source="zh", target="en"):
    """Filter (source, target) rules under a lexicon whose ids differ from the table's."""
    sources, targets = Vocabulary(), Vocabulary()
    ids = np.array([(sources.add(s), targets.add(t)) for s, t in LINK_COUNTS])
    counts, keys = np.array(list(LINK_COUNTS.values())), pack_pair_keys(*ids.T)
    order = np.argsort(keys)
    forward, backward = ((counts / np.bincount(side, counts)[side])[order] for side in ids.T)
    return RuleFilter(
        build_rule_table(*[(*rule, "") for rule in rules]),
        Lexicon(sources, targets, keys[order], forward, backward),
        get_word_classes(source),
        get_word_classes(target),
        PROPER_NOUNS.__contains__,
    )


def is_rejected(*rule, **languages):
    return create_filter(rule, **languages).find_rejected(np.array([0])).item()


REJECTED_RULES = [
    ("约 X0", "about $ X0"),
    ("X0 元", "X0 dollars"),
    ("X0 美元", "X0 yuan"),
    ("突破 X0", "exceed rmb1 X0"),
    ("X0 欧元", "£ X0"),
    ("造成 X0", "killed X0"),
    ("X0 受伤", "X0 died"),
    ("X0 死亡", "X0 injured"),
    ("X0 死亡", "X0"),
    ("X0 欧元", "X0"),
    ("X0 万", "X0 million"),
    ("万 X0", "thousand X0"),
    ("三 年", "five years"),
    ("今 年", "2019"),
    ("本 月", "july"),
    ("月 下旬", "late july"),
    ("上海 盛大", "shanghai and beijing"),
    ("首都", "beijing"),
    ("里 X0", "ritter X0"),
    ("卖 不 出", "sold out"),
    ("没有", "have"),
    ("不 X0", "united X0"),
    ("尚未 X0", "still X0"),
    ("不 吃 不 喝", "not eat and drink"),
    ("X0 不 X1", "X0 X1 not"),
    ("不 X0", "no , X0"),
    ("永远", "never"),
]
ACCEPTED_RULES = [
    ("X0 美元", "$ X0"),
    ("X0 港元", "X0 dollars"),
    ("X0 元", "X0 yuan"),
    ("X0 丧命", "X0 killed"),
    ("死亡率", "mortality"),
    ("数百万", "millions of"),
    ("五 年", "5 years"),
    ("两 国", "two countries"),
    ("这 个", "this one"),
    ("我国", "china"),
    ("英航", "british airways"),
    ("里 特", "ritter"),
    ("首都", "beijing/LOC"),
    ("图瓦卢", "tuvalu"),
    ("首都", "i like the capital"),
    ("卖 不 出", "unsold"),
    ("未能 X0", "failed to X0"),
    ("X0 不 X1", "X0 does not X1"),
    ("去 不 去", "go"),
    ("会 不会", "will"),
    ("不同", "different"),
    ("不得不", "have to"),
    ("缺乏", "do not have"),
]


def test_find_rejected_on_one_batch_separates_changed_and_kept_facts():
    rules = REJECTED_RULES + ACCEPTED_RULES
    groups = np.random.default_rng(0).permutation(len(rules))
    rejected_groups = groups[create_filter(*rules).find_rejected(groups)]
    assert [rules[group] for group in sorted(rejected_groups)] == REJECTED_RULES


def test_find_rejected_without_source_word_classes_uses_only_the_lexicon():
    assert is_rejected("watu", "five people", source="sw")
    assert is_rejected("mji", "nairobi city", source="sw")
    assert not is_rejected("watu tano", "five people", source="sw")
    assert not is_rejected("hakuna", "there is no", source="sw")


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [("not good", "好", True), ("not good", "不 好", False), ("injured", "死亡", True)],
)
def test_find_rejected_from_english_uses_the_same_classes(source, target, expected):
    assert is_rejected(source, target, source="en", target="zh-TW") == expected


def test_has_word_with_only_rejected_rules_is_false_unless_single_character():
    rule_filter = create_filter(
        ("盛大", "beijing"), ("不掉", "."), ("未", "yes"), ("上海", "shanghai")
    )
    words = ["盛大", "不掉", "未", "上海", "鼗"]
    assert [word for word in words if rule_filter.has_word(word)] == ["未", "上海"]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [("共有", "more than", True), ("超过", "more than", False), ("死伤", "injuries", True)],
)
def test_find_rejected_added_comparison_or_narrowed_casualty_word(source, target, expected):
    assert is_rejected(source, target) == expected
