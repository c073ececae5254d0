import gzip

import pytest

from namt_core import Glossary, NamtError, Settings
from namt_core.markup import parse_markup
from namt_core.text import Name
from namt_plugins.languages.chinese.tokenizer import ChineseTokenizer
from namt_plugins.languages.latin import LatinSettings
from namt_plugins.languages.latin.tokenizer import LatinTokenizer

CHINESE, SWAHILI = ChineseTokenizer(Settings()), LatinTokenizer(LatinSettings(language="sw"))
EXPECTED_ENTRIES = [
    ("华为", "Huawei, Inc.", "ORG"),
    ("苹果", 'the "Big" Apple', None),
    ("微信", "", None),
]


def find_matches(entries, line, tokenizer=CHINESE, names=()):
    matches = Glossary(entries).find(line, tokenizer, names)
    return [(line[start:end], target) for start, end, target, _ in matches]


def read_entries(tmp_path, text, encoding="utf-8"):
    (tmp_path / "terms.csv").write_bytes(text.encode(encoding))
    return [entry[:3] for entry in Glossary.read(tmp_path / "terms.csv", encoding).entries]


@pytest.mark.parametrize(
    "text",
    [
        '华为,"Huawei, Inc.",ORG\n苹果,"the ""Big"" Apple"\n微信,\n',
        '\ufeffsource,target,type\r\n华为,"Huawei, Inc.",org\r\n,,\r\n'
        '苹果,"the ""Big"" Apple",\r\n微信,,',
        '华为\tHuawei, Inc.\tORG\n\n苹果\tthe "Big" Apple\n微信\n',
        '"华为"\t"Huawei, Inc."\t"ORG"\n苹果\t"the ""Big"" Apple"\t\n微信\t\t\n',
        '华为;Huawei, Inc.;Organization\n苹果;"the ""Big"" Apple";\n微信;;\n',
        ' 华为 , "Huawei, Inc." , ORG \n苹果\u3000,"the ""Big"" Apple"\n微信 ,\n微信,\n',
        '中文\t英文\t类型\n华为\tHuawei, Inc.\tORG\n苹果\tthe "Big" Apple\n微信\t\n',
        'Our terms,,,\nCount,Target,Source,Type\n3,"Huawei, Inc.",华为,ORG\n'
        '1,"the ""Big"" Apple",苹果,\n1,,微信,\n',
    ],
)
def test_read_format_variants_returns_same_entries(tmp_path, text):
    assert read_entries(tmp_path, text) == EXPECTED_ENTRIES


def test_read_language_name_in_first_row_is_entry(tmp_path):
    assert read_entries(tmp_path, "中文,Chinese\n") == [("中文", "Chinese", None)]


def test_read_supports_gbk_and_gzip(tmp_path):
    assert read_entries(tmp_path, "华为,Huawei\n", "gbk") == [("华为", "Huawei", None)]
    with pytest.raises(NamtError, match=r"terms\.csv, line 1.*--encoding"):
        Glossary.read(tmp_path / "terms.csv")
    (tmp_path / "terms.tsv.gz").write_bytes(gzip.compress("华为\tHuawei".encode()))
    assert len(Glossary.read(tmp_path / "terms.tsv.gz")) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("华为,Huawei\n\n华为,HW\n", "line 3.*'HW'.*line 1.*'Huawei'"),
        ("华为,Huawei, Inc.\n", "line 1.*not a type.*quotes"),
        ("华为,Huawei,ORG,big\n", "line 1.*more cells"),
        ("微信,WeChat\n华为，Huawei\n", "line 2.*one cell"),
        ("source,type\n华为,ORG\n", "line 1.*no target column"),
        ("华为 Huawei\n", "line 1.*one cell"),
        ('微信,WeChat\n华为,"Huawei\n苹果,Apple\n', "line 2.*not CSV"),
        ('华为,"Hua\nwei"\n', "line 1.*line break"),
        ("微信,WeChat\n,Huawei\n", "line 2.*source is empty"),
    ],
)
def test_read_invalid_row_reports_line_number(tmp_path, text, message):
    with pytest.raises(NamtError, match=rf"terms\.csv, {message}"):
        read_entries(tmp_path, text)


def test_from_rows_invalid_row_reports_row_number():
    with pytest.raises(NamtError, match=r"row 2.*as text"):
        Glossary.from_rows([("华为", "Huawei"), "ab"])
    with pytest.raises(NamtError, match=r"row 2.*row 1"):
        find_matches({"华为": "Huawei", "華為": "HW"}, "华为")


