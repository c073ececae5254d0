import json
import os
import shutil

import numpy as np
import pytest

import namt_core.storage.manifest
from conftest import TOY_DATA
from namt_core import NamtError, Translator
from namt_core.preprocessing import prepare_document
from namt_core.storage.atomic_directory import replace_directory
from namt_core.storage.manifest import MANIFEST_FILE
from namt_core.storage.model_directory import load_model, save_model

LINE = "市长访问了一所学校。"
LARGE_FILE_BYTES = 2**16

LOCAL_PLUGIN = """
from pathlib import Path
from namt_core import Component, hookimpl
from namt_core.text import Proposal, Word

Path(__file__).with_suffix(".ran").touch()

class ConstantProposer:
    weights = {}
    def __init__(self, settings): ...
    def propose(self, document):
        for sentence in document.sentences:
            sentence.proposals.append(Proposal(0, 1, (Word("hey"),), forced=True))

@hookimpl
def namt_components():
    return [Component("proposer", "constant", ConstantProposer)]
"""


@pytest.fixture(autouse=True)
def low_checksum_threshold(monkeypatch):
    monkeypatch.setattr("namt_core.storage.manifest._ALWAYS_VERIFY_BYTES", LARGE_FILE_BYTES)


@pytest.fixture
def model_copy(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "moved")


def test_moved_model_translates_identically_and_has_no_pickle(model_copy, tiny_translator):
    assert Translator.load(model_copy).translate(LINE) == tiny_translator.translate(LINE)
    assert not [p for p in model_copy.rglob("*") if p.is_file() and p.read_bytes()[:1] == b"\x80"]


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda data: data[:-1], "wrong size"),
        (lambda data: data + b"\n", "wrong size"),
        (lambda data: data[:-1] + bytes([data[-1] ^ 1]), "was modified"),
    ],
    ids=["truncated", "lengthened", "altered"],
)
def test_load_model_detects_corruption_after_successful_load(model_copy, corrupt, message):
    files = json.loads((model_copy / MANIFEST_FILE).read_bytes())["files"]
    assert max(size for size, _ in files.values()) > LARGE_FILE_BYTES
    for path in (model_copy / name for name, (size, _) in files.items() if size):
        load_model(model_copy)
        original, times = path.read_bytes(), path.stat()
        path.write_bytes(corrupt(original))
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
        with pytest.raises(NamtError, match=rf"{path.name} .*{message}"):
            load_model(model_copy)
        path.write_bytes(original)


def test_load_model_checksums_large_file_once_and_maps_it(model_copy, tmp_path, monkeypatch):
    def list_read_files(action):
        read_paths = []
        with monkeypatch.context() as patch:
            patch.setattr(
                "namt_core.storage.manifest._compute_file_checksum",
                lambda p: read_paths.append(p) or checksum(p),
            )
            action()
        return read_paths

    checksum, large = (
        namt_core.storage.manifest._compute_file_checksum,
        model_copy / "rules" / "features.npy",
    )
    assert list_read_files(lambda: load_model(model_copy)).count(large) == 1
    assert large not in list_read_files(lambda: load_model(model_copy))
    save_model(model := load_model(model_copy), tmp_path / "new")
    assert "features.npy" not in [
        p.name for p in list_read_files(lambda: load_model(tmp_path / "new"))
    ]
    assert isinstance(model.rules.features.codes.base, np.memmap)


@pytest.mark.slow
def test_load_model_corrupt_manifest_raises_or_is_harmless(model_copy):
    original, config = (
        (model_copy / MANIFEST_FILE).read_bytes(),
        load_model(model_copy).config.model_dump(),
    )
    error_count = 0
    for offset in range(0, len(original), 7):
        for corrupted in (
            original[:offset],
            original[:offset] + bytes([original[offset] ^ 1]) + original[offset + 1 :],
        ):
            (model_copy / MANIFEST_FILE).write_bytes(corrupted)
            try:
                assert load_model(model_copy).config.model_dump() == config
            except NamtError:
                error_count += 1
    assert error_count > len(original) / 4


def test_load_model_newer_or_invalid_manifest_raises(model_copy):
    manifest = json.loads((model_copy / MANIFEST_FILE).read_bytes())
    (model_copy / MANIFEST_FILE).write_text(json.dumps(manifest | {"format": 99}))
    with pytest.raises(NamtError, match="Upgrade namt"):
        load_model(model_copy)
    (model_copy / MANIFEST_FILE).write_text("{")
    with pytest.raises(NamtError, match="corrupt"):
        load_model(model_copy)


