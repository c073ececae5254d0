import logging
from pathlib import Path

import pytest

from namt_core import Glossary, NamtError
from namt_toolkit.glossaries.files import open_glossaries
from namt_toolkit.glossaries.scripts import guess_languages

CASES = Path(__file__).with_name("cases")
ENCODINGS = {"gbk.csv": "gbk", "utf16.txt": "utf-16"}
ZH_EN, EN_ZH = ("zh", "en"), ("en", "zh")
EXPECTED = {"华为": "Huawei", "深圳": "Shenzhen"}
DIRECTIONS = [
    (None, EXPECTED),
    (ZH_EN, EXPECTED),
    (guess_languages(["华为在深圳。"]), EXPECTED),
    (EN_ZH, {"Huawei": "华为", "Shenzhen": "深圳"}),
    (guess_languages(["Huawei is here."]), {"Huawei": "华为", "Shenzhen": "深圳"}),
]


def get_targets(glossary):
    return {entry.source: entry.target for entry in glossary.entries}


@pytest.fixture
def read_text(tmp_path):
    def read_text(text, languages=ZH_EN, name="terms.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return Glossary.read(tmp_path / name, languages=languages)

    return read_text


@pytest.fixture
def get_log(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("namt"), "propagate", True)
    caplog.set_level(logging.INFO, "namt")
    return lambda: caplog.text


@pytest.mark.parametrize(
    "name", sorted(path.name for path in CASES.iterdir() if "line_break" not in path.name)
)
def test_read_exported_file_gives_same_entries_in_each_direction(name):
    for languages, expected in DIRECTIONS:
        glossary = Glossary.read(CASES / name, ENCODINGS.get(name, "utf-8"), languages)
        assert get_targets(glossary) == expected, languages


@pytest.mark.parametrize(
    "text",
    [
        "zh-CN,fr-FR,en_US\n华为,Houawei,Huawei\n深圳,Chenjen,Shenzhen",
        "French,English (US),Chinese (Simplified)\nHouawei,Huawei,华为\nChenjen,Shenzhen,深圳",
        "Company,Rendering\n华为,Huawei\n深圳,Shenzhen",
        "繁体,简体,English\n華為,华为,Huawei\n深圳,深圳,Shenzhen",
        "zh-CN,en-US,华为,Huawei\nzh-CN,en-US,深圳,Shenzhen",
        "Chinese,English,Locked\n华为,Huawei,no\n深圳,Shenzhen,no",
        "Term,Term type,Translation\n华为,full form,Huawei\n深圳,,Shenzhen",
        "Chinese,English,Forbidden\n华为,Huawei,false\n深圳,Shenzhen,false",
        "CN,EN\n华为,Huawei\n深圳,Shenzhen",
        "SourceTerm,target_term,Created by\n华为,Huawei,Ann\n深圳,Shenzhen,Bo",
        "源语言,目标语言\n华为,Huawei\n深圳,Shenzhen",
        "編號,中文名稱,拼音,英文譯名,來源\n1,华为,huawei,Huawei,新华社\n2,深圳,shenzhen,Shenzhen,",
        "Term,Translation,Source\n华为,Huawei,新华社\n深圳,Shenzhen,维基",
        "Chinese,English definition,English term\n华为,a firm,Huawei\n深圳,a city,Shenzhen",
        "English,Chinese\n华为,Huawei\n深圳,Shenzhen",
        "source,target\nHuawei,华为\nShenzhen,深圳",
        "客户叫法,我方叫法\n华为,Huawei\n深圳,Shenzhen",
        "Client,Acme\nDate,2024\n\n中文,英文\n华为,Huawei\n中文,英文\n深圳,Shenzhen",
        "术语表\n华为,Huawei\n深圳,Shenzhen",
        "sep=;\n华为;Huawei\n深圳;Shenzhen",
        ",,\n,中文,英文\n,华为,Huawei\n,深圳,Shenzhen",
        "1,华为,Huawei\n2,深圳,Shenzhen",
        "华为,approved,Huawei\n深圳,draft,Shenzhen",
        "华为,Huawei,公司\n深圳,Shenzhen,广东的城市",
        "华为,Huawei\nShenzhen,深圳",
        "华为,Huawei,zh,en,0.9\nShenzhen,深圳,en,zh,0.8\n华为,Houawei,zh,fr,0.7",
        "Source,Target,Target language\n华为,Huawei,English\n"
        "深圳,Shenzhen,English\n深圳,Chenjen,French",
        "中文,英文\n华为,Huawei\n二、地点,\n深圳,Shenzhen",
        "中文,英文\n手机厂商,\n华为,Huawei\n南方,\n深圳,Shenzhen",
        "类别,中文,英文\n厂商,,\n,华为,Huawei\n,深圳,Shenzhen",
        "中文,英文,类型\n华为,Huawei,厂商\n深圳,Shenzhen,other",
        '中文\t英文\t备注\n华为\tHuawei\t"two\nlines"\n深圳\tShenzhen\t',
    ],
)
def test_read_table_layout_gives_same_entries_in_each_direction(read_text, text):
    for languages, expected in DIRECTIONS[:4]:
        assert get_targets(read_text(text, languages)) == expected, languages


@pytest.mark.parametrize(
    "text",
    [
        "English,Swahili\nFrance,Ufaransa",
        "sw,en\nUfaransa,France",
        "target,source\nFrance,Ufaransa",
        "Ufaransa,France",
        "France,Ufaransa,EN,SW",
    ],
)
def test_read_languages_of_one_script_follows_headings_then_order(read_text, text):
    assert get_targets(read_text(text, ("sw", "en"))) == {"Ufaransa": "France"}


@pytest.mark.parametrize("row", ["来源,Source", "名称,Name", "英文,English", "WTO,World Trade Org"])
def test_read_first_row_of_heading_words_is_entry(read_text, row):
    assert len(read_text(f"{row}\n华为,Huawei")) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "中文,English (old),English (new)\n华为,Wahway,Huawei",
            "line 1.*ambiguous.*Wahway.*Huawei",
        ),
        ("中文,type\n华为,ORG", "line 1.*no target column"),
        ("Xinhua,华为,Huawei", "line 1.*ambiguous"),
        ("华为\thua wei\tHuawei", "line 1.*ambiguous"),
        ("Chinese,French\n华为,Houawei", "line 1.*no target column.*zh to en"),
        ("Haus,house,DE,EN", "line 1.*no row is for zh to en"),
        ("中文,英文\n华为,#N/A", "line 2.*error value"),
        ("中文,英文\n华为,Huawei, Inc.", "line 2.*more cells"),
        ("source,target,type\n华为,Huawei, Inc.", "line 2.*not a type"),
        ('中文\t英文\n华为\t"Huawei\nTechnologies"', "line 2.*line break"),
    ],
)
def test_read_ambiguous_table_raises_with_cause(read_text, text, message):
    with pytest.raises(NamtError, match=rf"terms\.csv, {message}"):
        read_text(text)


