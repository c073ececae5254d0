import json

import numpy as np
import pytest

from namt_core import ragged, training
from namt_core.config.loading import load_config
from namt_core.errors import NamtError
from namt_core.memory import PROCESS_BYTES, MemoryBudget
from namt_core.ragged import Ragged
from namt_core.training import memory_plan
from namt_core.training.stage_cache import STAGE_RECORD_FILE, StageCache
from namt_plugins.commands.cache.entries import iter_stages
from namt_toolkit.executors.local import LocalExecutor
from namt_toolkit.kernels.array_writers import ArrayWriter, RaggedWriter
from support.named_system import LABELED_NAMES

GB = 10**9

HIGH_MEMORY_PLUGIN = """
from namt_core import Component, hookimpl

class HighMemoryProposer:
    weights = {}
    def least_memory(self, data):
        return 1e7 * len(data.text)
    def train(self, data, output_directory):
        pass
    def propose(self, document):
        pass

@hookimpl
def namt_components():
    return [Component("proposer", "high_memory", HighMemoryProposer, trains_on=["text", "links"])]
"""


@pytest.fixture
def high_memory_overrides(tmp_path):
    """Overrides that add a component which needs about 2.2 GB."""
    (tmp_path / "high_memory.py").write_text(HIGH_MEMORY_PLUGIN)
    return [f"plugins=['{tmp_path / 'high_memory.py'}']", "proposers=[high_memory]"]


@pytest.mark.parametrize(("text", "size"), [("2GB", 2 * GB), ("1.5 gb", 1.5 * GB), ("1GiB", 2**30)])
def test_memory_setting_with_unit_is_parsed(tiny_config, text, size):
    assert load_config(tiny_config, [f"memory={text}"]).memory == size


@pytest.mark.parametrize("text", ["8", "500MB", "plenty"])
def test_memory_setting_invalid_value_raises(tiny_config, text):
    with pytest.raises(NamtError, match="memory"):
        load_config(tiny_config, [f"memory={text}"])


def test_memory_setting_is_not_in_cache_keys_or_manifest(tiny_config, tiny_model):
    default_stages, small_stages = (
        training.plan_stages(load_config(tiny_config, o)) for o in ([], ["memory=1GB"])
    )
    assert [stage.key for stage in default_stages.values()] == [
        stage.key for stage in small_stages.values()
    ]
    assert "memory" not in json.loads((tiny_model / "namt-model.json").read_bytes())["config"]


def test_get_max_concurrency_counts_jobs_that_fit():
    budget = MemoryBudget(8 * GB + PROCESS_BYTES)
    assert [
        budget.get_max_concurrency(job_size * GB, "It", shared_bytes=2 * GB)
        for job_size in (2, 3, 4, 6)
    ] == [3, 2, 1, 1]
    with pytest.raises(NamtError, match=r"It needs about 9.4 GB.*--set memory=10GB"):
        budget.get_max_concurrency(7 * GB, "It", shared_bytes=2 * GB)


def test_train_stage_over_budget_fails_before_alignment(
    tiny_config, high_memory_overrides, tmp_path
):
    config, stage_cache = (
        load_config(tiny_config, [*high_memory_overrides, "memory=2GB"]),
        StageCache(tmp_path / "stages"),
    )
    with pytest.raises(NamtError, match=r"'proposer.high_memory' needs about 2.6 GB.*memory=3GB"):
        training.train(config, stage_cache, LocalExecutor(1))
    assert {stage.key.partition("-")[0] for stage in iter_stages(stage_cache)} == {
        "text",
        "monolingual",
    }


@pytest.mark.parametrize(("memory", "stages", "workers"), [(3, 1, 1), (8, 1, 13), (16, 2, 13)])
def test_plan_memory_sets_concurrency_from_budget(
    tiny_config, high_memory_overrides, monkeypatch, memory, stages, workers
):
    monkeypatch.setattr(memory_plan, "_MIN_CONCURRENT_TOKENS", 0)
    config = load_config(tiny_config, [*high_memory_overrides, f"memory={memory}GB"])
    data = training.build_training_data(config, ["text"], executor=LocalExecutor(2))
    plan = memory_plan.plan_memory(data, ["proposer.high_memory"])
    assert (plan.max_concurrent_stages, plan.max_workers) == (stages, workers)
    assert plan.max_concurrent_stages * plan.stage_budget.total_bytes <= memory * GB


def read_content(path):
    return json.loads(path.read_bytes()) if path.suffix == ".json" else path.read_bytes()


@pytest.mark.slow
def test_chunk_size_does_not_change_trained_files(tiny_config, tmp_path, monkeypatch):
    config = load_config(tiny_config, [LABELED_NAMES, "data.tune=null"])

    def train_files(stage_cache):
        directories = training.train(
            config, StageCache(tmp_path / stage_cache), LocalExecutor(1)
        ).directories
        return {
            (slot, path.relative_to(directory)): read_content(path)
            for slot, directory in directories.items()
            for path in directory.rglob("*.*")
            if path.name != STAGE_RECORD_FILE
        }

    expected = train_files("whole")
    monkeypatch.setattr(ragged, "CHUNK_VALUE_COUNT", 200)
    monkeypatch.setattr("namt_plugins.name_pairers.joint.candidate_extraction.SHARD_WORDS", 200)
    monkeypatch.setattr("namt_plugins.aligners.thot.aligner.SHARD_WORDS", 200)
    assert [name for name, content in train_files("cut").items() if content != expected[name]] == []


def test_iter_row_chunks_exceeds_limit_only_for_single_row():
    rows = Ragged.from_rows([[1, 2], [], [3], [4, 5, 6, 7], [8], [9]])
    assert list(ragged.iter_row_chunks(rows, None, 3)) == [range(3), range(3, 4), range(4, 6)]
    assert list(ragged.iter_row_chunks(rows, range(2, 5), 5)) == [range(2, 4), range(4, 5)]
    assert [row.tolist() for row in ragged.slice_rows(rows, range(1, 4)).rows()] == [
        [],
        [3],
        [4, 5, 6, 7],
    ]


@pytest.mark.parametrize("rows", [0, 3, 100_000])
def test_array_writers_concatenate_chunks(tmp_path, rows):
    values = np.arange(2 * rows, dtype=np.int32).reshape(-1, 2)
    with (
        ArrayWriter(tmp_path / "plain.npy", np.int32, (2,)) as array_writer,
        RaggedWriter(tmp_path, "ragged", np.int32) as ragged_writer,
    ):
        for chunk in np.array_split(values, 4):
            array_writer.add(chunk)
            ragged_writer.add(Ragged(chunk.ravel(), np.arange(0, chunk.size + 1, 2)))
    assert np.array_equal(np.load(tmp_path / "plain.npy"), values)
    loaded = Ragged.load(tmp_path, "ragged")
    assert (loaded.values.tolist(), loaded.lengths.tolist()) == (
        values.ravel().tolist(),
        [2] * rows,
    )
