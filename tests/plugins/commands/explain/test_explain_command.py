import json

import lxml.html

LINE = "市长访问了一所学校。"
HOSTILE = '<script>alert(1)</script> {{ 7 * 7 }} [bold]x \x1b[31m"'


def test_explain_text_shows_rules_and_verdict(run_namt, tiny_model):
    outcome = run_namt("explain", tiny_model, "--translation", "A zoo.", stdin=LINE)
    assert outcome.status == 0, outcome.err
    assert all(text in outcome.out for text in ("→", "lm.main", "Nothing produces: zoo"))


def test_explain_user_text_stays_text(run_namt, tiny_model, tmp_path):
    arguments = ["explain", tiny_model, "--translation", HOSTILE]
    terminal = run_namt(*arguments, stdin=LINE + HOSTILE).out
    assert "\x1b" not in terminal and HOSTILE.replace("\x1b", "\\x1b") in terminal
    assert run_namt(*arguments, "-o", tmp_path / "a.html", stdin=LINE + HOSTILE).status == 0
    page = lxml.html.parse(tmp_path / "a.html").getroot()
    assert not page.xpath("//script") and page.xpath("//div[@class='tree']//details")
    assert "<script>alert(1)</script> {{ 7 * 7 }}" in page.text_content()


def test_explain_jsonl_has_one_record_per_line(run_namt, tiny_model, tiny_translator, tmp_path):
    (path := tmp_path / "given").write_text(f"\ufeff{tiny_translator.translate(LINE)}\r\n\r\nx\r\n")
    arguments = ["explain", tiny_model, "--translations", path, "--format", "jsonl"]
    records = map(json.loads, run_namt(*arguments, stdin=f"{LINE}\n{LINE}\n\n").out.splitlines())
    verdicts = [record["forced"] and record["forced"]["verdict"] for record in records]
    assert verdicts == ["same", None, "unreachable"]
    assert str(path) in run_namt(*arguments, stdin=LINE).err


def test_rules_prints_scores_and_counts(run_namt, tiny_model):
    table = run_namt("rules", tiny_model, "访问", "了", "--features").out.splitlines()
    record = json.loads(run_namt("rules", tiny_model, "访问了", "--format=jsonl", "--limit=1").out)
    assert table[1].split()[:4] == ["score", "count", "target", "frequency_forward"]
    assert table[2].split()[:3] == [f"{record['score']:.2f}", f"{record['count']:.1f}", "visited"]
    assert "no rule for '恐龙'" in run_namt("rules", tiny_model, "恐龙").err
