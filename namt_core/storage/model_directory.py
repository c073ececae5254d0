"""Saving and loading models: a manifest, arrays and text. Loading executes no stored code."""

import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from namt_core.config.fields import InputFile
from namt_core.config.loading import validate_component_settings, validate_settings
from namt_core.config.schema import Config
from namt_core.config.yaml_tree import Tree, apply_override
from namt_core.errors import NamtError
from namt_core.model import Model
from namt_core.registry import create_component, load_installed_registry
from namt_core.storage.atomic_directory import get_backup_path, replace_directory
from namt_core.storage.manifest import (
    MANIFEST_FILE,
    MODEL_FORMAT_VERSION,
    compute_manifest_checksum,
    list_files,
    read_manifest,
    verify_files,
)
from namt_core.training.stage_cache import STAGE_RECORD_FILE, is_stage_intact
from namt_core.version import __version__
from namt_core.weights import WEIGHTS_FILE, Weights

_TRAINING_KEYS: dict[str, Any] = {
    "source": True,
    "target": {"language", "tokenizer"},
    "data": {"train", "monolingual", "max_tokens", "max_ratio"},
    "seed": True,
}


def validate_destination(directory: Path) -> None:
    """Raise `NamtError` if `directory` is not replaceable, or contains data that is not a model."""
    is_empty = directory.is_dir() and not any(directory.iterdir())
    if directory.exists() and not is_empty and not (directory / MANIFEST_FILE).exists():
        raise NamtError(f"{directory} exists and is not a namt model. Choose another --out.")
    # The new model is written to a sibling directory and then renamed.
    if Path.cwd().is_relative_to(directory.resolve()) or os.path.ismount(directory.resolve()):
        raise NamtError(
            f"{directory} contains the working directory or is a mount point, so it cannot be "
            f"replaced. Choose another --out, such as {directory / 'model'}."
        )
    ancestor = next(parent for parent in directory.resolve().parents if parent.exists())
    if not (ancestor.is_dir() and os.access(ancestor, os.W_OK)):
        raise NamtError(f"{ancestor} is not a writable directory. Choose another --out.")


def save_model(model: Model, directory: Path) -> None:
    """Write a self-contained copy of `model`, atomically replacing any model in `directory`."""
    validate_destination(directory)
    directory = directory.resolve()
    try:
        with replace_directory(directory) as staging:
            _write_model(model, staging)
            if directory.exists():
                _copy_user_files(directory, staging)
    except OSError as error:
        raise NamtError(
            f"Cannot save the model in {directory}: {error}. Check the free space and the "
            "permissions there, and run again."
        ) from error


def _write_model(model: Model, directory: Path) -> None:
    for slot, source in model.directories.items():
        _copy_component(source, directory / slot)
    model.weights.save(directory / WEIGHTS_FILE)
    runtime_files: list[InputFile] = []
    for use in model.config.get_model_uses().values():
        keys = None if use.trains_on is None else set(use.settings.runtime_only)
        use.settings.model_dump(mode="json", include=keys, context={"files": runtime_files})
    for file in runtime_files:
        shutil.copyfile(file.path, directory / file.stored_name)
    in_use = {(use.component.kind, use.name) for use in model.config.get_model_uses().values()}
    registrations = [
        r for r in load_installed_registry() if (r.component.kind, r.component.name) in in_use
    ]
    manifest: dict[str, Any] = {
        "format": MODEL_FORMAT_VERSION,
        "namt": __version__,
        "plugins": {r.module: r.package for r in registrations},
        "config": model.config.model_dump(mode="json"),
        "files": list_files(directory),
    }
    manifest["checksum"] = compute_manifest_checksum(manifest)
    for name in manifest["files"]:
        _sync_file(directory / name)
    _sync_file(directory / MANIFEST_FILE, json.dumps(manifest, indent=1, ensure_ascii=False))


def _sync_file(path: Path, text: str = "") -> None:
    """Append `text` and fsync, since the previous model is about to be deleted."""
    with path.open("ab") as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())


def _copy_component(source: Path, destination: Path) -> None:
    if (source.parent / MANIFEST_FILE).exists():
        # From a saved model, copy only verified files: another might link to any path.
        listed_paths = map(Path, read_manifest(source.parent)["files"])
        names = [Path(*name.parts[1:]) for name in listed_paths if name.parts[0] == source.name]
    else:
        tree = os.walk(source, followlinks=True)
        paths = (Path(root, file).relative_to(source) for root, _, files in tree for file in files)
        names = [name for name in paths if name.parts[0] not in (STAGE_RECORD_FILE, "training")]
    for name in names:
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, destination / name)
    if (source / STAGE_RECORD_FILE).exists() and not is_stage_intact(source):
        raise NamtError(f"The cached stage {source} is corrupt. Train again, which rebuilds it.")


