import pytest

from namt_core import Glossary, Settings
from namt_core.glossary_entries import Entry
from namt_core.text import Name
from namt_plugins.glossary_matchers.words.completion import complete_names
from namt_plugins.languages.chinese.tokenizer import ChineseTokenizer
from namt_plugins.languages.latin import LatinSettings
from namt_plugins.languages.latin.tokenizer import LatinTokenizer

CHINESE, ENGLISH = ChineseTokenizer(Settings()), LatinTokenizer(LatinSettings())


def match_entry(source, line, name_type=None, target="Target"):
    names = [Name(0, len(line), name_type)] if name_type else []
    return Glossary({source: target}).match(line, CHINESE if source > "z" else ENGLISH, names)


@pytest.mark.parametrize(
    ("source", "line", "name_type"),
    [
        ("武汉", "武汉市", "LOC"),
        ("武汉", "武汉市很大", None),
        ("武汉", "湖北省武汉市", "LOC"),
        ("广西", "廣西壯族自治區", "LOC"),
        ("阿里巴巴", "阿里巴巴集团", "ORG"),
        ("华为", "华为技术有限公司", "ORG"),
        ("苹果", "美国苹果公司", "ORG"),
        ("特朗普", "唐纳德·特朗普", "PER"),
        ("唐纳德", "唐纳德•特朗普", "PER"),
        ("安倍", "安倍晋三", "PER"),
        ("百度", "周一百度发布了财报", None),
        ("Trump", "Donald J. Trump", "PER"),
        ("Huawei", "Huawei Technologies Co.", "ORG"),
    ],
)
def test_match_before_suffix_or_in_personal_name_applies(source, line, name_type):
    [match] = match_entry(source, line, name_type)
    assert (match.end - match.start, match.type, match.skip_reason) == (len(source), name_type, "")


@pytest.mark.parametrize(
    ("source", "line", "name_type", "reason"),
    [
        ("百度", "温度是一百度", None, "starts inside '一百'"),
        ("千寻", "高达三千寻", None, "starts inside '三千'"),
        ("美的", "她是很美的人", None, "starts inside"),
        ("华为", "以中华为荣", None, "splits the word '中华'"),
        ("上海市", "上海市长来了", None, "splits the word '市长'"),
        ("北京", "北京大学", "ORG", "part of the name '北京大学'"),
        ("苏丹", "南苏丹共和国", "LOC", "part of the name"),
        ("几内亚", "赤道几内亚", "LOC", "part of the name"),
        ("张伟", "张伟明", "PER", "part of the name"),
        ("克里", "克里斯托夫", "PER", "part of the name"),
        ("约翰", "鲍里斯·约翰逊", "PER", "part of the name"),
        ("York", "New York Times", "ORG", "part of the name"),
        ("York", "New York City", "LOC", "part of the name"),
    ],
)
def test_match_across_words_or_in_other_name_is_skipped_with_reason(
    source, line, name_type, reason
):
    [match] = match_entry(source, line, name_type)
    assert reason in match.skip_reason


def test_match_inside_alphabetic_word_is_not_a_mention():
    assert match_entry("York", "a Yorker") == []


@pytest.mark.parametrize(
    ("source", "target", "line", "expected"),
    [
        ("华为", "Huawei Co., Ltd.", "华为公司发布", "华为公司"),
        ("华为", "Huawei", "华为公司发布", "华为"),
        ("吉林", "Jilin Province", "吉林市", "吉林"),
        ("纽约", "New York City", "纽约市长", "纽约"),
        ("Wuhan", "武汉市", "in Wuhan City today", "Wuhan City"),
    ],
)
def test_match_covers_suffix_that_target_already_has(source, target, line, expected):
    [match] = match_entry(source, line, target=target)
    assert line[match.start : match.end] == expected


def test_find_name_made_of_two_entries_applies_both():
    glossary = Glossary({"湖北": "Hupeh", "武汉": "Wuhan"})
    assert len(glossary.find("湖北武汉", CHINESE, [Name(0, 4, "LOC")])) == 2


def test_find_equivalent_sources_in_two_files_prefers_first():
    entries = [("华为", "A", "first"), ("ai", "A", "first"), ("華為", "B", "2"), ("AI", "B", "2")]
    glossary = Glossary.from_entries(Entry(s, t, origin=origin) for s, t, origin in entries)
    assert [span.target for span in glossary.find("華為和AI", CHINESE)] == ["A", "A"]


RENDERINGS = {
    "唐纳德·特朗普": "Donald Trump",
    "唐纳德": "Donald",
    "特朗普": "Donald Trump|Trump",
    "安倍晋三": "Shinzo Abe",
    "安倍": "Abe",
    "乔治·布什": "Bush",
    "乔治": "George",
    "布什": "Bush",
    "武汉市": "Wuhan City",
    "武汉": "Wuhan",
}


@pytest.mark.parametrize(
    ("name", "name_type", "entries", "expected"),
    [
        ("唐纳德·特朗普", "PER", {"特朗普": "Tramp"}, "Donald Tramp"),
        ("唐纳德·特朗普", "PER", {"特朗普": "Donald J. Trump"}, "Donald J. Trump"),
        ("唐纳德·特朗普", "PER", {"特朗普": "Tramp", "唐纳德": "Don"}, "Don Tramp"),
        ("安倍晋三", "PER", {"安倍": "Abé"}, "Shinzo Abé"),
        ("乔治·沃克·布什", "PER", {"沃克": "W."}, "George W. Bush"),
        ("乔治·布什", "PER", {"布什": "Busch"}, "George Busch"),
        ("武汉市", "LOC", {"武汉": "Woohan"}, "Woohan City"),
        ("华为公司", "ORG", {"华为": "Huawei"}, "Huawei"),
    ],
)
def test_complete_names_translates_other_parts_with_entry(name, name_type, entries, expected):
    names = [Name(0, len(name), name_type)]
    spans = Glossary(entries).find(name, CHINESE, names)
    [span] = complete_names(
        name,
        names,
        spans,
        lambda text, _: RENDERINGS[text].split("|") if text in RENDERINGS else [],
    )
    assert (span.target, span.type) == (expected, name_type)
