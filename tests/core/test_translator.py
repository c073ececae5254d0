import json
import queue
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from conftest import TOY_DATA
from namt_core import NamtError
from namt_core.config.loading import load_config
from namt_core.limits import MAX_LINE_CHARACTERS, MAX_NBEST
from namt_core.lines import read_lines
from namt_core.training import train
from namt_core.training.stage_cache import StageCache
from namt_toolkit.executors.local import LocalExecutor

LINES = read_lines(TOY_DATA / "tune.zh")


def test_translate_returns_string_for_string_and_list_for_list(tiny_translator):
    texts = tiny_translator.translate([LINES[0], "", LINES[1]])
    assert [bool(text) for text in texts] == [True, False, True]
    assert tiny_translator.translate(f"{LINES[0]}\n\n{LINES[1]}") == "\n".join(texts)


def test_translate_with_threads_matches_serial_output(tiny_translator):
    expected = list(tiny_translator.stream(LINES, nbest=5))
    assert list(tiny_translator.stream(LINES, nbest=5, threads=3)) == expected
    with ThreadPoolExecutor(4) as pool:
        texts = list(pool.map(tiny_translator.translate, LINES[::-1]))
    assert texts[::-1] == [translations[0].text for translations in expected]


def test_train_with_two_workers_matches_serial_weights(tiny_config, tiny_translator, tmp_path):
    model = train(load_config(tiny_config), StageCache(tmp_path), LocalExecutor(2))
    assert model.weights.dense == tiny_translator.model.weights.dense


def test_stream_scores_equal_weighted_feature_sums(tiny_translator):
    weights = tiny_translator.model.weights.dense
    lines = [*LINES, LINES[0] + LINES[1], "3.5亿 iPhone <b>鼹鼠</b>"]
    for translations in tiny_translator.stream(lines, nbest=20):
        assert len({translation.text for translation in translations}) == len(translations)
        scores = [translation.score for translation in translations]
        assert scores == pytest.approx(sorted(scores, reverse=True), abs=1e-6)
        for translation in translations:
            total = sum(weights[name] * value for name, value in translation.features.items())
            assert total == pytest.approx(translation.score, abs=1e-3)


def test_jsonl_links_index_raw_source_and_target(run_namt, tiny_model):
    line = "  ＩＢＭ　市长访问了中國。"
    record = json.loads(run_namt("translate", tiny_model, "--format", "jsonl", stdin=line).out)
    pairs = {
        (line[slice(*k["source"])], record["text"][slice(*k["target"])]) for k in record["links"]
    }
    assert {("ＩＢＭ", "IBM"), ("中國", "China")} <= pairs


def test_nbest_output_uses_moses_format(run_namt, tiny_model):
    out = run_namt("translate", tiny_model, "--nbest", 3, stdin=f"{LINES[0]} |||\n\n{LINES[1]}").out
    rows = [row.split(" ||| ") for row in out.splitlines()]
    assert [row[0] for row in rows] == list("0001222")
    assert {len(row) for row in rows} == {5}
    assert "lm.main= " in rows[0][2]


def test_stream_pretokenized_input_preserves_tokens(tiny_translator):
    [[best]] = tiny_translator.stream(["市长 访问 了 学校"], pretokenized=True)
    assert {link.source for link in best.links} <= {(0, 2), (3, 5), (6, 7), (8, 10)}
    assert "school" in best.text


@pytest.mark.parametrize("threads", [1, 2])
def test_stream_yields_each_result_before_reading_next_line(tiny_translator, threads):
    lines = queue.Queue()
    results = tiny_translator.stream(iter(lambda: lines.get(timeout=60), None), threads=threads)
    for line in LINES[:3]:
        lines.put(line)
        assert next(results)[0].source == line
    lines.put(None)
    assert not list(results)


def test_translate_with_document_id_count_mismatch_fails(run_namt, tiny_model, tmp_path):
    (tmp_path / "ids").write_text("a\n")
    outcome = run_namt("translate", tiny_model, "--docs", tmp_path / "ids", stdin="一\n二\n")
    assert (outcome.status, outcome.out) == (1, "")
    assert "standard input has 2 lines" in outcome.err
    assert "ids has 1" in outcome.err


def test_translate_failure_preserves_existing_output(run_namt, tiny_model, tmp_path):
    output = tmp_path / "out.en"
    output.write_text("earlier")
    outcome = run_namt("translate", tiny_model, "--output", output, stdin=b"ok\n\xff\n")
    assert (outcome.status, output.read_text()) == (1, "earlier")
    assert "line 2" in outcome.err


def test_translate_over_limit_reports_limit(tiny_translator):
    with pytest.raises(NamtError, match=r"line 2: The line exceeds 1,000,000 characters"):
        tiny_translator.translate(["好", "好" * (MAX_LINE_CHARACTERS + 1)])
    with pytest.raises(NamtError, match="10,000"):
        tiny_translator.stream(["好"], nbest=MAX_NBEST + 1)


def test_listing_plugins_and_loading_config_imports_no_heavy_modules(tiny_config):
    program = f"""
import sys
from namt_core.cli import run
from namt_core.config.loading import load_config
run(["--help"]), run(["plugins"]), load_config({str(tiny_config)!r})
assert not sys.modules.keys() & {{"numpy", "numba", "torch", "gensim", "sklearn"}}
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "decoder hiero" in result.stdout
    assert "pop_limit: " in result.stdout
    assert "failed to load" not in result.stderr


def test_copied_words_align_one_to_one(run_namt, tiny_model):
    line = "公司 Peter \u200b de Wit 发展"
    record = json.loads(run_namt("translate", tiny_model, "--format", "jsonl", stdin=line).out)
    pairs = {
        (line[slice(*k["source"])], record["text"][slice(*k["target"])]) for k in record["links"]
    }
    assert {("Peter", "Peter"), ("de", "de"), ("Wit", "Wit")} <= pairs
    out = run_namt("translate", tiny_model, "--format", "moses", stdin="word " * 300).out
    assert out.split(" ||| ")[-1].split() == [f"{i}-{i}" for i in range(300)]


def test_translate_with_output_equal_to_input_fails(run_namt, tiny_model, tmp_path):
    text = tmp_path / "text"
    text.write_text(LINES[0], "utf-8")
    outcome = run_namt("translate", tiny_model, "--input", text, "--output", text)
    assert (outcome.status, text.read_text("utf-8")) == (1, LINES[0])


def test_translate_on_memory_error_reports_cause(run_namt, tiny_model, monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr("namt_core.translator.load_model", fail)
    outcome = run_namt("translate", tiny_model)
    assert outcome.status == 1
    assert "memory ran out" in outcome.err


def test_output_option_accepts_dash_and_rejects_missing_directory(run_namt, tiny_model, tmp_path):
    expected = run_namt("translate", tiny_model, stdin=LINES[0]).out
    assert run_namt("translate", tiny_model, "--output", "-", stdin=LINES[0]).out == expected
    outcome = run_namt("translate", tiny_model, "--output", tmp_path / "no" / "x", stdin=LINES[0])
    assert str(tmp_path / "no") in outcome.err
    assert outcome.status == 1


def test_stream_line_too_long_for_nbest_is_rejected_before_search(tiny_translator):
    with pytest.raises(NamtError, match=r"line 2: .* 400 characters\. .* lower nbest from 10,000"):
        tiny_translator.stream(["好", "好" * 401], nbest=10_000)
