import json

from support.named_system import NAMED


def test_names_translate_preserves_line_alignment(train_tiny, run_namt):
    names = "\ufeff單國強\r\n\n 马克・史密斯 \nJohn Smith"
    result = run_namt("names", "translate", train_tiny(*NAMED), "--type", "per", stdin=names)
    assert result.out == "Shan Guoqiang\n\nMark Smith\nJohn Smith\n"


def test_names_translate_supports_nbest_and_glossary(train_tiny, run_namt, tmp_path):
    (tmp_path / "terms.csv").write_text("马洛,Marlowe\n", "utf-8")
    options = "--type", "PER", "--nbest", 3, "--glossary", tmp_path / "terms.csv"
    result = run_namt("names", "translate", train_tiny(*NAMED), *options, stdin="托尼洛\n马洛\n")
    guessed, listed = (line.split("\t") for line in result.out.splitlines())
    assert (guessed[0], len(set(guessed)), listed) == ("Tonilo", 3, ["Marlowe"])


def test_names_translate_without_candidates_uses_decoder(train_tiny, run_namt):
    result = run_namt(
        "names", "translate", train_tiny(*NAMED), "--type", "ORG", stdin="双方讨论了贸易问题"
    )
    assert "discussed trade" in result.out


def test_names_translate_invalid_input_reports_cause(train_tiny, tiny_model, run_namt):
    plain = run_namt("names", "translate", tiny_model, "--type", "PER", stdin="王毅")
    assert (plain.status, "names section" in plain.err) == (1, True)
    long = run_namt("names", "translate", train_tiny(*NAMED), "--type", "PER", stdin="王" * 201)
    assert (long.status, "line 1" in long.err) == (1, True)


def test_translate_jsonl_reports_name_translator(train_tiny, run_namt):
    options = "--format", "jsonl", "--set", "weights={name.LOC: 50}"
    result = run_namt("translate", train_tiny(*NAMED), *options, stdin="马丁访问了中国。")
    names = json.loads(result.out)["names"]
    assert (names[-1]["type"], names[-1]["translator"]) == ("LOC", "name_table")
