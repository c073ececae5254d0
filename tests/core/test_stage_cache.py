import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest.mock import patch

import pytest

from conftest import TOY_DATA
from namt_core import Component, code_hash
from namt_core.config.loading import load_config
from namt_core.errors import NamtError
from namt_core.registry import load_installed_registry
from namt_core.storage.model_directory import save_model
from namt_core.training import plan_stages, train
from namt_core.training.stage_cache import Stage, StageCache
from namt_toolkit.executors.local import LocalExecutor


def test_run_interrupted_stage_leaves_checkpoints_but_no_output(tmp_path):
    def build_stage(context):
        (context.output_directory / "result").write_text(
            "complete" if (context.checkpoints / "checkpoint").exists() else ""
        )
        if not (context.checkpoints / "checkpoint").exists():
            (context.checkpoints / "checkpoint").touch()
            (context.output_directory / "partial_output").touch()
            raise KeyboardInterrupt

    stage_cache, stage = StageCache(tmp_path), Stage("work", 1, build_stage)
    with pytest.raises(KeyboardInterrupt):
        stage_cache.run(stage, LocalExecutor(1))
    assert not stage_cache.has_stage(stage)
    directory = stage_cache.run(stage, LocalExecutor(1))
    assert (directory / "result").read_text() == "complete"
    assert not (directory / "partial_output").exists()


def test_run_concurrently_builds_each_stage_once(tmp_path):
    built = []
    first = Stage("first", 1, lambda context: built.append("first"))
    second = Stage("second", 1, lambda context: built.append("second"), {"first": first})
    with ThreadPoolExecutor(4) as pool:
        directories = set(
            pool.map(lambda _: StageCache(tmp_path).run(second, LocalExecutor(1)), range(8))
        )
    assert (built, len(directories)) == (["first", "second"], 1)


def find_changed_stages(config, *overrides):
    before, after = plan_stages(load_config(config)), plan_stages(load_config(config, overrides))
    return {slot for slot, stage in after.items() if stage.key != before[slot].key}


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("decoder.beam=3", {"tune.dense"}),
        ("tuning.seed=2", {"tune.dense"}),
        (f"data.tune.docs={TOY_DATA / 'tune.docs'}", {"tune.dense"}),
        ("language_models.main.order=2", {"language_model.main", "tune.dense"}),
        ("data.train.toy.weight=2", {"rules", "fact_checks", "tune.dense"}),
        ("aligner.model=ibm1", {"links", "lexicon", "rules", "fact_checks", "tune.dense"}),
    ],
)
def test_plan_stages_override_changes_only_affected_keys(tiny_config, override, expected):
    assert find_changed_stages(tiny_config, override) == expected


def test_plan_stages_keys_depend_on_file_content(tiny_config, tmp_path):
    copy = tmp_path / "copy.en"
    shutil.copy(load_config(tiny_config).data.train["toy"].target, copy)
    assert not find_changed_stages(tiny_config, f"data.train.toy.target={copy}")
    copy.write_bytes(b"Other " + copy.read_bytes())
    assert "rules" in find_changed_stages(tiny_config, f"data.train.toy.target={copy}")


def test_cache_command_lists_and_prunes_stages(run_namt, tmp_path, monkeypatch):
    monkeypatch.setenv("NAMT_CACHE", str(tmp_path))
    stage = Stage("work", 1, lambda context: (context.output_directory / "file").write_text("x"))
    StageCache().run(stage, LocalExecutor(1))
    assert stage.key in run_namt("cache").out
    assert stage.key in run_namt("cache", "--prune").out
    assert "Deleted 1 stages" in run_namt("cache", "--prune", "--days", "0").out
    assert not StageCache().has_stage(stage)


@pytest.mark.parametrize(
    ("name", "content"), [("file", "X"), ("file", None), ("stage.json", ""), ("extra", "x")]
)
def test_run_corrupt_stage_is_rebuilt(tmp_path, name, content):
    stage = Stage("work", 1, lambda context: (context.output_directory / "file").write_text("x"))
    path = StageCache(tmp_path).run(stage, LocalExecutor(1)) / name
    path.unlink() if content is None else path.write_text(content)
    assert not StageCache(tmp_path).has_stage(stage)
    directory = StageCache(tmp_path).run(stage, LocalExecutor(1))
    assert sorted(path.name for path in directory.iterdir()) == ["file", "stage.json"]
    assert (directory / "file").read_text() == "x"


def test_save_model_stage_corrupted_after_training_raises(tiny_config, tmp_path):
    config = load_config(tiny_config, ["data.tune=null"])
    model = train(config, StageCache(tmp_path / "cache"), LocalExecutor(1))
    with (model.directories["rules"] / "counts.npy").open("r+b") as file:
        file.seek(-4, 2)
        file.write(b"\1\2\3\4")
    with pytest.raises(NamtError, match=r"cached stage .*rules-.* is corrupt"):
        save_model(model, tmp_path / "model")
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("library", "expected"),
    [("sil-thot", {"links", "lexicon", "rules", "fact_checks", "tune.dense"}), ("typer", set())],
)
def test_plan_stages_library_upgrade_changes_only_affected_keys(tiny_config, library, expected):
    def plan_keys(get_version):
        with reset_code_hashes(), patch("namt_core.code_hash.version", get_version):
            return {slot: s.key for slot, s in plan_stages(load_config(tiny_config)).items()}

    before, after = plan_keys(lambda name: "1"), plan_keys(lambda name: str(1 + (name == library)))
    assert {slot for slot in after if after[slot] != before[slot]} == expected


@contextmanager
def reset_code_hashes():
    """Clear the memoized hashes before and after the block, as a new process would."""

    def clear_caches():
        code_hash._hash_module.cache_clear()
        code_hash._scan_file.cache_clear()
        for registration in load_installed_registry():
            vars(registration.component).pop("code_hash", None)

    clear_caches()
    yield
    clear_caches()


PLUGIN_FILES = {
    "upgraded/__init__.py": "",
    "upgraded/plugin/__init__.py": "",
    "upgraded/plugin/model.py": "def train():\n  from ..shared import (\n  helper as h,\n)\n",
    "upgraded/plugin/data/table.tsv": "",
    "upgraded/shared/__init__.py": "",
    "upgraded/shared/helper.py": "import os, upgraded_sibling\n",
    "upgraded_sibling.py": "",
    "upgraded/shared/unused.py": "",
}


@pytest.mark.parametrize("name", list(PLUGIN_FILES)[1:])
def test_code_hash_changes_only_with_files_in_use(tmp_path, monkeypatch, name):
    for file, text in PLUGIN_FILES.items():
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    hashes = set()
    for suffix in ("", "x = 1"):
        (tmp_path / name).write_text(PLUGIN_FILES[name] + suffix)
        with reset_code_hashes():
            hashes.add(Component("feature", "f", "upgraded.plugin.model:train").code_hash)
    assert len(hashes) == (1 if "unused" in name else 2)