def _copy_user_files(previous: Path, staging: Path) -> None:
    """Copy the files that a user added to the previous model's directory."""
    try:
        model_files = set(read_manifest(previous)["files"])
    except NamtError:
        # Without a manifest, drop all files in component directories: they may be stale.
        paths = (path for entry in staging.iterdir() for path in (previous / entry.name).rglob("*"))
        model_files = {path.relative_to(previous).as_posix() for path in paths}
    for path in previous.rglob("*"):
        name = path.relative_to(previous)
        if (path.is_symlink() or path.is_file()) and name.as_posix() not in model_files:
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            if not (staging / name).exists():
                shutil.copy2(path, staging / name, follow_symlinks=False)
        elif path.is_dir() and not any(path.iterdir()):
            (staging / name).mkdir(parents=True, exist_ok=True)


def load_model(
    directory: str | os.PathLike[str],
    plugins: Iterable[str | os.PathLike[str]] = (),
    overrides: Iterable[str] = (),
    allow_untrained: bool = False,
) -> Model:
    """Verify and open a saved model.

    Args:
        directory: A directory that `save_model` wrote, or else the name of a `model` component.
        plugins: Local .py plugins to execute.
        overrides: `key=value` strings, as for `--set`. They must not affect training.
        allow_untrained: Accept any overrides. The caller must then train `list_changed_slots`.
    """
    model_name, directory = str(directory), Path(directory).resolve()
    if not directory.exists() and get_backup_path(directory).exists():
        raise NamtError(
            f"A run was killed while it replaced {directory}. Run it again, or move the previous "
            f"model back from {get_backup_path(directory)}."
        )
    is_built_in = model_name in load_installed_registry().list_names("model")
    if is_built_in and not any((directory / f).exists() for f in (MANIFEST_FILE, WEIGHTS_FILE)):
        directory = create_component("model", model_name)
    manifest = read_manifest(directory)
    verify_files(directory, manifest["files"])
    context = {
        "registry": load_installed_registry().load_local_plugins(map(Path, plugins)),
        "stored": {name: str(directory / name) for name in manifest["files"]},
    }
    tree = manifest["config"]
    try:
        config = validate_settings(Config, tree, str(directory / MANIFEST_FILE), context)
    except NamtError as error:
        if not tree.get("plugins"):
            raise
        raise NamtError(
            f"{error}\nThe model was trained with local code: {tree['plugins']}. "
            "If you trust that code, allow it with --plugin FILE."
        ) from None
    weights = Weights.load(directory / WEIGHTS_FILE)
    stored_config = config
    if overrides := list(overrides):
        config, weights = _apply_overrides(config, weights, tree, overrides, context)
        for slot in () if allow_untrained else list_changed_slots(stored_config, config):
            raise NamtError(f"--set changes how '{slot}' is trained. Pass it to 'namt train'.")
    slots = dict.fromkeys(name.partition("/")[0] for name in manifest["files"] if "/" in name)
    model = Model(config, {slot: directory / slot for slot in slots}, weights)
    if overrides and config.weights and not allow_untrained:
        model.validate_weight_names()
    return model


def _apply_overrides(
    config: Config, weights: Weights, tree: Tree, overrides: list[str], context: dict[str, Any]
) -> tuple[Config, Weights]:
    tree = tree | {"weights": {}}
    for override in overrides:
        tree = apply_override(tree, override)
    new_config = validate_settings(Config, tree, "--set", context)
    validate_component_settings(new_config, "--set")
    weights = weights.apply_changes(new_config.weights)
    return new_config.model_copy(update={"weights": config.weights | new_config.weights}), weights


def list_changed_slots(config: Config, new_config: Config) -> list[str]:
    """Return the slots and top-level keys that `new_config` trains differently from `config`."""
    old, new = _dump_training_settings(config), _dump_training_settings(new_config)
    return [slot for slot, settings in new.items() if old.get(slot) != settings]


def _dump_training_settings(config: Config) -> dict[str, Any]:
    untrained = {slot for slot, use in config.get_model_uses().items() if use.trains_on is None}
    trained = {slot: use for slot, use in config.get_all_uses().items() if slot not in untrained}
    settings_by_slot = {slot: use.dump({"training": True}) for slot, use in trained.items()}
    return settings_by_slot | config.model_dump(mode="json", include=_TRAINING_KEYS)
