import pytest


def summarize_findings(checker, source, translation):
    return [(f.problem, f.found, f.evidence) for f in checker.check([source], [translation])]


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("韦德理到了。", "Wei Deli arrived.", ("wrong", "Wei Deli", "list")),
        ("奥地利关闭了边境。", "Australia closed its border.", ("wrong", "Australia", "list")),
        ("《河口晨报》到了。", "The Valley Star arrived.", ("missing", "", "list")),
        ("赵立群到了。", "Zhao Lijun arrived.", ("wrong", "Zhao Lijun", "rule")),
        ("陈伟明到了。", "Tan Wee Meng arrived.", ("unverified", "Tan Wee Meng", "rule")),
        ("赵立群到了。", "Zhao Liqun arrived in Peru.", ("added", "Peru", "source")),
    ],
)
def test_check_finding_has_problem_and_evidence(checker, source, translation, expected):
    assert summarize_findings(checker, source, translation) == [expected]


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("他访日了。", "He visited Japan."),
        ("我国经济增长了。", "The economy of China grew."),
        ("他去了紐西蘭。", "He went to New Zealand."),
        ("他去了新墨西哥州。", "He went to New Mexico."),
        ("他养了火鸡。", "He raised a turkey."),
    ],
)
def test_check_abbreviated_or_apparent_country_is_not_added(checker, source, translation):
    assert summarize_findings(checker, source, translation) == []


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("共有3.5万人参加。", "35,000 people took part.", []),
        ("共有3.5万人参加。", "3.5 million people took part.", [("3.5万", "3.5 million")]),
        ("共有350人参加。", "Many people took part.", [("350", "")]),
        ("价格是50元。", "The price is 50 euros.", [("50元", "50 euros")]),
        ("两国都同意。", "Both countries agree.", []),
        ("新冠疫情结束了。", "The COVID-19 epidemic is over.", []),
    ],
)
def test_check_numbers_reports_only_changed_facts(checker, source, translation, expected):
    findings = checker.check([source], [translation])
    assert [f.problem for f in findings] == ["number"] * len(expected)
    for finding, (name, found) in zip(findings, expected, strict=True):
        assert finding.name.startswith(name)
        assert (finding.found, finding.fixable) == (found, False)


def test_strict_with_only_unverified_finding_exits_0(run_namt, names_model, tmp_path):
    (tmp_path / "s").write_text("赵立群访问了上海。\n", "utf-8")
    (tmp_path / "t").write_text("Peter Brook visited Shanghai.\n")
    files = "--source", tmp_path / "s", "--translation", tmp_path / "t"
    status, out, _ = run_namt("check", names_model, *files, "--strict")
    assert (status, "unverified" in out) == (0, True)