def test_train_out_non_model_directory_is_not_overwritten(run_namt, tiny_config, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    outcome = run_namt("train", tiny_config, "--out", tmp_path)
    assert (outcome.status, [path.name for path in tmp_path.iterdir()]) == (1, ["thesis.txt"])
    assert "not a namt model" in outcome.err


def test_save_model_over_model_preserves_user_files(model_copy, tiny_model):
    (model_copy / "notes.txt").write_text("mine")
    (model_copy / ".git" / "refs").mkdir(parents=True)
    model_copy.chmod(0o700)
    save_model(load_model(tiny_model), model_copy)
    assert (model_copy / ".git" / "refs").is_dir()
    assert model_copy.stat().st_mode & 0o777 == 0o700
    assert (model_copy / "notes.txt").read_text() == "mine"
    assert Translator.load(model_copy).translate(LINE)


def test_save_model_over_corrupt_model_drops_stale_files(model_copy, tiny_model):
    (model_copy / MANIFEST_FILE).write_text("{")
    for name in ("notes.txt", "rules/stale.npy"):
        (model_copy / name).touch()
    save_model(load_model(tiny_model), model_copy)
    assert (model_copy / "notes.txt").exists()
    assert not (model_copy / "rules" / "stale.npy").exists()


def test_save_model_concurrently_to_same_directory_raises(model_copy, tiny_model):
    with replace_directory(model_copy) as first:
        (first / "first").touch()
        with pytest.raises(NamtError, match="Another run"):
            save_model(load_model(tiny_model), model_copy)
    assert [path.name for path in model_copy.parent.rglob("*")] == ["moved", "first"]


def test_load_model_overrides_apply_to_search_but_not_training(tiny_model):
    model = load_model(tiny_model, overrides=["decoder.beam=1", "weights.glue=7"])
    assert (model.decoder.settings.beam, model.weights.dense["glue"]) == (1, 7)
    with pytest.raises(NamtError, match=r"how 'language_model\.main' is trained"):
        load_model(tiny_model, overrides=["language_models.main.order=2"])
    for setting in ("seed=2", "data.max_tokens=5"):
        with pytest.raises(NamtError, match="is trained"):
            load_model(tiny_model, overrides=[setting])
    with pytest.raises(NamtError, match="Did you mean 'glue'"):
        load_model(tiny_model, overrides=["weights.glu=1"])
    with pytest.raises(NamtError, match="needs tagged names"):
        load_model(tiny_model, overrides=["proposers=[org_template]"])


@pytest.mark.slow
def test_local_plugin_runs_only_with_plugin_option(run_namt, train_tiny, tmp_path):
    plugin = tmp_path / "constant.py"
    plugin.write_text(LOCAL_PLUGIN)
    model = train_tiny(f"plugins=[{plugin}]", "proposers=[constant]", "tuning.iterations=1")
    plugin.write_text(LOCAL_PLUGIN + "\n")
    plugin.with_suffix(".ran").unlink()
    outcome = run_namt("translate", model, stdin=LINE)
    assert (outcome.status, plugin.with_suffix(".ran").exists()) == (1, False)
    assert "--plugin" in outcome.err
    assert "hey" in run_namt("translate", model, "--plugin", plugin, stdin=LINE).out.lower()


@pytest.mark.slow
def test_tune_writes_new_model_and_preserves_original(run_namt, tiny_model, tmp_path):
    tune_set = load_model(tiny_model).config.data.tune
    source, reference = (
        file.path.with_stem("test") for file in (tune_set.source, tune_set.references[0])
    )
    original_weights = load_model(tiny_model).weights
    options = ["--source", source, "--ref", reference]
    assert run_namt("tune", tiny_model, *options, "--out", tmp_path / "new").status == 0
    assert load_model(tmp_path / "new").weights.dense != original_weights.dense
    assert load_model(tiny_model).weights.dense == original_weights.dense
    assert run_namt("tune", tiny_model, *options, "--out", tiny_model).status == 1


@pytest.mark.parametrize("deleted_key", ["nothing", "checksum"])
def test_load_model_edited_config_raises(model_copy, deleted_key):
    manifest = json.loads((model_copy / MANIFEST_FILE).read_bytes())
    manifest.pop(deleted_key, None)
    manifest["config"]["source"]["tokenizer"] = "latin"
    (model_copy / MANIFEST_FILE).write_text(json.dumps(manifest))
    with pytest.raises(NamtError, match=r"was modified.*--set"):
        load_model(model_copy)


@pytest.mark.parametrize("name", ["../secret", "rules/../../secret", "{directory}/secret"])
def test_load_model_manifest_path_outside_directory_raises(model_copy, name):
    (model_copy.parent / "secret").touch()
    manifest = json.loads((model_copy / MANIFEST_FILE).read_bytes())
    manifest["files"][name.format(directory=model_copy.parent)] = [0, 0]
    (model_copy / MANIFEST_FILE).write_text(json.dumps(manifest))
    with pytest.raises(NamtError, match="outside the model"):
        load_model(model_copy)


def test_save_model_copies_only_files_in_manifest(model_copy, tmp_path):
    (tmp_path / "secret").write_text("mine")
    (model_copy / "rules" / "link").symlink_to(tmp_path / "secret")
    save_model(load_model(model_copy), tmp_path / "new")
    assert not (tmp_path / "new" / "rules" / "link").exists()
    assert Translator.load(tmp_path / "new").translate(LINE)


def test_train_unwritable_out_fails_before_training(run_namt, tiny_config, tmp_path, monkeypatch):
    monkeypatch.setenv("NAMT_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    assert "working directory" in run_namt("train", tiny_config, "--out", ".").err
    assert "writable" in run_namt("train", tiny_config, "--out", tiny_config / "model").err
    assert not any(tmp_path.iterdir())


@pytest.mark.slow
def test_tune_without_training_files_succeeds(run_namt, train_tiny, tiny_model, tmp_path):
    corpus = shutil.copy(TOY_DATA / "train.en", tmp_path)
    start = shutil.copy(tiny_model / "weights.json", tmp_path)
    model = train_tiny(
        f"data.train.toy.target={corpus}", f"tuning.start={start}", "tuning.iterations=1"
    )
    shutil.rmtree(tmp_path)
    options = ["--source", TOY_DATA / "test.zh", "--ref", TOY_DATA / "test.en", "--out", tmp_path]
    assert "'glue'" in run_namt("tune", model, *options, "--set", "weights.glu=1").err
    outcome = run_namt("tune", model, *options)
    assert outcome.status == 0, outcome.err
    assert Translator.load(tmp_path).translate(LINE)


FILE_PLUGIN = """
from namt_core import Component, Settings, hookimpl
from namt_core.config.fields import InputFile

class WordSettings(Settings):
    files: list[InputFile]

class WordProposer:
    weights = {}

    def __init__(self, settings):
        self.settings = settings

    def load(self, model_directory, model):
        self.words = [file.path.read_text() for file in self.settings.files]

    def propose(self, document):
        pass

@hookimpl
def namt_components():
    return [Component("proposer", "words", WordProposer, settings=WordSettings)]
"""


def test_save_model_file_read_in_load_is_stored(tiny_model, tmp_path):
    (plugin := tmp_path / "plugin.py").write_text(FILE_PLUGIN)
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "words.txt").write_text(name)
    override = f"proposers.words={{files: [{tmp_path}/a/words.txt, {tmp_path}/b/words.txt]}}"
    save_model(load_model(tiny_model, [plugin], [override]), tmp_path / "first")
    shutil.rmtree(tmp_path / "a")
    (tmp_path / "b" / "words.txt").write_text("edited")
    save_model(load_model(tmp_path / "first", [plugin]), tmp_path / "second")
    shutil.rmtree(tmp_path / "first")
    model = load_model((tmp_path / "second").rename(tmp_path / "moved"), [plugin])
    assert model.get_component("proposer.words").words == ["a", "b"]
    with pytest.raises(NamtError, match="there is no file"):
        load_model(tiny_model, [plugin], [override])


def test_hypotheses_get_text_with_writer_equals_translation(tiny_translator):
    model = tiny_translator.model
    _, (hypotheses,) = next(tiny_translator.search([prepare_document(model, [LINE])], 2))
    assert hypotheses.get_text(0, model.writer) == tiny_translator.translate(LINE)
    assert hypotheses.get_text(1).split() == [word.text for word in hypotheses.words(1)]
