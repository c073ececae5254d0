import pytest

from namt_core.errors import NamtError
from namt_core.glossary import Glossary
from namt_core.text import Name
from namt_plugins.checkers.names import CheckSettings
from namt_plugins.checkers.names.checker import MAX_LINE_LENGTH, NameChecker
from namt_plugins.checkers.names.document_names import propagate_tags
from namt_plugins.proposers.names.ranker import CandidateRanker
from namt_toolkit.names.findings import apply_repairs

VISIT = "赵立群访问了上海。"


def collect_findings(checker, *pairs, documents=None, glossary=None):
    source, translation = zip(*pairs, strict=True)
    findings = checker.check(source, translation, documents, glossary)
    for finding in findings:
        assert source[finding.line - 1][slice(*finding.source_span or (0, 0))] == finding.name
        assert translation[finding.line - 1][slice(*finding.target_span or (0, 0))] == finding.found
    return [(f.line, f.problem, f.found, f.suggestion, f.fixable) for f in findings]


@pytest.mark.parametrize(
    "pair",
    [
        (VISIT, "Zhao Liqun visited Shanghai."),
        (VISIT, "ZHAO Li-qun visited Shànghǎi."),
        (VISIT, "Liqun Zhao visited Shanghai."),
        (VISIT, "zhao liqun visited shanghai ."),
        ("世界卫生组织表示欢迎。", "The WHO welcomed it."),
        ("中国经济增长。", "The Chinese economy grew."),
        ("斯米尔诺夫表示欢迎。", "Smirnoff welcomed it."),
        ("斯米尔诺夫（Ivan Tikhy）表示欢迎。", "Ivan Tikhy welcomed it."),
        ("", ""),
    ],
)
def test_check_acceptable_translation_has_no_findings(checker, pair):
    assert collect_findings(checker, pair) == []


@pytest.mark.parametrize("short", ["He", "Zhao", "Mr. Zhao"])
def test_check_pronoun_or_surname_is_accepted_only_after_full_name(checker, short):
    first, later = (
        (VISIT, "Zhao Liqun visited Shanghai."),
        ("赵立群表示欢迎。", f"{short} welcomed it."),
    )
    assert collect_findings(checker, first, later) == []
    assert [actual[0] for actual in collect_findings(checker, first, later, documents="ab")] == [2]


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        ("They visited Shanghai.", ("missing", "", "Zhao Liqun", False)),
        ("Zhao Lijun visited Shanghai.", ("wrong", "Zhao Lijun", "Zhao Liqun", True)),
        ("Zhao Lee-kun visited Shanghai.", ("unverified", "Zhao Lee-kun", "Zhao Liqun", False)),
        ("Peter Brook visited Shanghai.", ("unverified", "Peter Brook", "Zhao Liqun", False)),
        ("Sun Haitao visited Shanghai.", ("wrong", "Sun Haitao", "Zhao Liqun", False)),
        ("Zhao Liqun and Peter Brook visited Shanghai.", ("added", "Peter Brook", "", False)),
    ],
)
def test_check_classifies_errors_and_only_typo_is_fixable(checker, translation, expected):
    assert collect_findings(checker, (VISIT, translation)) == [(1, *expected)]


def test_check_alternative_reading_is_accepted_only_for_given_name(checker):
    source = "张朝晖表示欢迎。"
    assert collect_findings(checker, (source, "Zhang Zhaohui welcomed it.")) == []
    assert collect_findings(checker, (source, "Zhang Chaohui welcomed it.")) == []
    (actual,) = collect_findings(checker, ("单志强表示欢迎。", "Dan Zhiqiang welcomed it."))
    assert actual[1:] == ("wrong", "Dan Zhiqiang", "Shan Zhiqiang", True)


def test_apply_repairs_fixes_repeated_typo(checker):
    translation = ["Zhao Lijun said that Zhao Lijun visited Shanghai."]
    fixed = apply_repairs(translation, checker.check([VISIT], translation))
    assert fixed == ["Zhao Liqun said that Zhao Liqun visited Shanghai."]


def test_check_adjective_satisfies_glossary(checker):
    pair = "中国经济增长。", "The Chinese economy grew."
    assert collect_findings(checker, pair, glossary=Glossary({"中国": "China"})) == []