def test_read_forms_assigns_each_to_its_language(read_text):
    text = (
        "中文,英文,别名,禁用译法,简称,备注,状态\n"
        "北京大学,Peking University,燕园; Peking Univ.,Beijing University,北大|PKU,official,\n"
        "北京大学,Beida,,,,,deprecated\n"
    )
    entry, variant, short = read_text(text).entries
    assert entry[4:8] == (("Peking Univ.",), ("Beijing University", "Beida"), "PKU", "official")
    assert (variant[:2], short[:2]) == (("燕园", "Peking University"), ("北大", "PKU"))
    assert get_targets(read_text(text, EN_ZH))["PKU"] == "北大"


def test_read_row_flagged_as_forbidden_adds_forbidden_target(read_text):
    [entry] = read_text("Chinese,English,Forbidden\n华为,Wahway,TRUE\n华为,Huawei,FALSE").entries
    assert (entry.target, entry.forbidden) == ("Huawei", ("Wahway",))


def test_read_reversed_table_with_repeated_source_keeps_first(read_text):
    [entry] = read_text("美国,USA\n美利坚,USA\n微信,", EN_ZH).entries
    assert (entry.source, entry.target, entry.variants) == ("USA", "美国", ("美利坚",))


def test_select_languages_reorients_glossary_read_without_languages(read_text):
    assert get_targets(read_text("Huawei,华为", None).select_languages(EN_ZH)) == {"Huawei": "华为"}
    glossary = Glossary({"Huawei": "华为"})
    assert glossary.select_languages(ZH_EN) is glossary


def test_read_logs_columns_and_skipped_rows(get_log):
    Glossary.read(CASES / "status_column.csv")
    assert "2 entries (source: column 1 'Chinese'; target: column 3 'English'" in get_log()
    Glossary.read(CASES / "section_rows.csv")
    assert "2 rows skipped as a section title" in get_log()


def test_open_glossaries_applies_each_encoding_and_prefers_first_file(tmp_path):
    (tmp_path / "client.csv").write_text("华为,HUAWEI", "utf-16")
    paths = [tmp_path / "client.csv", CASES / "gbk.csv"]
    glossary = open_glossaries(paths, ["utf-16", "gbk"], "utf-8", ZH_EN)
    assert get_targets(glossary) == {"华为": "HUAWEI", "深圳": "Shenzhen"}
    with pytest.raises(NamtError, match=r"gbk\.csv, line 1.*--glossary-encoding gbk"):
        open_glossaries(paths[1:], None, "utf-8", ZH_EN)
    with pytest.raises(NamtError, match="2 --glossary-encoding options for 1"):
        open_glossaries(paths[1:], ["gbk", "gbk"], "utf-8", ZH_EN)


def test_translate_reports_columns_applied_entries_and_skipped_mentions(train_tiny, run_namt):
    options = "--glossary", CASES / "gbk.csv", "--glossary-encoding", "gbk"
    result = run_namt("translate", train_tiny(), *options, stdin="深圳市以中华为荣。")
    assert "Shenzhen" in result.out and "Huawei" not in result.out
    assert "read 2 entries (source: column 1; target: column 2)" in result.err
    assert "gbk.csv, line 1: skipped '华为' in '深圳市以中华为荣。': it splits" in result.err
    assert "1 of 2 entries applied" in result.err


def test_check_strict_with_target_first_glossary_fails(run_namt, tmp_path):
    (tmp_path / "zh").write_text("华为发布了手机。\n", "utf-8")
    (tmp_path / "en").write_text("Wahway released a phone.\n", "utf-8")
    files = "--source", tmp_path / "zh", "--translation", tmp_path / "en"
    result = run_namt("check", *files, "--glossary", CASES / "target_first.csv", "--strict")
    assert result.status == 3
