"""Builds a `model` component's directory in the cache, on first use."""

import json
from collections.abc import Callable
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory

from namt_core.config.schema import Config
from namt_core.errors import NamtError
from namt_core.files import get_cache_directory
from namt_core.progress import log
from namt_core.registry import load_installed_registry
from namt_core.storage.locks import acquire_file_lock
from namt_core.storage.manifest import MANIFEST_FILE
from namt_core.version import __version__


def build_model_once(
    name: str,
    config_path: Path,
    prepare_config: Callable[[Path], Config],
    data_versions: object = None,
) -> Path:
    """Return the cached model `name`, after training it unless it is up to date.

    Args:
        name: The name of the `model` component.
        config_path: The config file. A change to it causes a new build.
        prepare_config: Writes any derived data to a temporary directory, and returns the config.
        data_versions: A JSON value that identifies the data. A change causes a new build.
    """
    component_versions = sorted(
        (component.kind, component.name, component.version)
        for component, module, _ in load_installed_registry()
        if module.startswith("namt_plugins.")
    )
    key = json.dumps(
        [__version__, config_path.read_text("utf-8"), component_versions, data_versions]
    )
    root = get_cache_directory() / "models"
    directory = root / f"{name}-{blake2b(key.encode(), digest_size=6).hexdigest()}"
    if (directory / MANIFEST_FILE).exists():
        return directory
    try:
        root.mkdir(parents=True, exist_ok=True)
        with acquire_file_lock(root / f"{name}.lock", f"Another process is building {name}."):
            if not (directory / MANIFEST_FILE).exists():
                log.info("Building the model %s in %s. This happens once.", name, directory)
                _train_model(prepare_config, directory)
    except OSError as error:
        raise NamtError(
            f"Cannot build the model {name} in {root}: {error}. "
            "Set NAMT_CACHE to a writable directory with free space."
        ) from error
    return directory


def _train_model(prepare_config: Callable[[Path], Config], directory: Path) -> None:
    from namt_core.storage.model_directory import save_model
    from namt_core.training import train
    from namt_core.training.stage_cache import StageCache

    with TemporaryDirectory(prefix=".build-", dir=directory.parent) as work_directory:
        config = prepare_config(Path(work_directory))
        save_model(train(config, StageCache(Path(work_directory, "stages"))), directory)
