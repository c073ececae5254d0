import pytest

from namt_core import NamtError
from namt_core.storage.model_directory import load_model
from namt_core.text import Name
from support.named_system import NAMED, translate_name

SOURCES = [f"{a}{b}堡" for a in "阿巴卡达法加哈" for b in "拉马纳帕萨塔瓦"]


def train_with_lists(train_tiny, directory, lists, *overrides):
    paths = [directory / f"{index}.tsv" for index in range(len(lists))]
    for path, rows in zip(paths, lists, strict=True):
        path.write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
    quoted = ", ".join(f"'{path}'" for path in paths)
    dictionary = f"{{use: dictionary, cedict: false, well_known: false, lists: [{quoted}]}}"
    return train_tiny(*NAMED, f"names.translators=[{dictionary}]", *overrides)


def test_dictionary_prefers_list_that_agrees_with_others(train_tiny, tmp_path):
    agreed = [(source, f"Town{index}", "LOC") for index, source in enumerate(SOURCES)]
    noisy = [(source, f"Noise{index}", "LOC") for index, source in enumerate(SOURCES)]
    lists = [[*noisy, ("洛诺堡", "Aaburg", "LOC")], [*agreed, ("洛诺堡", "Zeburg", "LOC")], agreed]
    directory = train_with_lists(train_tiny, tmp_path, lists)
    assert translate_name(directory, "dictionary", "洛诺堡", "LOC") == ["Zeburg", "Aaburg"]


def test_dictionary_prefers_target_that_is_frequent_in_text(train_tiny, tmp_path):
    (tmp_path / "news.en").write_text("She flew to Port Zeburg, not port aaburg.\n" * 30, "utf-8")
    rows = [("洛诺堡", "Port Aaburg", "LOC"), ("洛诺堡", "Port Zeburg", "LOC")]
    monolingual = f"data.monolingual.news.file={tmp_path / 'news.en'}"
    directory = train_with_lists(train_tiny, tmp_path, [rows], monolingual)
    assert translate_name(directory, "dictionary", "洛诺堡", "LOC")[0] == "Port Zeburg"


def test_dictionary_derives_surnames_and_reads_regional_forms(train_tiny, tmp_path):
    rows = [("安娜·洛诺娃", "Anna Lonova", "?", "Q1"), ("洛诺娃州", "Lōnovia", "LOC", "")]
    directory = train_with_lists(train_tiny, tmp_path, [rows])
    assert translate_name(directory, "dictionary", "洛诺娃", "PER")[0] == "Lonova"
    assert translate_name(directory, "dictionary", "洛诺娃", "LOC")[0] == "Lonovia"
    assert translate_name(directory, "dictionary", "纽西兰", "LOC") == ["New Zealand"]
    dictionary = load_model(directory).get_component("name_translator.dictionary")
    assert [entry.source for entry in dictionary.find_sources("ANNA-LONOVA")] == ["安娜·洛诺娃"]


def test_dictionary_list_row_without_tab_reports_line(train_tiny, tmp_path):
    with pytest.raises(NamtError, match=r"0\.tsv, line 2"):
        train_with_lists(train_tiny, tmp_path, [[("洛诺堡", "Zeburg"), ("洛诺堡,Zeburg",)]])


def test_dictionary_cedict_gloss_yields_alternative_and_acronym(train_tiny):
    assert "Qeshqer" in translate_name(train_tiny(*NAMED), "dictionary", "喀什", "LOC")
    assert "ICAO" in translate_name(train_tiny(*NAMED), "dictionary", "国际民航组织", "ORG")


@pytest.fixture
def user_list_model(train_tiny):
    return train_tiny(*NAMED, "names.translators=[user_lists, mined, dictionary, pinyin]")


def test_user_lists_outrank_other_translators_without_training(
    user_list_model, tmp_path, monkeypatch
):
    (tmp_path / "places.csv").write_text("北京,Peking\n北京,Peiping\n", "utf-8")
    (tmp_path / ".~lock.places.csv").write_bytes(b"\xff")
    monkeypatch.setenv("NAMT_NAME_LISTS", str(tmp_path))
    ranker = load_model(user_list_model).name_proposer.open_document(["在北京"], [[]])
    candidates = ranker.rank_mention(0, Name(1, 3, "LOC")).candidates
    assert [candidate.text for candidate in candidates[:3]] == ["Peking", "Peiping", "Beijing"]


def test_user_lists_missing_path_names_the_variable(user_list_model, tmp_path, monkeypatch):
    monkeypatch.setenv("NAMT_NAME_LISTS", str(tmp_path / "absent.csv"))
    with pytest.raises(NamtError, match=r"NAMT_NAME_LISTS: .*absent\.csv"):
        translate_name(user_list_model, "user_lists", "北京", "LOC")


def test_dictionary_matches_company_with_or_without_legal_form(train_tiny, tmp_path):
    directory = train_with_lists(
        train_tiny, tmp_path, [[('"洛诺乳业"', '"Lono Dairy Co., Ltd."', "ORG")]]
    )
    for name in ("洛诺乳业", "洛诺乳业股份有限公司"):
        assert translate_name(directory, "dictionary", name, "ORG") == ["Lono Dairy"]
