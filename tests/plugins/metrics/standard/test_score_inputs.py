import json
from pathlib import Path

import pytest
import sacrebleu

SOURCE = ["市长没有访问这所学校。", "门票的价格是20元。"]
CHINESE = ["市长没有参观这所学校。", "门票价格是20元。"]
FIRST = ["The mayor did not visit the school.", "The ticket price is 20 yuan."]
SECOND = ["The mayor never visited this school.", "A ticket costs 20 yuan."]
OUTPUT = ["The mayor visited this school.", "A ticket costs 20 yuan."]


@pytest.fixture
def run_score(run_namt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_score(arguments, **files):
        defaults = {"source": SOURCE, "first": FIRST, "second": SECOND, "output": OUTPUT}
        for name, lines in (defaults | files).items():
            Path(name).write_text("\n".join(lines) + "\n", "utf-8")
        outcome = run_namt("score", *arguments.split(), "--format", "json")
        return outcome.err if outcome.status else json.loads(outcome.out)[0]["metrics"]

    return run_score


def join_columns(*columns):
    return list(map("\t".join, zip(*columns, strict=True)))


def test_score_with_only_source_reports_fidelity(run_score):
    result = run_score("output --source source")
    assert list(result) == ["fidelity"]
    assert result["fidelity"]["score"] == 50
    assert result["fidelity"]["details"]["lost negations"] == 1
    assert run_score("output --source source --languages zh-TW:en") == result
    assert list(run_score("output --source source --ref first"))[::4] == ["bleu", "fidelity"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("output", "--ref FILE"),
        ("output --source source -m bleu", "'bleu' needs references"),
        ("output --ref first -m fidelity", "Add --source"),
        ("output --source first", "--languages zh:en"),
        ("output --source source --languages zh", "expected a source and a target code"),
    ],
)
def test_score_with_missing_input_names_the_option(run_score, arguments, message):
    assert message in run_score(arguments)


def test_score_with_chinese_references_splits_characters(run_score):
    result = run_score("chinese --ref source", chinese=CHINESE)
    peers = {
        "bleu": sacrebleu.BLEU(tokenize="zh"),
        "ter": sacrebleu.TER(normalized=True, asian_support=True),
    }
    for name, peer in peers.items():
        assert result[name]["score"] == pytest.approx(peer.corpus_score(CHINESE, [SOURCE]).score)
        assert result[name]["signature"] == str(peer.get_signature())
    assert result["nist"]["score"] > 3
    assert "tokenize:zh" in result["nist"]["signature"]


def test_score_with_japanese_references_uses_char_tokenizer(run_score):
    result = run_score("text --ref text -m bleu", text=["これは学校です。"])
    assert "tok:char" in result["bleu"]["signature"]


def test_score_with_tab_separated_references_equals_separate_files(run_score):
    expected = run_score("output --ref first second")
    assert run_score("output --ref both", both=join_columns(FIRST, SECOND)) == expected
    assert run_score("output --ref both", both=join_columns(FIRST, SECOND, ["", ""])) == expected


def test_score_with_tabs_in_output_too_keeps_them_as_text(run_score):
    result = run_score("both --ref both -m bleu", both=join_columns(FIRST, SECOND))
    assert result["bleu"]["score"] == pytest.approx(100)


@pytest.mark.parametrize("column", [SOURCE, ["doc1", "doc2"]])
def test_score_with_id_or_source_column_is_refused(run_score, column):
    assert "not all are references" in run_score("output -r both", both=join_columns(column, FIRST))
