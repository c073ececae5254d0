import json
import subprocess
import sys

import pytest

FILES = {
    "first": "The cat sat on the mat.\nLi Ming went to Beijing on 3.5 days.\n\n",
    "second": "A cat sat on the mat.\nLi Ming visited Beijing\u2028today.\nYes.\n",
    "[b]good": "the cat sat on the mat. \nLi Ming went to Beijing\ron 3 days.\nYes\n",
    "bad": "cat mat\nPlum went to Peking\n\n",
}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_bytes(text.encode())


def run_score(run_namt, *arguments):
    outcome = run_namt("score", *arguments, "--format", "json")
    assert outcome.status == 0, outcome.err
    return {system["system"]: system["metrics"] for system in json.loads(outcome.out)}


def test_score_equals_sacrebleu_cli(run_namt):
    command = "-m sacrebleu first second -i [b]good -m bleu chrf ter -w 6"
    peer = json.loads(subprocess.check_output([sys.executable, *command.split()]))
    actual = run_score(run_namt, "[b]good", "--ref", "first", "second")
    assert list(actual) == ["[b]good"]
    for name, expected in zip(["bleu", "chrf", "ter"], peer, strict=True):
        assert actual["[b]good"][name]["score"] == pytest.approx(expected["score"], abs=1e-6)
        assert actual["[b]good"][name]["signature"] == expected["signature"]


def test_score_compares_later_systems_with_first(run_namt):
    result = run_score(run_namt, "bad", "[b]good", "-r", "first", "-r", "second", "-m", "bleu")
    bad, good = result["bad"]["bleu"], result["[b]good"]["bleu"]
    assert "change" not in bad
    assert good["change"]["difference"] == pytest.approx(good["score"] - bad["score"])
    table = run_namt("score", "bad", "[b]good", "--ref", "first", "second").out
    assert "[b]good" in table and f"{good['change']['difference']:+.2f}" in table


def test_score_metric_setting_overrides_lowercase_flag(run_namt):
    cased = "{use: bleu, lowercase: false}"
    (result,) = run_score(
        run_namt, "[b]good", "-r", "first", "--lowercase", "-m", "bleu", "-m", cased
    ).values()
    assert result["bleu"]["score"] > result[cased]["score"]


def test_score_with_names_adds_accuracy(run_namt, tmp_path):
    (tmp_path / "names").write_text("2\tPER\trare\tLi Ming\n2\tLOC\tcommon\tPeking\n")
    result = run_score(run_namt, "[b]good", "-r", "first", "--names", "names")
    assert result["[b]good"]["name_accuracy"]["score"] == 50


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("short --ref first", "first has 3 lines but short has 1"),
        ("empty --ref empty", "is empty"),
        ("absent --ref first", "Cannot read absent"),
        ("bad --ref first -m blue", "Did you mean 'bleu'"),
        ("bad --ref first -m {", "give a name"),
    ],
)
def test_score_invalid_input_reports_cause(run_namt, tmp_path, arguments, message):
    (tmp_path / "short").write_text("one line")
    (tmp_path / "empty").touch()
    outcome = run_namt("score", *arguments.split())
    assert outcome.status == 1 and message in outcome.err
