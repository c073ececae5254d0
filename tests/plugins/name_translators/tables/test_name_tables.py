import pytest

from namt_core import NamtError, Settings
from namt_plugins.name_translators.tables import cldr
from namt_plugins.name_translators.tables.lists import Copier
from support.named_system import NAMED, translate_name


def train_with_dictionary(train_tiny, path, text):
    path.write_text(text, "utf-8")
    dictionary = f"{{use: dictionary, cedict: false, cldr: false, files: ['{path}']}}"
    return train_tiny(*NAMED, f"names.translators=[{dictionary}]")


def test_mined_translate_returns_exact_matches_only(train_tiny):
    assert translate_name(train_tiny(*NAMED), "mined", "北京", "LOC") == ["Beijing"]
    assert translate_name(train_tiny(*NAMED), "mined", "北", "LOC") == []


@pytest.mark.parametrize(
    ("name", "name_type", "expected"),
    [
        ("西和县", "LOC", "Xihe County"),
        ("西和", "LOC", "Xihe"),
        ("开普敦", "LOC", "Cape Town"),
        ("契诃夫", "PER", "Chekhov"),
        ("同济大学", "ORG", "Tongji University"),
    ],
)
def test_dictionary_cedict_entry_returns_name_without_gloss(train_tiny, name, name_type, expected):
    assert translate_name(train_tiny(*NAMED), "dictionary", name, name_type)[0] == expected


def test_dictionary_file_strips_qualifiers_and_prefers_matching_type(train_tiny, tmp_path):
    rows = "格魯吉亞,Georgia (country)\n乔丹,Jordan River,LOC\n乔丹,Jordan,PER\n"
    directory = train_with_dictionary(train_tiny, tmp_path / "names.csv", rows)
    assert translate_name(directory, "dictionary", "格鲁吉亚", "LOC") == ["Georgia"]
    assert translate_name(directory, "dictionary", "乔丹", "PER") == ["Jordan", "Jordan River"]


def test_dictionary_row_without_target_reports_line(train_tiny, tmp_path):
    with pytest.raises(NamtError, match=r"names\.csv, line 2"):
        train_with_dictionary(train_tiny, tmp_path / "names.csv", "乔丹,Jordan\n北京,\n")


def test_cldr_extract_locations_supports_known_languages_only():
    assert ("Misri", "Egypt", "LOC") in dict(cldr.extract_locations("sw", "en"))
    assert not list(cldr.extract_locations("qqq", "en"))


def test_copier_requires_capitals_and_penalizes_lowercase_words():
    copy = Copier(Settings()).translate
    (whole,), (mixed,) = copy("Dar Salaam", "LOC", 1), copy("Benki ya Dunia", "ORG", 1)
    assert whole.text == "Dar Salaam"
    assert whole.score > mixed.score
    assert copy("北京", "LOC", 1) == []
