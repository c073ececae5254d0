import pytest
from hypothesis import given
from hypothesis import strategies as st

from namt_core.sorted_rows import SortedRows
from namt_core.storage.model_directory import load_model
from namt_plugins.name_translators.org_chunks.patterns import estimate_patterns
from support.named_system import NAMED, translate_name


@pytest.fixture(scope="module")
def translator(train_tiny):
    return load_model(train_tiny(*NAMED)).get_component("name_translator.org_chunks")


@pytest.mark.parametrize(
    "case",
    [
        "ORG 河北省环境科学研究院 Hebei Academy of Environmental Sciences",
        "ORG 苏州恒泽电子有限公司 Suzhou Hengze Electronic Co., Ltd.",
        "ORG 福建省文化和旅游厅 Fujian Provincial Department of Culture and Tourism",
        "ORG 德国作家协会 German Writers Association",
        "ORG 北京大学物理系 Peking University Department of Physics",
        "ORG 中国驻法国大使馆 China Embassy in France",
        "ORG ABB集团 ABB Group",
        "LOC 福建省厦门市 Xiamen City, Fujian Province",
        "LOC 厦门国际机场 Xiamen International Airport",
        "LOC 苏浙皖 Jiangsu-Zhejiang-Anhui",
    ],
)
def test_translate_compound_name_reorders_chunks(translator, case):
    name_type, name, expected = case.split(" ", 2)
    assert translator.translate(name, name_type, 1)[0].text == expected


FRAGMENTS = [
    "河北",
    "省",
    "市",
    "盟",
    "驻",
    "和",
    "大学",
    "环境",
    "公司",
    "部",
    "A ",
    "(",
    "恒",
    "州",
    "·",
]


@pytest.mark.slow
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=7), st.sampled_from(["ORG", "LOC"]))
def test_translate_arbitrary_name_returns_well_formed_candidates(translator, fragments, name_type):
    for text, score in translator.translate("".join(fragments), name_type, 4):
        assert score <= 0
        assert text == " ".join(text.split()) != ""
        assert not set(text) & set("{}^河北省")


def test_translate_with_list_uses_learned_suffix_and_pattern(train_tiny, tmp_path):
    fields = {"环境": "Environment", "文化": "Culture", "教育": "Education", "能源": "Energy"}
    rows = [
        f"{region}{source}沙龙\t{english} Salon for {target}\tORG\t"
        for region, english in (("北京", "Beijing"), ("上海", "Shanghai"), ("广东", "Guangdong"))
        for source, target in fields.items()
    ]
    (tmp_path / "list.tsv").write_text("\n".join(rows), "utf-8")
    settings = f"{{use: org_chunks, lists: ['{tmp_path / 'list.tsv'}']}}"
    directory = train_tiny(*NAMED, f"names.translators=[dictionary, pinyin, {settings}]")
    best = translate_name(directory, "org_chunks", "福建旅游沙龙", "ORG")[0]
    assert best == "Fujian Salon for Tourism"


def test_estimate_patterns_with_region_counts_overrides_written_order():
    counts = SortedRows([("美国…部", "Department of {field}", 9)])
    prior = ["^Ministry of {field}", "Department of {field}"]
    assert estimate_patterns(counts, ["美国", "能源"], "部", prior)[0][0] == prior[1]
    assert estimate_patterns(counts, ["法国", "能源"], "部", prior)[0][0] == prior[0]


@pytest.mark.parametrize("name", ["大学" * 5000, "驻中国" * 13, "斯" * 5000, "托·" * 5000])
@pytest.mark.parametrize("name_type", ["PER", "ORG", "LOC"])
def test_translate_absurdly_long_name_returns_no_candidates(train_tiny, name, name_type):
    for translator in ("org_chunks", "transliteration"):
        assert translate_name(train_tiny(*NAMED), translator, name, name_type) == []


@pytest.mark.parametrize(
    ("name", "romanized"),
    [("德国军队", "jun"), ("法国车队", "che"), ("北京警队", "jing"), ("河北纪念地协会", "nian")],
)
def test_translate_ordinary_word_is_not_romanized(translator, name, romanized):
    assert not [
        c
        for c in translator.translate(name, "ORG", 8)
        if romanized in c.text.lower().replace("beijing", "")
    ]


def test_translate_field_suffix_uses_translation_of_stem(translator):
    assert "Education" in translator.translate("河北教育界协会", "ORG", 1)[0].text
