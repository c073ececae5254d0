import numpy as np
import pytest

from namt_core import Settings
from namt_core.corpus import NAME_PAIR, ParallelText
from namt_core.name_table import NameTable
from namt_core.preprocessing import prepare_document
from namt_core.text import Candidate
from namt_core.vocabulary import TYPE_WORDS
from namt_plugins.languages.chinese.tokenizer import ChineseTokenizer
from namt_toolkit.corpora.text_building import build_text_from_tokens
from namt_toolkit.names.candidates import merge_candidates
from namt_toolkit.names.matching import locate_name
from namt_toolkit.names.pair_counts import count_name_pairs
from support.named_system import NAMED, ListedTagger, get_translated_names, load_translator


@pytest.fixture(scope="module")
def directory(train_tiny):
    return train_tiny(*NAMED)


def test_name_table_count_ignores_qualifiers_and_case(tmp_path):
    tokenizer = ChineseTokenizer(Settings())
    sides = [["格鲁吉亚", "格魯吉亞", "格鲁吉亚"], ["Georgia (country)", "GEORGIA", "Georgia"]]
    source, target = (build_text_from_tokens(s, list(map(tokenizer.tokenize, s))) for s in sides)
    spans = [(i, 0, source.words.lengths[i], 0, target.words.lengths[i], 2, 1) for i in range(3)]
    text = ParallelText(source, target, np.zeros(3), ())
    count_name_pairs(text, np.array(spans, NAME_PAIR), tokenizer.normalize).save(tmp_path)
    table = NameTable.load(tmp_path)
    assert list(table) == [("格鲁吉亚", "Georgia", "LOC", 3)]
    assert table.renderings("格鲁吉亚") == [("Georgia", 3)]
    assert table.renderings("格鲁") == []


def test_locate_name_ignores_accents_and_punctuation():
    line = "Ｘi’an, Lu\u0308 Wei and Xian met LÜ-WEI’s son"
    assert [line[a:b] for a, b in locate_name("Lü Wei", line)] == ["Lu\u0308 Wei", "LÜ-WEI"]
    assert [line[a:b] for a, b in locate_name("Xi'an", line)] == ["Ｘi’an"]
    assert locate_name("Москва", "в Москва") == [(2, 8)]


def test_merge_candidates_sums_agreeing_translators():
    half, most = np.log(0.5), np.log(0.7)
    by_origin = {"a": [Candidate("X", most), Candidate("Yy", half)], "b": [Candidate("YY", half)]}
    assert [(r.text, round(r.support, 2)) for r in merge_candidates(by_origin)] == [
        ("Yy", 1.0),
        ("X", 0.7),
    ]


def test_propose_rare_name_as_type_and_frequent_name_as_words(directory):
    model = load_translator(directory, {"单晓峰": "PER", "中国": "LOC"}).model
    proposals = prepare_document(model, ["单晓峰访问了中国。"]).sentences[0].proposals
    seen_as = {p.words[0].text: p.words[0].lm_token for p in proposals if p.name}
    assert (seen_as["Shan Xiaofeng"], seen_as["China"]) == (TYPE_WORDS["PER"], "china")


def test_propose_skips_disabled_types(directory):
    model = load_translator(directory, {"单晓峰": "PER", "中国": "LOC"}, "names.types=[LOC]").model
    proposals = prepare_document(model, ["单晓峰访问了中国。"]).sentences[0].proposals
    assert {p.name.type for p in proposals if p.name} == {"LOC"}


def test_translate_low_confidence_name_uses_rules(directory):
    def translate_line(confidence):
        tagger = ListedTagger({"贸易": "LOC"}, confidence)
        return load_translator(directory, tagger).translate("双方讨论了贸易问题。")

    assert "trade" in translate_line(0.01)
    assert "Maoyi" not in translate_line(0.01)


@pytest.mark.parametrize(
    ("line", "names", "expected"),
    [
        ("曾志远", {"曾志远": "PER"}, ["Zeng Zhiyuan"]),
        ("曾明 35 仇小兰 12", {"曾明": "PER", "仇小兰": "PER"}, ["Zeng Ming", "Qiu Xiaolan"]),
        ("张三和陆一鸣访问了四川。", {"张三": "PER", "陆一鸣": "PER", "四川": "LOC"},
         ["Zhang San", "Lu Yiming", "Sichuan"]),
        ("王乾说", {"王乾": "PER"}, ["Wang Qian"]),
        ("張曉東说", {"張曉東": "PER"}, ["Zhang Xiaodong"]),
        ("赵明天气很好", {"赵明天": "PER"}, ["Zhao Mingtian"]),
        ("马克·F·史密斯说", {"马克·F·史密斯": "PER"}, ["Mark F. Smith"]),
        *((f"马克{dot}史密斯说", {f"马克{dot}史密斯": "PER"}, ["Mark Smith"]) for dot in "·・•"),
    ],
)  # fmt: skip
def test_translate_outputs_each_name_once(directory, line, names, expected):
    [(best,)] = load_translator(directory, names).stream([line])
    assert get_translated_names(best) == expected
    assert [best.text.count(name) for name in expected] == [1] * len(expected)


def test_translate_with_glossary_overrides_name_translators(directory):
    translator = load_translator(directory, {"曾志远": "PER"})
    [(best,)] = translator.stream(["曾志远访问了中国。"], glossary={"曾志远": "tsang C.Y."})
    assert best.text.startswith("tsang C.Y. visited")
    assert [(name.type, name.translator) for name in best.names] == [("PER", "glossary")]


def test_translate_digits_tagged_as_name_keeps_number(train_tiny):
    translator = load_translator(train_tiny(*NAMED), {"9": "LOC"})
    assert "September 27" in translator.translate("展览将于9月27日结束。")


def get_prepared_names(directory, line, types):
    sentence = prepare_document(load_translator(directory, types).model, [line]).sentences[0]
    return [(line[name.start : name.end], name.type) for name in sentence.names]


@pytest.mark.parametrize("separator", [" - ", " — ", "——", "丨"])
def test_propose_name_across_separator_is_split(directory, separator):
    name = f"河北日报{separator}德国作家协会"
    names = get_prepared_names(directory, f"{name}发表声明。", {name: "ORG"})
    assert names == [("河北日报", "ORG"), ("德国作家协会", "ORG")]


@pytest.mark.parametrize(("name", "name_type"), [("托马 - 托尼", "PER"), ("托马-托尼公司", "ORG")])
def test_propose_hyphenated_name_is_not_split(directory, name, name_type):
    assert get_prepared_names(directory, f"{name}来了。", {name: name_type}) == [(name, name_type)]


@pytest.mark.parametrize(("neighbor_type", "expected"), [("PER", "PER"), ("LOC", "ORG")])
def test_propose_name_enumerated_with_people_is_person(directory, neighbor_type, expected):
    types = {"单晓峰": "PER", "张钢": "ORG", "李建华": neighbor_type}
    assert ("张钢", expected) in get_prepared_names(directory, "单晓峰、张钢、李建华出席。", types)
