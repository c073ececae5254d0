import json
import subprocess
import sys
from functools import wraps
from hashlib import sha256
from pathlib import Path
from statistics import mean, stdev

import pytest
from sacrebleu import corpus_bleu

from namt_core import Translator
from namt_core.config.loading import load_config
from namt_core.lines import read_lines
from namt_core.training import plan_stages, train
from namt_core.training.stage_cache import StageCache
from namt_core.weights import Weights
from namt_plugins.commands.ablate import report, stages
from namt_plugins.commands.ablate.runner import Runner
from namt_plugins.commands.ablate.scores import read_scores
from namt_plugins.commands.cache.entries import iter_stages
from support.named_system import LABELED_NAMES

pytestmark = pytest.mark.slow

BIGRAM = {"set": {"language_models.main.order": 2}}

BROKEN_PLUGIN = """
from namt_core import Component, hookimpl

def broken(settings):
    raise RuntimeError("injected failure")

@hookimpl
def namt_components():
    return [Component("feature", "broken", broken)]
"""


@pytest.fixture
def ablate(run_namt, tmp_path, monkeypatch):
    monkeypatch.setenv("NAMT_CACHE", str(tmp_path / "cache"))

    def run_ablate(path, *options):
        outcome = run_namt("ablate", path, "--out", tmp_path / "out", "--threads", 1, *options)
        results = tmp_path / "out" / "results.json"
        rows = json.loads(results.read_bytes())["rows"] if results.exists() else []
        return outcome, {row["name"]: row for row in rows}

    return run_ablate


def get_executed_stages(row):
    return {stage["name"] for stage in row["stages"] if not stage["cached"]}


def test_ablate_scores_records_and_caches_rows(ablate, write_experiment, tmp_path):
    path = write_experiment({"bigram": BIGRAM}, seeds=[11, 12], set={"tuning.iterations": 1})
    dry_run, rows = ablate(path, "--dry-run")
    assert "will run: language_model.main, tune.dense, translate.toy, score.toy\n" in dry_run.out
    assert not rows

    outcome, rows = ablate(path)
    assert outcome.status == 0, outcome.err
    assert get_executed_stages(rows["bigram"]) == {
        "language_model.main",
        "tune.dense",
        "translate.toy",
        "score.toy",
    }
    row_directory, reference = (
        tmp_path / "out/rows/bigram",
        Path(write_experiment.test["references"][0]),
    )
    outputs = [read_lines(row_directory / f"toy.seed{seed}.txt") for seed in (11, 12)]
    scores = [corpus_bleu(output, [read_lines(reference)]).score for output in outputs]
    base, bigram = (rows[name]["scores"]["toy"]["BLEU"] for name in ("base", "bigram"))
    assert bigram["by_seed"] == pytest.approx(scores)
    assert (bigram["mean"], bigram["spread"]) == pytest.approx((mean(scores), stdev(scores)))
    assert bigram["gain"]["difference"] == pytest.approx(bigram["mean"] - base["mean"])
    assert f"{bigram['mean']:.2f} ±" in outcome.out
    assert rows["bigram"]["changes"] == [
        {"key": "language_models.main.order", "before": "3", "after": "2"}
    ]
    digest = sha256(reference.read_bytes()).hexdigest()
    assert rows["bigram"]["data_hashes"][str(reference)] == f"sha256:{digest}"
    assert rows["bigram"]["weights"]["dense"]
    saved = plan_stages(load_config(row_directory / "config.yaml", ["tuning.seed=11"]))
    assert saved["tune.dense"].key in [stage["key"] for stage in rows["bigram"]["stages"]]

    assert "Stages to run: 0" in ablate(path, "--dry-run")[0].out
    second_outcome, rows = ablate(path)
    assert second_outcome.out == outcome.out
    assert not any(map(get_executed_stages, rows.values()))


def test_ablate_after_interrupt_reports_and_resumes(ablate, write_experiment, monkeypatch):
    path = write_experiment({"bigram": BIGRAM}, set={"tuning.iterations": 1}, seeds=[13])
    score, scored = stages._score_output, []

    @wraps(score)  # The module of a build function is part of the stage's key.
    def score_once(*arguments):
        if scored:
            raise KeyboardInterrupt
        scored.append(score(*arguments))

    with monkeypatch.context() as patch:
        patch.setattr(stages, "_score_output", score_once)
        outcome, rows = ablate(path)
    assert outcome.status
    assert list(rows) == ["base"]
    assert [get_executed_stages(row) for row in ablate(path)[1].values()] == [set(), {"score.toy"}]


