"""Each command that supports Dask runs on the workers, with output identical to a local run."""

import os
import shutil
import signal
from pathlib import Path

import pytest
import yaml

from conftest import ROOT, TOY_DATA
from namt_core import Translator
from namt_core.config.loading import load_config
from namt_core.executor import open_executor
from namt_core.storage.model_directory import save_model
from namt_core.training import train
from namt_core.training.stage_cache import StageCache
from namt_plugins.engines.statistical.sentence_decoder import SentenceDecoder
from support.named_system import LABELED_NAMES

pytestmark = pytest.mark.slow

OVERRIDES = [LABELED_NAMES, "grammar.shard_size=5000"]
RERANKERS = ROOT / "tests" / "support" / "toy_rerankers.py"


def read_files(directory):
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory): path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def model(train_tiny):
    return train_tiny(*OVERRIDES)


@pytest.fixture
def run_on_dask(cluster, run_namt, monkeypatch):
    """Run a command on the cluster. Return its outcome and the workers by task description."""

    def run_on_dask(*arguments):
        with monkeypatch.context() as patch, cluster.record_tasks() as workers_by_task:
            patch.delattr(SentenceDecoder, "search")
            outcome = run_namt(*arguments, *cluster.options)
        assert outcome.status == 0, outcome.err
        return outcome, workers_by_task

    return run_on_dask


def test_train_with_relative_paths_matches_local(
    run_on_dask, model, tiny_config, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NAMT_CACHE", "cache")
    monkeypatch.setenv("TEXTS", os.path.relpath(TOY_DATA))
    settings = [
        *OVERRIDES,
        "data.train.toy.source=$TEXTS/train.zh",
        f"data.tune.source={os.path.relpath(TOY_DATA / 'tune.zh')}",
    ]
    outcome, workers_by_task = run_on_dask(
        "train", tiny_config, "--out", "m", *(f"--set={s}" for s in settings)
    )
    assert read_files(tmp_path / "m") == read_files(model)
    assert workers_by_task.keys() >= {"tagger", "Pairing names", "Finding rules", "Scoring rules"}
    assert workers_by_task.keys() >= {
        "language_model.main",
        "Counting n-grams",
        "Tuning dense weights",
    }
    assert len({*workers_by_task["Finding rules"], *workers_by_task["Scoring rules"]}) == 2
    assert "Tuning dense weights, kept: bleu" in outcome.err
    assert not [*Path("cache").glob("scratch/*"), *Path("cache").glob("stages/*.unfinished")]


def test_tune_matches_local(run_on_dask, run_namt, model, tmp_path):
    files = ["--source", TOY_DATA / "test.zh", "--ref", TOY_DATA / "test.en"]
    assert run_namt("tune", model, *files, "--out", tmp_path / "local").status == 0
    _, workers_by_task = run_on_dask("tune", model, *files, "--out", tmp_path / "dask")
    assert read_files(tmp_path / "dask") == read_files(tmp_path / "local") != read_files(model)
    assert workers_by_task["Tuning dense weights"]


@pytest.mark.parametrize("reranker", ["crossings", "echo"])
def test_translate_matches_local(run_on_dask, run_namt, model, tmp_path, reranker):
    (tmp_path / "terms.csv").write_text("北京,Peking\n", "utf-8")
    command = ["translate", model, "-i", TOY_DATA / "train.zh", "--docs", TOY_DATA / "train.docs"]
    command += ["--glossary", tmp_path / "terms.csv", "--nbest", "3", "--format", "jsonl"]
    command += ["--plugin", RERANKERS, "--set", f"rerankers=[{reranker}]", "--set", "rerank_size=5"]
    outcome, workers_by_task = run_on_dask(*command)
    assert outcome.out == run_namt(*command).out
    assert "Peking" in outcome.out
    assert len(workers_by_task["Translating batches"]) > 1


def test_worker_loads_model_once(cluster, model):
    translator, lines = Translator.load(model), ["市长访问了中国。", "", "你好"]
    loaded = translator.model

    def mark_model(_):
        return os.getpid(), vars(loaded.rules).setdefault("mark", os.urandom(8))

    expected = translator.translate(lines, glossary=(terms := {"市长": "mayoress"}))
    with open_executor("dask", cluster.address) as executor:
        assert translator.translate(lines, glossary=terms, executor=executor) == expected
        marks = {
            result for _ in range(2) for result in executor.map(mark_model, range(6), "Marking")
        }
    assert len(marks) == len(dict(marks))


def test_ablate_matches_local(run_on_dask, run_namt, tiny_config, tmp_path, monkeypatch):
    test = {"source": str(TOY_DATA / "test.zh"), "references": [str(TOY_DATA / "test.en")]}
    rows = {
        "base": {},
        "short": {"set": {"language_models.main.order": 2}},
        "plain": {"remove": ["proposers.chinese_numbers"]},
    }
    tree = {"base": str(tiny_config), "test": {"toy": test}, "rows": rows}
    (experiment := tmp_path / "trial.yaml").write_text(yaml.safe_dump(tree, sort_keys=False))
    command = ["ablate", experiment, "--set", "tuning.iterations=1", "--threads", "1", "--out"]
    assert run_namt(*command, tmp_path / "local").status == 0
    monkeypatch.setenv("NAMT_CACHE", str(tmp_path / "cache"))
    _, workers_by_task = run_on_dask(*command, tmp_path / "dask")
    local, dask = (tmp_path / name for name in ("local", "dask"))
    assert read_files(dask / "rows") == read_files(local / "rows")
    assert (dask / "results.csv").read_bytes() == (local / "results.csv").read_bytes()
    assert [
        len(workers_by_task[name]) for name in ("tune.dense", "translate.toy", "score.toy")
    ] == [3] * 3
    assert len(workers_by_task["links"]) == 1


def test_train_with_worker_killed_during_extraction_matches_local(
    cluster, model, tiny_config, tmp_path
):
    def inject_fault(trigger_path):
        from namt_plugins.grammars.extraction.table_writer import TableWriter

        def add_and_kill(*arguments, add=TableWriter.add):
            add(*arguments)
            if trigger_path.exists():
                trigger_path.unlink()
                os.kill(os.getpid(), signal.SIGKILL)

        TableWriter.add = add_and_kill

    (tmp_path / "trigger").touch()
    cluster.client.run(inject_fault, tmp_path / "trigger")
    config = load_config(tiny_config, OVERRIDES)
    shutil.copytree(
        StageCache().root, tmp_path / "stages", ignore=shutil.ignore_patterns("rules-*")
    )
    with open_executor("dask", cluster.address) as executor:
        save_model(train(config, StageCache(tmp_path / "stages"), executor), tmp_path / "m")
    assert len(cluster.list_live_workers()) == 1
    assert read_files(tmp_path / "m") == read_files(model)


def test_translate_without_docs_keeps_names_across_batches(cluster, model):
    translator = Translator.load(model, overrides=["proposers=[name_memory]"])
    lines = ['<n translation="Wong Kin-kwok">王建国</n>访问了中国。', *["王建国访问了中国。"] * 60]
    with open_executor("dask", cluster.address) as executor:
        output = translator.translate(lines, markup=True, executor=executor)
    assert output == translator.translate(lines, markup=True)
    assert "Wong Kin-kwok" in output[-1]
