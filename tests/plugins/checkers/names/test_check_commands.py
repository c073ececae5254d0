import csv
import gzip
import json

import pytest

from namt_core.glossary import Glossary

SOURCE = "华为发布了手机。\n\n华为表示欢迎。\n"
WRONG = "Hua Wei\u2028has  a <b>phone</b>. \r\n\nHuawei\twelcomed it."


@pytest.fixture
def check(run_namt, tmp_path):
    def run_check(*options, translation=WRONG, encoding="utf-8"):
        for name, text in (("s", SOURCE), ("t", translation), ("g", "华为\tHuawei\n")):
            (tmp_path / name).write_bytes(text.encode(encoding))
        files = "--source", tmp_path / "s", "--translation", tmp_path / "t"
        return run_namt("check", *files, "--glossary", tmp_path / "g", *options)

    return run_check


def test_check_with_finding_prints_table_and_strict_exits_3(check):
    status, out, _ = check()
    assert status == 0
    assert out.splitlines()[-1].split() == [
        "1",
        "glossary",
        "华为",
        "0-2",
        "Hua",
        "Wei",
        "Huawei",
        "glossary",
        "1.00",
        "yes",
    ]
    assert check("--strict").status == 3
    assert check("--strict", translation="Huawei\n\nHuawei\n")[:2] == (0, "")


def test_check_jsonl_reports_spans(check):
    finding = json.loads(check("--format", "jsonl").out)
    assert (finding["line"], finding["source_span"], finding["target_span"]) == (1, [0, 2], [0, 7])


def test_check_html_highlights_names_and_escapes_text(check, tmp_path):
    check("--output", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<mark>Hua Wei</mark>" in page
    assert "&lt;b&gt;phone" in page


@pytest.mark.parametrize(
    ("written", "named"),
    [("utf-8", "utf-8"), ("utf-8-sig", "utf-8"), ("utf-16", "utf-16"), ("gb18030", "gb18030")],
)
def test_fix_preserves_other_bytes(check, tmp_path, written, named):
    check("--fix", tmp_path / "fixed", "--encoding", named, encoding=written)
    assert (tmp_path / "fixed").read_bytes() == WRONG.replace("Hua Wei", "Huawei").encode(written)


def test_fix_supports_overwrite_and_gzip_but_rejects_other_inputs(check, tmp_path):
    check("--fix", tmp_path / "fixed.gz")
    check("--fix", tmp_path / "t")
    fixed = WRONG.replace("Hua Wei", "Huawei").encode()
    assert (
        gzip.decompress((tmp_path / "fixed.gz").read_bytes())
        == (tmp_path / "t").read_bytes()
        == fixed
    )
    assert "would overwrite" in check("--fix", tmp_path / "s").err
    assert "would overwrite" in check("--output", tmp_path / "t").err


def test_check_invalid_input_explains_fix(check, run_namt, tmp_path):
    assert "has 3 lines" in check("--align", "lines", translation="One line").err
    status, _, err = run_namt("check", "--source", tmp_path / "s", "--translation", tmp_path / "s")
    assert status == 1
    assert "--glossary" in err


@pytest.mark.parametrize("draft", ["names.tsv", "names.csv"])
def test_extract_output_is_valid_glossary(run_namt, names_model, tmp_path, draft):
    (tmp_path / "s").write_text("赵立群访问了上海。\n斯米尔诺夫在上海。\n", "utf-8")
    (tmp_path / "t").write_text("Zhao Liqun visited Shanghai.\nSmirnoff is in Shanghai.\n")
    files = "--source", tmp_path / "s", "--translation", tmp_path / "t"
    run_namt("names", "extract", names_model, *files, "--output", tmp_path / draft)
    assert [entry[:3] for entry in Glossary.read(tmp_path / draft).entries] == [
        ("上海", "Shanghai", "LOC"),
        ("赵立群", "Zhao Liqun", "PER"),
        ("斯米尔诺夫", "Smirnoff", "PER"),
    ]
    assert (
        run_namt("check", names_model, *files, "--glossary", tmp_path / draft, "--strict").status
        == 0
    )


def test_extract_ignores_adjectives_and_abbreviations(run_namt, names_model, tmp_path):
    (tmp_path / "s").write_text("世界卫生组织欢迎中国代表团。\n", "utf-8")
    (tmp_path / "t").write_text("The WHO welcomed the Chinese delegation.\n")
    files = "--source", tmp_path / "s", "--translation", tmp_path / "t"
    rows = run_namt("names", "extract", names_model, *files).out.splitlines()[1:]
    assert [row.split("\t")[1] for row in rows] == ["World Health Organization", "China"]


def test_extract_without_translation_uses_model_candidates(run_namt, names_model, tmp_path):
    (tmp_path / "s").write_text("斯米尔诺夫在上海。\n斯米尔诺夫表示欢迎。\n", "utf-8")
    out = run_namt(
        "names", "extract", names_model, "--source", tmp_path / "s", "--min-count", 2
    ).out
    assert [row.split("\t")[:4] for row in out.splitlines()[1:]] == [
        ["斯米尔诺夫", "Smirnov", "PER", "2"]
    ]


def test_extract_omits_untranslated_tags_and_glosses(run_namt, names_model, tmp_path):
    (tmp_path / "s").write_text("王明在上海（Summit Hall）用TikTok。\n", "utf-8")
    (tmp_path / "t").write_text("They used TikTok in Shanghai.\n")
    files = "--source", tmp_path / "s", "--translation", tmp_path / "t"
    rows = run_namt("names", "extract", names_model, *files, "--format", "deepl").out.splitlines()
    assert [row[:2] for row in csv.reader(rows)] == [["上海", "Shanghai"], ["TikTok", "TikTok"]]


def test_reranker_prefers_correct_name(run_namt, names_model, tmp_path):
    (tmp_path / "s").write_text("赵立群访问了上海。\n", "utf-8")
    texts = [
        "Zhao Lijun visited Shanghai.",
        "They visited Shanghai.",
        "Zhao Liqun visited Shanghai.",
    ]
    rows = (f"0 ||| {text} ||| f= 0 ||| {-rank / 2}\n" for rank, text in enumerate(texts))
    (tmp_path / "nbest").write_text("".join(rows))
    out = run_namt(
        "rerank", names_model, "--source", tmp_path / "s", "--nbest", tmp_path / "nbest"
    ).out
    assert out == texts[2] + "\n"
