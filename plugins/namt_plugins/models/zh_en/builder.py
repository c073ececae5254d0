"""Builds the `zh-en` and `en-zh` models from the installed data packages."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import get_args

import yaml

from namt_core.config.loading import load_config
from namt_core.config.schema import Config
from namt_core.progress import log
from namt_core.registry import load_installed_registry
from namt_toolkit.built_in_models import build_model_once
from namt_toolkit.formats.cedict import extract_glosses, read_entries
from namt_toolkit.names.packages import DataPackage, describe_installation, get_package_version

_CONFIG_NAMES = {"zh-en": "config.yaml", "en-zh": "en_zh.yaml"}
_MAX_SENSES = 3


def get_model_directory(name: str = "zh-en") -> Path:
    """Return the directory of the model `name`, after building it if this is the first use."""
    versions = {package: get_package_version(package) for package in get_args(DataPackage)}
    missing = [package for package, version in versions.items() if version is None]
    if missing:
        hints = " ".join(f"{hint}." for hint in dict.fromkeys(map(describe_installation, missing)))
        log.warning("%s knows fewer names without %s. %s", name, ", ".join(missing), hints)
    template = Path(__file__).with_name(_CONFIG_NAMES[name])
    return build_model_once(name, template, partial(_prepare_config, template, missing), versions)


def get_reversed_model_directory() -> Path:
    """Return the directory of `en-zh`, after building it if this is the first use."""
    return get_model_directory("en-zh")


def _prepare_config(
    template: Path, missing_packages: Sequence[str], work_directory: Path
) -> Config:
    chinese = load_installed_registry().get("tokenizer", "chinese")
    pairs = extract_glosses(read_entries(), chinese.resolve()(chinese.settings()), _MAX_SENSES)
    tree = yaml.safe_load(template.read_bytes())
    row_format = "{0}\t{1}\n" if tree["source"]["language"] == "zh" else "{1}\t{0}\n"
    path = work_directory / "cedict.tsv"
    path.write_text("".join(row_format.format(*pair) for pair in pairs), "utf-8")
    tree["data"]["train"]["cedict"]["tsv"] = path.name
    for use in tree["names"]["translators"]:
        if isinstance(use, dict) and "packages" in use:
            use["packages"] = [name for name in use["packages"] if name not in missing_packages]
    config_path = work_directory / template.name
    config_path.write_text(yaml.safe_dump(tree, sort_keys=False), "utf-8")
    return load_config(config_path)