def test_check_swapped_persons_are_reported(checker):
    actual = collect_findings(checker, ("赵立群会见了孙海涛。", "Sun Haitao met Zhao Liqun."))
    assert actual == [
        (1, "wrong", "Sun Haitao", "Zhao Liqun", False),
        (1, "wrong", "Zhao Liqun", "Sun Haitao", False),
    ]


def test_check_reordered_apposition_is_only_unverified(checker):
    pair = "赵立群之子孙海涛到了。", "Sun Haitao, son of Zhao Liqun, arrived."
    assert {finding[1] for finding in collect_findings(checker, pair)} <= {"unverified"}


def test_check_two_spellings_in_document_are_inconsistent(checker):
    pairs = [("斯米尔诺夫表示欢迎。", f"{name} welcomed it.") for name in ("Smirnoff", "Smirnov")]
    assert collect_findings(checker, *pairs) == [(1, "inconsistent", "Smirnoff", "Smirnov", True)]
    assert collect_findings(checker, *pairs, documents="ab") == []


def test_check_consistent_english_alias_is_accepted(checker):
    assert collect_findings(checker, *[(VISIT, "Peter Brook visited Shanghai.")] * 2) == []


def test_check_glossary_overrides_model(checker):
    source, translation = [VISIT], ["Zhao Liqun visited Shanghai."]
    findings = checker.check(source, translation, glossary=Glossary({"赵立群": "Leo Chao"}))
    assert apply_repairs(translation, findings) == ["Leo Chao visited Shanghai."]


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        (("华为发布了手机。", "Huawei's phone is out."), []),
        (("以中华为荣。", "Proud of the nation."), []),
        (("中国经济增长。", "The Chinese economy grew."), []),
        (("世界卫生组织表示欢迎。", "The WHO welcomed it."), []),
        (("华为发布了手机。", "Hua Wei has a phone."), [("Hua Wei", "Huawei", True)]),
        (("华为发布了手机。", "Huawey has a phone."), [("Huawey", "Huawei", True)]),
        (("华为发布了手机。", "Nokia has a phone."), [("", "Huawei", False)]),
    ],
)
def test_check_without_model_uses_glossary(pair, expected):
    glossary = Glossary(
        {"华为": "Huawei", "中国": "China", "世界卫生组织": "World Health Organization"}
    )
    actual = collect_findings(NameChecker(CheckSettings()), pair, glossary=glossary)
    assert actual == [(1, "glossary", *rest) for rest in expected]


def test_check_latin_glossary_does_not_match_similar_name():
    glossary = Glossary({"Juma": "", "Jumaa": "", "Ufaransa": "France"})
    pair = "Juma na Jumaa wako Ufaransa.", "Jumaa is in France."
    assert collect_findings(NameChecker(CheckSettings()), pair, glossary=glossary) == [
        (1, "glossary", "", "Juma", False)
    ]


def test_check_line_count_mismatch_or_long_line_raises(checker):
    with pytest.raises(NamtError, match="2 lines but the translation has 1"):
        checker.check(["一", "二"], ["one"])
    with pytest.raises(NamtError, match="Line 1 of the translation"):
        checker.check(["一"], ["a" * (MAX_LINE_LENGTH + 1)])


def test_propagate_tags_finds_short_forms_and_corrects_spans():
    lines = ["乔治·米勒到了", "米勒向他们致谢", "米勒公司成立"]
    tagged = [[Name(0, 5, "PER")], [Name(0, 3, "PER", 0.4)], [Name(0, 4, "ORG", 0.5)]]
    assert [row[0][:3] for row in propagate_tags(lines, tagged)] == [
        (0, 5, "PER"),
        (0, 2, "PER"),
        (0, 4, "ORG"),
    ]


@pytest.mark.parametrize(
    ("pair", "needs_guessers"),
    [
        (("赵立群来了。", "Zhao Liqun came."), False),
        (("斯米尔诺夫来了。", "Then Smirnov came."), False),
        (("斯米尔诺夫来了。", "Then Smirnof came."), True),
        (("斯米尔诺夫说，斯米尔诺夫来了。", "Smirnov said that Smirnof came."), True),
    ],
)
def test_check_runs_guessers_only_without_known_translation(
    checker, monkeypatch, pair, needs_guessers
):
    flags, rank = [], CandidateRanker.rank

    def record_rank(*arguments):
        flags.append(arguments[-1])
        return rank(*arguments)

    monkeypatch.setattr(CandidateRanker, "rank", record_rank)
    collect_findings(checker, pair)
    assert flags and any(flags) == needs_guessers
