from pathlib import Path

import pytest

from namt_core.storage.model_directory import load_model
from namt_plugins.checkers.names import CheckSettings
from namt_plugins.checkers.names.checker import NameChecker
from namt_plugins.checkers.names.job import InputFile, Job
from namt_plugins.checkers.names.shards import iter_shards
from namt_toolkit.executors.local import LocalExecutor


@pytest.mark.parametrize(
    ("document_lengths", "expected_offsets"),
    [([], []), ([900], [0]), ([150, 150, 300, 10], [0, 300, 600])],
)
def test_iter_shards_keeps_documents_whole_and_all_lines(document_lengths, expected_offsets):
    ids = [str(index) for index, length in enumerate(document_lengths) for _ in range(length)]
    shards = list(iter_shards(ids, ids, ids))
    assert [shard.line_offset for shard in shards] == expected_offsets
    assert [line for shard in shards for line in shard.source] == ids


@pytest.mark.slow
def test_check_job_in_workers_equals_single_process(names_model, monkeypatch):
    monkeypatch.undo()  # Workers load the model's own tagger.
    monkeypatch.setattr("namt_plugins.checkers.names.checker.MIN_LINES_PER_WORKER", 100)
    checker = NameChecker(CheckSettings())
    checker.load(Path(), load_model(names_model))
    source = [f"中国有{100 + index}人。" for index in range(450)]
    target = [f"China has {100 + index + (index % 7 == 0)} people." for index in range(450)]
    ids = [str(index // 30) for index in range(450)]
    job = Job(InputFile(Path("s"), source), InputFile(Path("t"), target), ids, "lines")
    expected = checker.check_job(job)
    assert [f.line for f in expected if f.problem == "number"] == list(range(1, 451, 7))
    monkeypatch.setattr(NameChecker, "check", None)  # This process must not check any shard.
    assert checker.check_job(job, executor=LocalExecutor(2)) == expected
