import logging
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from namt_core.config.loading import load_config
from namt_core.corpus import EvaluationSet, Reference
from namt_core.errors import NamtError
from namt_core.limits import MAX_UNSPLIT_TOKENS
from namt_core.metrics import create_metric, line_statistics
from namt_core.model import Model
from namt_core.storage.model_directory import load_model
from namt_core.training import train
from namt_core.translator import Translator
from namt_core.weights import Weights
from namt_plugins.stages.tuning.dense import limit_lm_weight_step
from namt_plugins.stages.tuning.session import Trial, TuningSession
from namt_plugins.stages.tuning.steps import plan_tuning_steps
from namt_toolkit.corpora.evaluation_sets import read_evaluation_set
from namt_toolkit.executors.local import LocalExecutor

PLUGIN = f"plugins=[{Path(__file__).parents[3] / 'support' / 'toy_rerankers.py'}]"
SPARSE = ["features=[sparse]", "tuning.sparse={tuner: pro, min_documents: 1, iterations: 1}"]
ADAPTIVE = ["topics={use: cluto, k: 2, terms: words}", "language_models.topic=topic_selected"]
RERANKED = [PLUGIN, "rerankers=[crossings, echo]", "rerank_size=150"]


def dump_step_configs(path, *overrides):
    steps = plan_tuning_steps(load_config(path, overrides))
    return {step.name: step.config.model_dump(mode="json", exclude={"plugins"}) for step in steps}


def test_plan_with_added_component_keeps_earlier_steps(tiny_config):
    base, sparse = dump_step_configs(tiny_config), dump_step_configs(tiny_config, *SPARSE)
    adapted = dump_step_configs(tiny_config, *SPARSE, *ADAPTIVE, "tuning.adaptive.method=grid")
    full = dump_step_configs(
        tiny_config, *SPARSE, *ADAPTIVE, *RERANKED, "weights={echo: 2, lm.topic: 1}"
    )
    assert list(full) == ["dense", "adaptive", "sparse", "rerank"]
    assert base["dense"] == sparse["dense"] == adapted["dense"] == full["dense"]
    assert (
        dump_step_configs(tiny_config, *SPARSE, *ADAPTIVE)["adaptive"]
        == (dump_step_configs(tiny_config, *ADAPTIVE)["adaptive"])
    )
    assert full["adaptive"]["topics"] and not full["dense"]["topics"]
    with_topics = [*SPARSE, ADAPTIVE[0]]
    assert not dump_step_configs(tiny_config, *with_topics)["sparse"]["topics"]
    with_topics.append("features.sparse.with_topic=true")
    assert dump_step_configs(tiny_config, *with_topics)["sparse"]["topics"]
    assert dump_step_configs(tiny_config, "data.tune=null") == {}


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["tuning.tuner=null"], "no tuning.tuner. Choose from: mert"),
        (["tuning.metrics=[]"], "no tuning.metrics"),
        (["tuning.metric_weights={blue: 2}"], "Did you mean 'bleu'"),
        ([*SPARSE, "tuning.sparse.tuner=null"], "no tuning.sparse.tuner"),
        ([*SPARSE, "tuning.sparse.tuner=mert"], "cannot tune sparse"),
    ],
)
def test_plan_with_invalid_tuning_config_raises(tiny_config, overrides, message):
    with pytest.raises(NamtError, match=message):
        dump_step_configs(tiny_config, *overrides)


def test_limit_lm_weight_step_at_most_halves_lm_weight():
    shortened = limit_lm_weight_step({"lm": 0.5, "other": 0.0}, {"lm": -0.5, "other": 1.0}, ["lm"])
    assert shortened == {"lm": 0.25, "other": 0.25}


@pytest.fixture
def info_log(caplog):
    caplog.set_level(logging.INFO, "namt")
    return caplog


def parse_logged_scores(info_log, label):
    return [float(score) for score in re.findall(rf"{label}.*: bleu ([\d.]+)", info_log.text)]


def score_tune_set(model):
    tune = read_evaluation_set(model.config.data.tune, model.config)
    output = Translator(model).translate(tune.source, docs=tune.documents)
    metric = create_metric(model.config.tuning.metrics[0], tune.references)
    return metric.score(line_statistics(metric, output, tune.references).sum(axis=0))


def run_dense(model, checkpoint_directory, workers=1):
    (step,) = plan_tuning_steps(model.config)
    tune = read_evaluation_set(model.config.data.tune, model.config)
    return step.run(
        Model(step.config, model.directories),
        Weights(),
        tune,
        LocalExecutor(workers),
        checkpoint_directory,
    )


@pytest.mark.slow
def test_session_skips_overlong_line(tiny_model, tmp_path, info_log):
    model = load_model(tiny_model)
    tune = EvaluationSet(["你好", "好，" * MAX_UNSPLIT_TOKENS], [Reference(("Hello",))] * 2)
    session = TuningSession("dense", model, tune, LocalExecutor(1), tmp_path)
    assert [item.sentence.line for item in session.items] == ["你好"]
    assert "from line 2 on" in info_log.text


@pytest.mark.parametrize("tuner", ["mert", "pro", "mira"])
@pytest.mark.slow
def test_dense_tuning_keeps_best_iteration_at_fixed_scale(tiny_config, info_log, tuner):
    overrides = [f"tuning.tuner={tuner}", "tuning.start=1", "tuning.frozen=[unknown]"]
    model = train(
        load_config(tiny_config, [*overrides, "weights.unknown=-3"]), executor=LocalExecutor(1)
    )
    assert (
        parse_logged_scores(info_log, "kept")
        == [max(parse_logged_scores(info_log, "pass"))]
        > parse_logged_scores(info_log, "start")
    )
    assert score_tune_set(model) == pytest.approx(
        parse_logged_scores(info_log, "kept")[0], abs=0.01
    )
    assert model.weights.dense["lm.main"] == pytest.approx(0.5)
    assert model.weights.dense["unknown"] == -3