def test_ablate_with_failed_row_runs_other_rows(ablate, write_experiment, tmp_path):
    (tmp_path / "broken.py").write_text(BROKEN_PLUGIN)
    broken = {"add": {"plugins": [str(tmp_path / "broken.py")], "features": ["broken"]}}
    rows = {"broken": broken, "after": {**BIGRAM, "against": "broken"}}
    outcome, rows = ablate(write_experiment(rows, set={"tuning.iterations": 1}, seeds=[11]))
    assert outcome.status == 1
    assert "These rows failed: 'broken'" in outcome.err
    assert "injected failure" in rows["broken"]["error"]
    assert rows["after"]["scores"]["toy"]["BLEU"]["mean"] > 0
    assert rows["after"]["scores"]["toy"]["BLEU"]["gain"] is None
    assert "injected failure" in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_ablate_concurrent_runs_share_cache(write_experiment, tmp_path, monkeypatch):
    monkeypatch.setenv("NAMT_CACHE", str(tmp_path / "cache"))
    path = write_experiment({"bigram": BIGRAM}, set={"tuning.iterations": 1})
    command = [sys.executable, "-m", "namt_core", "ablate", path, "--threads", "1", "--out"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    runs = [subprocess.Popen([*command, tmp_path / out], **pipes) for out in ("one", "two")]
    tables, logs = zip(*(run.communicate() for run in runs), strict=True)
    assert [run.returncode for run in runs] == [0, 0], logs
    assert tables[0] == tables[1]
    assert "".join(logs).count(": running") == len(list(iter_stages(StageCache())))


def test_ablate_without_matplotlib_writes_results_and_one_hint(write_experiment, tmp_path):
    path = write_experiment({"bigram": BIGRAM}, set={"data.tune": None})
    script = (
        "import runpy, sys; sys.modules['matplotlib'] = None; "
        "runpy.run_module('namt_core', run_name='__main__')"
    )
    command = [sys.executable, "-c", script, "ablate", path, "--threads", "1", "--out", tmp_path]
    process = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert process.returncode == 0, process.stderr
    assert process.stderr.count('".[plot]"') == 1
    assert "bigram" in process.stdout
    for name in report.FILES:
        assert "bigram" in (tmp_path / name).read_text("utf-8")
    assert "<img" not in (tmp_path / "report.html").read_text("utf-8")


def test_ablate_with_unrelated_result_file_does_not_overwrite(ablate, write_experiment, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "results.md").write_text("mine")
    outcome, _ = ablate(write_experiment({"bigram": BIGRAM}))
    assert (outcome.status, (tmp_path / "out" / "results.md").read_text()) == (1, "mine")


def test_ablate_sweep_translates_again_without_tuning(ablate, write_experiment, tmp_path):
    sweep = {"decoder.pop_limit": [1], "weights.lm.main": [0.5, 0.001]}
    outcome, rows = ablate(write_experiment({"search": {"sweep": sweep}}))
    assert outcome.status == 0, outcome.err
    _, *swept = rows.values()
    assert [get_executed_stages(row) for row in swept] == [{"translate.toy", "score.toy"}] * 2
    outputs = {path.read_text() for path in (tmp_path / "out" / "rows").glob("search*/toy.*")}
    assert len(outputs) == 2


def test_ablate_sweep_of_training_setting_fails(ablate, write_experiment):
    outcome, _ = ablate(write_experiment({"order": {"sweep": {"language_models.main.order": [2]}}}))
    assert "sweep changes how 'language_model.main' is trained. Use grid." in outcome.err


def test_ablate_when_stopped_has_scores_of_every_row(
    ablate, write_experiment, tmp_path, monkeypatch
):
    tests = dict.fromkeys(("toy", "again"), write_experiment.test)
    claims = {"Bigrams lose under 99": {"row": "bigram", "above": -99}}
    path = write_experiment(
        {"bigram": BIGRAM}, set={"tuning.iterations": 1}, seeds=[1, 2], test=tests, claims=claims
    )
    run_row, scores_path = Runner.run_row, tmp_path / "scores" / "trial.json"

    def stop_at_last_run(runner, row, seed):
        if (row.name, seed) == ("bigram", 2):
            raise KeyboardInterrupt
        return run_row(runner, row, seed)

    with monkeypatch.context() as patch:
        patch.setattr(Runner, "run_row", stop_at_last_run)
        ablate(path, "--scores", scores_path.parent)
    base, bigram = (scores := read_scores(scores_path)).rows
    assert (base.seeds, bigram.seeds) == ([1, 2], [1])
    before, after = (row.scores["all sets"]["BLEU"] for row in (base, bigram))
    assert after.gain.difference == pytest.approx(after.mean - before.by_seed[0], abs=1e-3)
    assert [(c.verdict, c.seed_count, c.gain) for c in scores.claims] == [("holds", 1, after.gain)]

    outcome, _ = ablate(path, "--scores", scores_path.parent)
    assert outcome.err.count("tune.dense: running") == 1
    assert "Bigrams lose under 99: holds" in outcome.out
    assert read_scores(scores_path).claims[0].seed_count == 2
    assert "/" not in scores_path.read_text("utf-8")

    outcome, _ = ablate(path, "--scores", scores_path.parent, "--skip", "bigram")
    assert "which --skip would remove" in outcome.err
    assert len(read_scores(scores_path).rows) == 2


def test_ablate_with_unrelated_scores_file_does_not_overwrite(ablate, write_experiment, tmp_path):
    (tmp_path / "trial.json").write_text("{}")
    outcome, _ = ablate(write_experiment({"bigram": BIGRAM}), "--scores", tmp_path)
    assert (outcome.status, (tmp_path / "trial.json").read_text()) == (1, "{}")


def test_ablate_warm_start_tunes_every_row_from_base_of_same_seed(
    ablate, write_experiment, tiny_config, tmp_path
):
    path = write_experiment({"bigram": BIGRAM}, warm_start=1, seeds=[5])
    assert "depend on those starting weights" in ablate(path, "--dry-run")[0].out
    outcome, rows = ablate(path)
    assert outcome.status == 0, outcome.err
    assert outcome.err.count("tune.dense: running") == 3
    assert [row["config"]["tuning"]["iterations"] for row in rows.values()] == [1, 1]
    expected = train(load_config(tiny_config, ["tuning.seed=5"])).weights
    for name in rows:
        assert Weights.load(tmp_path / "out/rows" / name / "start.seed5.json") == expected
    assert "Stages to run: 0" in ablate(path, "--dry-run")[0].out


def test_ablate_rows_share_preprocessing_and_lists_and_match_translator(
    ablate, write_experiment, tmp_path
):
    plugin = Path(__file__).parents[3] / "support" / "toy_rerankers.py"
    topics = {"use": "cluto", "k": 2, "terms": "words"}
    rows = {
        "crossings": {"set": {"rerankers": ["crossings"]}},
        "both": {"set": {"rerankers": ["crossings", "echo"]}},
        "adapted": {"set": {"topics": topics, "language_models.topic": "topic_selected"}},
    }
    changes = {"plugins": [str(plugin)], "tuning.iterations": 1, "rerank_size": 10}
    names = "--set", LABELED_NAMES, "--set", "proposers=[chinese_numbers, name_memory]"
    outcome, _ = ablate(write_experiment(rows, set=changes), *names)
    assert outcome.status == 0, outcome.err
    for stage in ("prepare.tune", "prepare.toy", "search.tune", "search.toy"):
        assert outcome.err.count(f"{stage}: running") == 1
    for directory in (tmp_path / "out/rows" / name for name in rows):
        translator = Translator(train(load_config(directory / "config.yaml")))
        expected = translator.translate(read_lines(Path(write_experiment.test["source"])))
        assert read_lines(directory / "toy.seed1.txt") == expected


def test_ablate_with_two_experiments_shares_rows_and_skips_row(
    run_namt, write_experiment, tmp_path, monkeypatch
):
    monkeypatch.setenv("NAMT_CACHE", str(tmp_path / "cache"))
    keys = {"set": {"data.tune": None}, "claims": {"It helps": {"row": "bigram"}}}
    first = write_experiment({"bigram": BIGRAM}, **keys)
    second = write_experiment({"trigram": {}}, set=keys["set"]).rename(tmp_path / "second.yaml")
    options = "--out", tmp_path / "out", "--scores", tmp_path, "--threads", 1
    assert "Did you mean 'bigram'" in run_namt("ablate", first, *options, "--skip", "bigrm").err
    outcome = run_namt("ablate", first, second, *options, "--skip", "bigram")
    assert outcome.err.count("translate.toy: running") == 1
    assert [claim.verdict for claim in read_scores(tmp_path / "trial.json").claims] == ["not run"]
    assert "trigram" in (tmp_path / "out" / "second" / "results.md").read_text("utf-8")
