from math import exp

import pytest

from namt_core.storage.model_directory import load_model
from namt_plugins.name_translators.pinyin import origin
from support.named_system import NAMED, translate_name


@pytest.fixture(scope="module")
def pinyin(train_tiny):
    return load_model(train_tiny(*NAMED)).get_component("name_translator.pinyin")


@pytest.mark.parametrize(
    "case",
    [
        "PER 单国强 Shan Guoqiang",
        "PER 曾小平 Zeng Xiaoping",
        "PER 仇保华 Qiu Baohua",
        "PER 解长乐 Xie Changle",
        "PER 欧阳明 Ouyang Ming",
        "PER 尉迟文静 Yuchi Wenjing",
        "PER 吕长安 Lü Chang'an",
        "PER 陈方美玉 Chen Fang Meiyu",
        "PER 王某某 Wang",
        "PER 老王 Lao Wang",
        "PER 单女士 Ms. Shan",
        "LOC 西安 Xi'an",
        "LOC 陕西省 Shaanxi Province",
        "LOC 六安市 Lu'an City",
        "LOC 单县 Shan County",
        "LOC 长兴镇 Changxing Town",
        "LOC 镇江 Zhenjiang",
    ],
)
def test_translate_chinese_name_returns_pinyin(pinyin, case):
    name_type, name, expected = case.split(" ", 2)
    assert pinyin.translate(name, name_type, 1)[0].text == expected


def test_translate_with_umlaut_setting_changes_spelling(train_tiny):
    setting = "names.translators=[{use: pinyin, umlaut: yu}]"
    assert translate_name(train_tiny(*NAMED), "pinyin", "吕明", "PER", setting) == ["Lyu Ming"]


def test_translate_foreign_name_with_chinese_surname_has_low_probability(pinyin):
    def compute_probability(name):
        return sum(exp(candidate.score) for candidate in pinyin.translate(name, "PER", 1))

    assert compute_probability("马建国") > 0.5 > compute_probability("马尔斯")
    assert compute_probability("马克·史密斯") == compute_probability("Smith") == 0


def test_train_classifier_separates_examples():
    names = [("甲丙", True), ("乙丙", False)] * 10
    weights = origin.train_classifier(
        [(origin.extract_word_features(name), label) for name, label in names]
    )
    odds = [
        origin.compute_log_odds(origin.extract_word_features(name), weights)
        for name in ("甲丁", "乙丁")
    ]
    assert odds[0] > 0 > odds[1]
