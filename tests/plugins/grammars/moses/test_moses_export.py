"""Set NAMT_MOSES to a directory with moses2 and CreateProbingPT to test against Moses."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

from conftest import TOY_DATA
from namt_core.lines import read_lines
from namt_core.preprocessing import prepare_document
from namt_core.storage.model_directory import load_model
from namt_plugins.engines.statistical.sentence_decoder import SentenceDecoder

pytestmark = pytest.mark.slow

UNTUNED = "data.tune=null"
SYSTEMS = {
    "hiero": (UNTUNED,),
    "phrase": (UNTUNED, "decoder=phrase", "features=[lexical_reordering]"),
}
TAGGER = f"{{use: bilingual, target_labels: [{TOY_DATA / 'labels.en.jsonl'}]}}"
NAMES = (
    UNTUNED,
    f"names={{tagger: {TAGGER}, pairer: joint, translators: [mined, pinyin]}}",
    "grammar.realign=true",
)
SOURCE = [
    *read_lines(TOY_DATA / "test.zh"),
    "",
    "我们有 [1] ||| 3.5亿 a&b 鼗",
    "一个人和一百二十个人",
]


@pytest.fixture
def export(run_namt, tmp_path):
    def run_export(model, lines=None, *extra_options):
        options = ["--moses", tmp_path / "moses", *extra_options]
        if lines is not None:
            (tmp_path / "source").write_text("\n".join(lines), "utf-8")
            options += ["--filter", tmp_path / "source"]
        outcome = run_namt("export", model, *options)
        assert outcome.status == 0, outcome.err
        return tmp_path / "moses"

    return run_export


def decode_best_scores(directory, lines):
    model = load_model(directory, overrides=["decoder.beam=1000", "decoder.pop_limit=5000"])
    decoder = SentenceDecoder(model, model.weights)
    documents = [prepare_document(model, [line], split=False) for line in lines]
    return [decoder.search(d, s).scores[0] for d in documents for s in d.sentences]


@pytest.mark.parametrize("system", SYSTEMS)
def test_export_then_import_preserves_scores(train_tiny, export, system):
    model = train_tiny(*SYSTEMS[system])
    directory, weights = export(model), load_model(model).rules.weights
    grammar = {
        "use": "moses",
        "table": str(directory / "rule-table"),
        "scores": weights | {"other": 100},
    }
    if system == "phrase":
        grammar["reordering"] = str(directory / "reordering-table")
    reimported = train_tiny(*SYSTEMS[system], f"grammar={grammar}")
    assert decode_best_scores(reimported, SOURCE) == pytest.approx(
        decode_best_scores(model, SOURCE), abs=1e-3
    )
    assert "Not exported: the proposer 'chinese_numbers'" in (directory / "moses.ini").read_text()


@pytest.mark.parametrize("system", SYSTEMS)
def test_export_with_filter_writes_escaped_input_and_sorted_table(train_tiny, export, system):
    directory = export(train_tiny(*SYSTEMS[system]), SOURCE, "--real-words")
    table, lines = read_lines(directory / "rule-table"), read_lines(directory / "input.txt")
    assert table == sorted(table, key=str.encode)
    assert len(lines) == len(SOURCE)
    assert lines[-3] == ""
    assert "&#91;" in lines[-2]
    assert "|" not in lines[-2]
    assert any(" 350 million " in line for line in table)
    used = {word for line in table for word in line.split(" ||| ")[0].split()}
    assert used - {"[X]", "[X][X]"} == set(" ".join(lines).split())


def test_export_forced_span_matches_no_stored_rule(train_tiny, export):
    directory = export(train_tiny(UNTUNED), ["投资3.5亿元", "投资十几亿元"], "--real-words")
    forced, free = (line.split() for line in read_lines(directory / "input.txt"))
    assert "3.5<1>" in forced
    assert forced[0] == free[0] == "投资"
    rules = [line for line in read_lines(directory / "rule-table") if forced[2] in line]
    assert rules
    assert all("350 million" in line for line in rules)


def test_export_fills_name_types_with_names(train_tiny, export):
    model = train_tiny(*NAMES)
    table = read_lines(export(model, SOURCE, "--real-words") / "rule-table")
    assert any("[X][X]" in line and " cui mingyuan " in line for line in table)
    assert not any("<PER>" in line for line in table + read_lines(export(model) / "rule-table"))


def test_export_replaces_only_earlier_export(train_tiny, export, run_namt, tmp_path):
    model = train_tiny(UNTUNED)
    directory = export(model, ["你好"])
    (directory / "notes").write_text("mine")
    export(model)
    assert not (directory / "input.txt").exists()
    assert (directory / "notes").read_text() == "mine"
    outcome = run_namt("export", model, "--moses", tmp_path)
    assert (outcome.status, "is not a namt export" in outcome.err) == (1, True)


@pytest.mark.skipif("NAMT_MOSES" not in os.environ, reason="needs Moses2")
@pytest.mark.parametrize("ini", ["moses.ini", "moses.probing.ini"])
@pytest.mark.parametrize("system", [*SYSTEMS.values(), NAMES], ids=[*SYSTEMS, "names"])
def test_export_decoded_by_moses_has_same_best_scores(train_tiny, export, system, ini):
    tools, model = Path(os.environ["NAMT_MOSES"]), train_tiny(*system)
    lines = [line for line in SOURCE if line]
    directory = export(model, lines)
    for line in read_lines(directory / ini):
        if line.startswith("# First run: "):
            program, *arguments = shlex.split(line.removeprefix("# First run: "))
            subprocess.run([tools / program, *arguments], check=True)
    command = [
        tools / "moses2",
        "-f",
        directory / ini,
        "-i",
        directory / "input.txt",
        "-output-hypo-score",
    ]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    assert "use --real-words" in (directory / ini).read_text()
    scores = [float(line.split()[0]) for line in output.splitlines()]
    assert scores == pytest.approx(decode_best_scores(model, lines), abs=2e-3)