def test_find_overlapping_entries_prefers_longest():
    entries = {"北京": "Peking", "北京大学": "PKU", "大学": "uni"}
    assert find_matches(entries, "北京大学在北京") == [("北京大学", "PKU"), ("北京", "Peking")]


def test_find_inside_word_name_or_url_does_not_match():
    assert find_matches({"华为": "Huawei"}, "以中华为荣") == []
    assert find_matches({"北京": "Peking"}, "北京大学", names=[Name(0, 4, "ORG")]) == []
    assert find_matches({"example": "X", "b": "Y"}, "<b>见</b> https://example.org/a") == []
    assert find_matches({"New York": "NYC"}, "a New Yorker", SWAHILI) == []


def test_find_with_name_or_long_entry_overrides_segmentation():
    assert find_matches({"华为": "Huawei"}, "其中华为最大", names=[Name(2, 4, "ORG")])
    assert find_matches({"赵明天": "Z"}, "赵明天气很好")
    assert find_matches({"北京": "Peking"}, "北京大学", names=[Name(0, 4, "ORG", confidence=0.3)])
    assert find_matches({"北京": "Peking"}, "北京大学") == [("北京", "Peking")]


def test_find_normalizes_variants_and_copies_empty_target():
    entries = {"华为": "Huawei", "ＡＢＣ新闻": "ABC News", "马克·吐温": "Twain", "微信": ""}
    line = "華為和ABC新聞和马克・吐温和微\u200b信"
    assert [target for _, target in find_matches(entries, line)] == [
        "Huawei",
        "ABC News",
        "Twain",
        "微\u200b信",
    ]


def test_find_is_case_sensitive_only_for_capitalized_source():
    entries = {"bunge": "Parliament", "Simba": "Simba SC", "Dar es Salaam": "Dar"}
    line = "Bunge la Dar  es\xa0Salaam: simba, Simba, SIMBA"
    targets = [target for _, target in find_matches(entries, line, SWAHILI)]
    assert targets == ["Parliament", "Dar", "Simba SC", "Simba SC"]


def test_parse_markup_removes_markup_and_keeps_other_tags():
    line, forced = parse_markup(
        '<b>好</b><n translation="AT&amp;T" type="org"> 电信 </n>'
        "<np translation='a||b' prob='0.1||0.9'>甲</np>"
    )
    assert line == "<b>好</b> 电信 甲"
    assert [(line[f.start : f.end], f.target, f.type) for f in forced] == [
        ("电信", "AT&T", "ORG"),
        ("甲", "b", None),
    ]


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('english="Huawei"', "Huawei"),
        ('translation="a" english="b" prob="0.1||0.9"', "b"),
        ('translation="x?a=1&region=2&copy=3&notes;"', "x?a=1&region=2&copy=3&notes;"),
        ('translation="&reg; &#124; &#x41; &amp;lt;"', "® | A &lt;"),
    ],
)
def test_parse_markup_attribute_gives_target(attributes, expected):
    assert parse_markup(f"<n {attributes}>甲</n>") == ("甲", [(0, 1, expected, None)])


@pytest.mark.parametrize(
    "line",
    [
        '<n translation="a">甲',
        "<n translation=a>甲</n>",
        '<n translation="a"></n>',
        '<n translation="a"><n translation="b">甲</n></n>',
        '<n translation="a||b" prob="1">甲</n>',
    ],
)
def test_parse_markup_malformed_input_raises(line):
    with pytest.raises(NamtError, match="markup at character 1"):
        parse_markup(line)


@pytest.mark.parametrize("decoder", ["hiero", "phrase"])
def test_translate_without_tagger_outputs_forced_targets_verbatim(
    train_tiny, run_namt, tmp_path, decoder
):
    model = train_tiny() if decoder == "hiero" else train_tiny("decoder=phrase")
    (tmp_path / "terms.tsv").write_text("马丁\teMartin ||| [X] (jr)\n中国\t\n", "utf-8")
    result = run_namt(
        "translate", model, "--glossary", tmp_path / "terms.tsv", stdin="马丁访问了中国。"
    )
    assert result.out.startswith("eMartin ||| [X] (jr) visited 中国")
    markup_line = '<n translation="iMartin">马丁</n>访问了中国。'
    assert run_namt("translate", model, "--markup", stdin=markup_line).out.startswith(
        "iMartin visited"
    )
