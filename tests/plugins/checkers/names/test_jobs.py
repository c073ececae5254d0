import json

import pytest

from namt_core.glossary import Glossary

XLIFF = """<?xml version="1.0" encoding="UTF-8"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="a" source-language="zh-CN" target-language="en-US" datatype="plaintext"><body>
<trans-unit id="u7"><source>华为到了。</source></trans-unit>
<trans-unit id="u8"><source><g id="1">华为</g>发布了手机。</source>
<target state="final">A phone from <g id="1">Hua Wei</g>.</target></trans-unit>
</body></file></xliff>
"""
PAIRS = [
    (
        "会议于2019年在上海举行，共有300人参加。",
        "The meeting was held in Shanghai in 2019, and 300 people took part.",
    ),
    ("他同意了。", "He agreed."),
    (
        "华为发布了45款手机，其中12款已经在国外的商店里出售。",
        "Hua Wei released 45 phones, and 12 of them are already on sale in shops abroad.",
    ),
    ("价格不高。", "The price is low."),
    (
        "腾讯没有回应有关2021年利润下降的报道，也没有公布数字。",
        "Tencent did not respond to reports of lower profits in 2021, and gave no figures.",
    ),
    ("股价上涨。", "Shares rose."),
]
SOURCE = "".join(f"{source}\n" for source, _ in PAIRS)


