import pytest

from namt_core.glossary import Entry, Glossary
from namt_plugins.checkers.names import CheckSettings
from namt_plugins.checkers.names.checker import NameChecker
from namt_toolkit.names.findings import apply_repairs

GLOSSARY = Glossary.from_rows(
    [
        ("华为", "Huawei Technologies", "ORG"),
        ("腾讯", "Tencent", "ORG"),
        ("斯洛伐克", "Slovakia", "LOC"),
        ("江西", "Jiangxi", "LOC"),
        ("澳门", "Macao", "LOC"),
        ("哈萨克斯坦", "Kazakhstan", "LOC"),
        ("李强", "Li Qiang", "PER"),
    ]
)


@pytest.fixture(params=["model", "glossary only"])
def any_checker(request, checker):
    return checker if request.param == "model" else NameChecker(CheckSettings())


def repair_lines(checker, source, translation, glossary=None):
    return apply_repairs(translation, checker.check(source, translation, None, glossary))


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("斯洛伐克和斯洛文尼亚签署了协议。", "Slovenia signed an agreement with its neighbor."),
        ("江西和江苏签署了协议。", "Jiangsu signed an agreement with it."),
        ("李强会见了刘强。", "He met Liu Qiang."),
        ("他在澳门大学任教。", "He teaches at the University of Macau."),
        ("澳门的新机场。", "The new Macau International Airport."),
        ("哈萨克斯坦平民离开了。", "Kazakh civilians left."),
        ("华为发布了手机。", "See https://www.huawei.com/phones or mail help@huawei.com."),
        ("华为发布了手机。", "Open C:\\Huawei\\phone and set Huawei_mode."),
        ("华为发布了手机。", "Huawei Technology released a phone."),
        ("腾讯发布了游戏。", "Nokia released a game."),
    ],
)
def test_fix_other_entity_or_longer_name_is_unchanged(any_checker, source, translation):
    assert repair_lines(any_checker, [source], [translation], GLOSSARY) == [translation]


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        (
            '<a href="//huawei.com/">华为</a>发布了手机。',
            '<a href="//huawei.com/">Huawei</a> released a phone.',
            '<a href="//huawei.com/">Huawei Technologies</a> released a phone.',
        ),
        ("腾讯公司发布了游戏。", "Tengxun Company has a game.", "Tencent Company has a game."),
        ("腾讯发布了游戏。", "It is by Ten Cent.", "It is by Tencent."),
        ("李强到了。", "Premier Lee Qiang arrived.", "Premier Li Qiang arrived."),
    ],
)
def test_fix_glossary_variant_is_replaced(any_checker, source, translation, expected):
    assert repair_lines(any_checker, [source], [translation], GLOSSARY) == [expected]


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("陈伟明到了。", "Tan Weiming arrived."),
        ("陈伟明到了。", "Chen Wei-min arrived."),
        ("孙海涛到了。", "Haito Sun arrived."),
        ("陈伟明到了。", "William Chen arrived."),
        ("陈伟明到了。", "Weiming Chen arrived."),
        ("王明远到了。", "Wang Mingyuan arrived."),
        ("王明远到了。", "Wang Mingyan arrived."),
        ("赵立群和赵立军到了。", "He and Zhao Lijun arrived."),
        ("奥地利关闭了边境。", "Australia closed its border."),
    ],
)
def test_fix_possibly_correct_name_is_unchanged(checker, source, translation):
    assert repair_lines(checker, [source], [translation]) == [translation]


def test_fix_joined_byline_names_keeps_both(checker):
    translation = ["(Zhou Nateng Huaijin)"]
    assert repair_lines(checker, ["（周娜 滕怀金）"], translation) == translation


def test_fix_tag_that_cuts_name_does_not_shorten_it(checker):
    translation = ["Wang Ming is speaking.", "Wang Mingzheng arrived."]
    assert repair_lines(checker, ["王明正在讲话。", "王明正到了。"], translation) == translation


@pytest.mark.parametrize(("majority", "minority"), [("Zhao", "Chao"), ("Chao", "Zhao")])
def test_fix_two_valid_readings_selects_majority(checker, majority, minority):
    lines = [f"Zhang {syllable}hui arrived." for syllable in (minority, majority, majority)]
    assert repair_lines(checker, ["张朝晖到了。"] * 3, lines) == [lines[1]] * 3
    assert repair_lines(checker, ["张朝晖到了。"] * 2, lines[:2]) == lines[:2]


def test_fix_divided_given_name_is_joined(checker):
    assert repair_lines(checker, ["孙海涛到了。"], ["Sun Hai Tao arrived."]) == [
        "Sun Haitao arrived."
    ]


def test_fix_reversed_name_follows_document_order(checker):
    fixed = repair_lines(
        checker, ["孙海涛到了。", "张朝晖到了。"], ["Sun Haitao came.", "Zhaohui Zhang came."]
    )
    assert fixed[1] == "Zhang Zhaohui came."


def test_check_space_separated_byline_has_two_persons(checker):
    assert checker.check(["（记者周娜 滕怀金）"], ["(Reporters Zhou Na and Teng Huaijin)"]) == []


ENTRY = Entry(
    "世界银行",
    "World Bank Group",
    variants=("World Bank",),
    forbidden=("Global Bank",),
    short_form="WBG",
    note="Client style guide",
)


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        (["The World Bank agreed.", "WBG paid."], []),
        (["WBG agreed.", "The World Bank Group paid."], [(1, "WBG", False)]),
        (["The Global Bank agreed.", "The World Bank paid."], [(1, "Global Bank", True)]),
        (["The World Bank agreed.", "WBG, the Global Bank, paid."], [(2, "Global Bank", True)]),
    ],
)
def test_check_entry_with_variants_short_and_forbidden_forms(any_checker, translation, expected):
    source = ["世界银行同意了。", "世界银行付款了。"]
    findings = any_checker.check(source, translation, None, Glossary.from_entries([ENTRY]))
    assert [(f.line, f.found, f.fixable) for f in findings] == expected
    assert all(f.note == ENTRY.note and f.evidence == "glossary" for f in findings)
