"""`namt train` over an existing model, when it is killed, interrupted or out of disk space."""

import os
import random
import shutil
from collections import Counter
from typing import NamedTuple

import numpy as np
import pytest

from conftest import TOY_DATA
from namt_core import NamtError, Translator
from namt_core.lines import read_lines
from namt_core.storage.manifest import MANIFEST_FILE
from namt_core.storage.model_directory import load_model
from namt_core.training.stage_cache import Stage, StageCache
from namt_toolkit.executors.local import LocalExecutor
from support.fault_injection import INTERRUPTED, KILLED, Fault, open_runner

pytestmark = pytest.mark.slow

KILL_COUNT = 20
LINES = read_lines(TOY_DATA / "test.zh")
CONFIG = """\
extends: {tiny}
data:
  train: {{toy: {{source: train.zh, target: train.en, docs: train.docs}}}}
  tune: {{source: tune.zh, references: [tune.en]}}
names:
  tagger: {{use: bilingual, source_labels: [labels.zh.jsonl], target_labels: [labels.en.jsonl]}}
  pairer: joint
  translators: [mined]
topics: {{use: cluto, k: 2}}
language_models:
  topic: topic_selected
proposers: [chinese_numbers, name_memory]
features: [sparse]
rerankers: [names]
rerank_size: 5
decoder: {{use: hiero, pop_limit: 10, glue_pop_limit: 10}}
tuning: {{size: 5, sparse: {{tuner: pro, folds: 2}}, adaptive: {{grid: [0, 0.2]}}}}
"""
STAGING_PREFIX = "out/.model.saving/new"


class TrainingWorkspace(NamedTuple):
    """A directory with a cache, and a previous model that contains a user's file."""

    run: object
    config: object
    directory: object

    @property
    def model(self):
        return self.directory / "out" / "model"

    def train_model(self, fault=None):
        arguments = ["train", self.config, "--out", self.model, "--threads", 1]
        return self.run(arguments, self.directory, self.directory / "cache", fault)

    def read_manifest(self):
        """Verify the model and return its manifest, which has the checksum of every file."""
        load_model(self.model)
        assert (self.model / "notes.txt").read_text() == "mine"
        return (self.model / MANIFEST_FILE).read_bytes()

    def translate_lines(self):
        return list(Translator.load(self.model).stream(LINES, docs=[0] * len(LINES), nbest=3))


@pytest.fixture(scope="module")
def create_workspace(tiny_config, tiny_model, tmp_path_factory):
    config = tmp_path_factory.mktemp("faults") / "config.yaml"
    config.write_text(CONFIG.format(tiny=tiny_config), "utf-8")
    for pattern, count in {"train.*": 60, "labels.*": 30, "tune.*": 8}.items():
        for file in TOY_DATA.glob(pattern):
            config.with_name(file.name).write_text("\n".join(read_lines(file)[:count]), "utf-8")

    def create_workspace():
        workspace = TrainingWorkspace(run, config, tmp_path_factory.mktemp("workspace"))
        shutil.copytree(tiny_model, workspace.model)
        (workspace.model / "notes.txt").write_text("mine")
        return workspace

    with open_runner() as run:
        yield create_workspace


class ReferenceRun(NamedTuple):
    """The uninterrupted run."""

    stages: dict
    """The number of file changes of each stage, by path prefix."""
    previous_manifest: bytes
    manifest: bytes
    translations: list


@pytest.fixture(scope="module")
def reference_run(create_workspace):
    workspace = create_workspace()
    previous_manifest, result = workspace.read_manifest(), workspace.train_model()
    assert result.status == 0, result.stderr
    stages = Counter(
        STAGING_PREFIX
        if path.startswith(STAGING_PREFIX)
        else path[: path.index(".unfinished/")] + ".unfinished/"
        for path in result.changes
        if path.startswith(STAGING_PREFIX) or ".unfinished/" in path
    )
    return ReferenceRun(
        stages, previous_manifest, workspace.read_manifest(), workspace.translate_lines()
    )


def assert_run_resumes(workspace, reference_run):
    finished = {path.parent.name for path in workspace.directory.glob("cache/stages/*/stage.json")}
    resumed = workspace.train_model()
    assert resumed.status == 0, resumed.stderr
    assert resumed.stderr.count(": running") == len(reference_run.stages) - 1 - len(finished)
    assert workspace.translate_lines() == reference_run.translations
    assert workspace.read_manifest() == reference_run.manifest
    assert list(workspace.model.parent.iterdir()) == [workspace.model]


def test_kill_count_covers_every_stage(reference_run):
    kinds = [path_prefix.split("/")[2].partition("-")[0] for path_prefix in reference_run.stages]
    assert {"text", "links", "tagger", "names", "rules", "language_model"} < set(kinds)
    assert kinds.count("tune") == 4
    assert len(kinds) <= KILL_COUNT


@pytest.mark.parametrize("seed", range(KILL_COUNT))
def test_train_after_kill_resumes_to_identical_model(create_workspace, reference_run, seed):
    workspace, rng = create_workspace(), random.Random(seed)
    # Seeds cycle through the stages from the last, so saving and tuning are killed twice.
    path_prefix, changes = list(reference_run.stages.items())[-1 - seed % len(reference_run.stages)]
    fault = Fault("kill", path_prefix, rng.randrange(changes), round(10 ** rng.uniform(0, 4)))
    assert workspace.train_model(fault).status == KILLED
    if workspace.model.exists():
        assert workspace.read_manifest() in (
            reference_run.previous_manifest,
            reference_run.manifest,
        )
    assert_run_resumes(workspace, reference_run)


def test_kill_during_directory_swap_is_recoverable(create_workspace, reference_run):
    workspace = create_workspace()
    assert (
        workspace.train_model(
            Fault("kill", STAGING_PREFIX, reference_run.stages[STAGING_PREFIX] - 1)
        ).status
        == KILLED
    )
    with pytest.raises(NamtError, match="move the previous model back"):
        load_model(workspace.model)
    assert_run_resumes(workspace, reference_run)


@pytest.mark.parametrize(("kind", "status"), [("ctrl-c", INTERRUPTED), ("full", 1)])
def test_interrupt_or_full_disk_preserves_previous_model(
    create_workspace, reference_run, kind, status
):
    """Consecutive runs share the cache, so each completes one more stage."""
    workspace, rng = create_workspace(), random.Random(1)
    for path_prefix, changes in reference_run.stages.items():
        # A stage's last change is a rename, which needs no disk space.
        result = workspace.train_model(
            Fault(kind, path_prefix, rng.randrange(changes - 1), rng.randrange(10))
        )
        assert result.status == status, result.stderr
        assert workspace.read_manifest() == reference_run.previous_manifest
    assert_run_resumes(workspace, reference_run)


def test_stage_with_truncated_array_fails(tmp_path):
    """NumPy does not report this truncation, and the small stage record may still fit."""

    def build_stage(context):
        np.save(context.output_directory / "counts.npy", np.arange(100))
        os.truncate(context.output_directory / "counts.npy", 900)

    stage, stage_cache = Stage("counts", None, build_stage), StageCache(tmp_path)
    with pytest.raises((OSError, NamtError), match="filled up"):
        stage_cache.run(stage, LocalExecutor(1))
    assert not stage_cache.has_stage(stage)