@pytest.fixture
def write_file(tmp_path):
    def write_text(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write_text


@pytest.fixture
def check_files(run_namt, write_file):
    def run_check(*arguments):
        glossary = write_file("terms.tsv", "华为\tHuawei\n腾讯\tTencent\n")
        result = run_namt("check", *arguments, "--glossary", glossary, "--format", "jsonl")
        assert result.status == 0, result.err
        return [json.loads(line) for line in result.out.splitlines()]

    return run_check


def join_targets(separators):
    return "".join(target + end for (_, target), end in zip(PAIRS, separators, strict=True))


@pytest.mark.parametrize("has_model", [False, True])
def test_check_xliff_reports_id_and_fixes_in_place(check_files, write_file, names_model, has_model):
    job = write_file("job.xlf", XLIFF)
    (finding,) = check_files(*[names_model] * has_model, job, "--fix", job)
    assert (finding["segment"], finding["line"], finding["found"]) == ("u8", 5, "Hua Wei")
    assert '<target state="final">A phone from <g id="1">Huawei</g>.' in job.read_text("utf-8")
    assert job.with_name("job.xlf.bak").read_text("utf-8") == XLIFF


def test_check_subtitles_pairs_cues_by_time(check_files, write_file, tmp_path):
    def format_cues(*cues):
        return "".join(
            f"{number}\n00:00:{start:02},000 --> 00:00:{end:02},000\n{text}\n\n"
            for number, (start, end, text) in enumerate(cues, 1)
        )

    source = format_cues((1, 5, "昨天，华为发布了手机。"), (6, 7, "腾讯同意了。"))
    target = format_cues(
        (1, 2, "Yesterday,"), (2, 5, "Hua Wei\nhad a phone."), (6, 7, "Tencent agreed.")
    )
    files = "--source", write_file("a.srt", source), "--translation", write_file("b.srt", target)
    (finding,) = check_files(*files, "--fix", tmp_path / "fixed.srt")
    assert finding["segment"].endswith("2")
    assert (tmp_path / "fixed.srt").read_text("utf-8") == target.replace("Hua Wei", "Huawei")


@pytest.mark.parametrize(
    "translation",
    [
        join_targets("     \n"),
        join_targets(["\n\n"] * 6),
        join_targets(" \n\n\n\n\n").replace("2021, and", "2021,\nand"),
        join_targets("\n \n \n\n").replace(" phones", "\nphones"),
    ],
    ids=["one paragraph", "blank lines", "equal counts out of step", "wrapped"],
)
def test_check_differing_lines_points_into_original_files(
    check_files, write_file, tmp_path, translation
):
    files = "--source", write_file("s", SOURCE), "--translation", write_file("t", translation)
    (finding,) = check_files(*files, "--fix", tmp_path / "fixed")
    line = translation.split("\n")[finding["line"] - 1]
    assert (finding["source_line"], line[slice(*finding["target_span"])]) == (3, "Hua Wei")
    assert (tmp_path / "fixed").read_text() == translation.replace("Hua Wei", "Huawei")


def test_check_unaligned_name_across_line_break_is_not_fixable(checker):
    (finding,) = checker.check_unaligned(
        ["他来了。赵立群到了。"], ["He came. Zhao", "Lijun arrived."]
    )
    assert (finding.line, finding.target_span, finding.fixable) == (1, (9, 13), False)


def test_check_empty_translation_is_refused(run_namt, write_file, names_model):
    files = "--source", write_file("s", SOURCE), "--translation", write_file("t", "")
    assert "no text in" in run_namt("check", names_model, *files).err


def test_diff_prints_repairs_and_changes_no_file(run_namt, write_file):
    target = write_file("t", "Fine.\nHua Wei came.\n")
    files = "--source", write_file("s", "很好。\n华为来了。\n"), "--translation", target
    out = run_namt("check", *files, "--glossary", write_file("g", "华为\tHuawei\n"), "--diff").out
    assert out.splitlines()[2:] == ["@@ -2 +2 @@", "-Hua Wei came.", "+Huawei came."]
    assert target.read_text() == "Fine.\nHua Wei came.\n"


@pytest.mark.parametrize("row", ["JSON", "华为\tHua Wei", "# comment\n华为"])
def test_ignore_dismissed_finding_stays_dismissed_after_edit(
    check_files, write_file, tmp_path, row
):
    source, target = "华为来了。\n", "Hua Wei came.\n"
    files = "--source", write_file("s", source), "--translation", write_file("t", target)
    ignore = write_file("ignore", json.dumps(check_files(*files)[0]) if row == "JSON" else row)
    write_file("s", f"腾讯来了。\n{source}")
    write_file("t", f"Ten Cent came.\n{target}")
    findings = check_files(*files, "--ignore", ignore, "--fix", tmp_path / "fixed")
    assert [finding["name"] for finding in findings] == ["腾讯"]
    assert (tmp_path / "fixed").read_text() == f"Tencent came.\n{target}"


def test_ignore_unmatched_line_is_reported(run_namt, write_file):
    files = (
        "--source",
        write_file("s", "华为来了。\n"),
        "--translation",
        write_file("t", "Hua Wei\n"),
    )
    options = "--glossary", write_file("g", "华为\tHuawei\n"), "--ignore"
    result = run_namt("check", *files, *options, write_file("ignore", "华为,Hua Wei\n"), "--strict")
    assert (result.status, "match no finding: 1." in result.err) == (3, True)


def test_ignore_malformed_json_names_line(run_namt, write_file):
    ignore = write_file("ignore", '\n{"line": 3}\n')
    assert "ignore, line 2" in run_namt("check", "--source", ignore, "--ignore", ignore).err


@pytest.mark.parametrize("draft", ["names.xlsx", "names.tbx", "names.csv"])
def test_extract_tmx_yields_house_spellings(run_namt, names_model, write_file, tmp_path, draft):
    units = [
        ("赵立群访问了上海。", "Peter Brook visited Shanghai."),
        ("TikTok到了。", "TikTok came."),
    ]
    body = "".join(
        f'<tu><tuv xml:lang="en"><seg>{target}</seg></tuv>'
        f'<tuv xml:lang="zh-CN"><seg>{source}</seg></tuv></tu>'
        for source, target in units
    )
    archive = write_file("a.tmx", f'<tmx version="1.4"><header/><body>{body}</body></tmx>')
    assert run_namt("names", "extract", names_model, archive, "-o", tmp_path / draft).status == 0
    entries = Glossary.read(tmp_path / draft, languages=("zh", "en")).entries
    assert {entry.source: entry.target for entry in entries} == {
        "赵立群": "Peter Brook",
        "上海": "Shanghai",
        "TikTok": "TikTok",
    }