@pytest.mark.slow
def test_dense_tuning_is_deterministic_across_threads_and_resume(
    tiny_config, tmp_path, monkeypatch, info_log
):
    model = train(load_config(tiny_config, ["tuning.start=1"]), executor=LocalExecutor(1))
    assert run_dense(model, tmp_path / "threads", workers=3).dense == model.weights.dense

    def raise_in_second_iteration(session, label, trial):
        if label == "pass 2":
            raise InterruptedError

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(TuningSession, "log_trial", raise_in_second_iteration)
        run_dense(model, tmp_path)
    assert run_dense(model, tmp_path).dense == model.weights.dense
    assert "resumed after pass 1" in info_log.text


@pytest.mark.slow
def test_dense_tuning_starts_from_weights_file(tiny_config, tiny_translator, tmp_path, info_log):
    earlier, path = tiny_translator.model, tmp_path / "weights.json"
    Weights(earlier.weights.dense | {"gone": 1.0}).save(path)
    overrides = [f"tuning.start={path}", "tuning.iterations=1"]
    train(load_config(tiny_config, overrides), executor=LocalExecutor(1))
    assert parse_logged_scores(info_log, "start") == [
        pytest.approx(score_tune_set(earlier), abs=0.01)
    ]
    path.write_text("[]")
    with pytest.raises(NamtError, match="not a model's weights"):
        train(load_config(tiny_config, overrides), executor=LocalExecutor(1))


@pytest.mark.slow
def test_objective_negates_lower_is_better_metric(tiny_config, info_log):
    overrides = ["tuning.metrics=[bleu, ter]", "tuning.metric_weights={ter: 9}", "tuning.start=1"]
    train(load_config(tiny_config, [*overrides, "tuning.iterations=1", "tuning.size=5"]))
    start, *_, best = map(float, re.findall(r"ter ([\d.]+)", info_log.text))
    assert best < start


@pytest.mark.slow
def test_sparse_tuning_keeps_dense_weights(tiny_config, info_log):
    weak = ["tuning.start=1", "tuning.iterations=1", "tuning.tuner={use: mert, max_step: 0.01}"]
    dense = train(load_config(tiny_config, weak), executor=LocalExecutor(1))
    model = train(load_config(tiny_config, [*weak, *SPARSE]), executor=LocalExecutor(1))
    assert model.weights.dense == dense.weights.dense
    assert len(model.weights.sparse["sparse"].keys) > 20
    assert score_tune_set(model) > score_tune_set(dense)


@pytest.mark.parametrize("method", ["grid", "tuner"])
@pytest.mark.slow
def test_adaptive_tuning_selects_best_weight(tiny_config, info_log, method):
    overrides = [
        "language_models.topic=similar",
        f"tuning.adaptive={{method: {method}, grid: [0.02, 0.98]}}",
    ]
    model = train(load_config(tiny_config, overrides), executor=LocalExecutor(1))
    assert parse_logged_scores(info_log, "adaptive weights, kept") == [
        max(parse_logged_scores(info_log, "adaptive"))
    ]
    assert score_tune_set(model) == pytest.approx(
        parse_logged_scores(info_log, "kept")[-1], abs=0.01
    )
    if method == "grid":
        assert len(set(parse_logged_scores(info_log, "fraction"))) == 2
        assert model.weights.dense["lm.topic"] in (pytest.approx(0.01), pytest.approx(0.49))
        assert model.weights.dense["lm.topic"] + model.weights.dense["lm.main"] == pytest.approx(
            0.5
        )


@pytest.mark.slow
def test_rerank_tuning_with_bad_initial_weights_does_not_regress(tiny_config, info_log):
    model = train(
        load_config(tiny_config, [*RERANKED, "rerankers=[crossings]"]), executor=LocalExecutor(1)
    )
    assert (
        parse_logged_scores(info_log, "kept")[-1]
        >= parse_logged_scores(info_log, "without rerankers")[0]
    )
    assert score_tune_set(model) == pytest.approx(
        parse_logged_scores(info_log, "kept")[-1], abs=0.01
    )
    assert model.weights.rerank["search"] == 1


@pytest.mark.slow
def test_rerank_tuning_with_adaptive_reranker_runs_twice(tiny_config, info_log):
    model = train(load_config(tiny_config, RERANKED), executor=LocalExecutor(1))
    assert len(parse_logged_scores(info_log, "rerank weights, kept")) == 2
    assert set(model.weights.rerank) == {"search", "length", "off_diagonal", "echo"}


@pytest.mark.parametrize(("scores", "expected"), [([99.5], 1), ([98], 0), ([99.5, 99.2], 1)])
@pytest.mark.slow
def test_optimize_weights_discounts_only_initial_score(tiny_model, tmp_path, scores, expected):
    tune = EvaluationSet(["你好"], [Reference(("Hello",))])
    session = TuningSession("sparse", load_model(tiny_model), tune, LocalExecutor(1), tmp_path)
    session.objective = SimpleNamespace(score=float, describe=str)
    trials = (Trial(index, score) for index, score in enumerate([100, *scores]))
    kept = session.optimize_weights(
        trials.__next__, lambda *_: next(trials), len(scores), False, in_sample_bias=0.01
    )
    assert kept == expected
