"""Loads and validates configs, and reports errors by file, line and key."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from namt_core.config.fields import resolve_config_path
from namt_core.config.schema import Config
from namt_core.config.yaml_tree import Located, Tree, apply_override, merge_trees, read_yaml
from namt_core.errors import NamtError
from namt_core.plugin import Settings, UnknownKeyError
from namt_core.registry import load_installed_registry

SettingsType = TypeVar("SettingsType", bound=Settings)

MAX_WEIGHT = 10_000
"""The maximum absolute weight, which keeps every search score finite."""

_MESSAGE_BY_ERROR_TYPE = {
    "missing": "this key is missing. Add it",
    "model_type": "expected a mapping of keys to values",
    "dict_type": "expected a mapping of keys to values",
    "list_type": "expected a list. Write it in brackets, as in [one, two]",
    "string_type": "expected a string. Put it in quotes if YAML would parse it as another type",
    "string_pattern_mismatch": "this name may have only letters, digits, _ and -",
}


def load_config(path: Path | str, overrides: Iterable[str] = ()) -> Config:
    """Read and validate a config. Each override is `key=value`, as for `--set`."""
    tree = read_tree(Path(path))
    for override in overrides:
        tree = apply_override(tree, override)
    return validate_config(tree, str(path))


def read_tree(path: Path, descendants: Sequence[Path] = ()) -> Tree:
    """Return the YAML tree of `path`, merged over that of the file which it `extends`.

    `descendants` are the files that extend `path`, for cycle detection.
    """
    if path.resolve() in descendants:
        raise NamtError(f"{path} extends itself. Remove one 'extends' from the cycle.")
    tree = read_yaml(path)
    parent = tree.pop("extends", None)
    if not isinstance(parent, str | None):
        raise NamtError(f"{path}: extends: expected the path of one YAML file.")
    descendants = [*descendants, path.resolve()]
    base = read_tree(_resolve_file(parent, "extends"), descendants) if parent else {}
    merged: Tree = merge_trees(base, tree)
    return merged


def _resolve_file(text: str, key: str) -> Path:
    location = f"{text.source_location if isinstance(text, Located) else 'The config'}: {key}"
    try:
        path = resolve_config_path(text)
    except ValueError as error:
        raise NamtError(f"{location}: {error}.") from None
    if not path.is_file():
        raise NamtError(f"{location}: there is no file {path}. Check the path.")
    return path


def validate_config(tree: Tree, origin: str = "the config") -> Config:
    """Return `tree` as a validated config. This executes the local plugins that it lists."""
    registry = load_installed_registry()
    plugin_paths = tree.get("plugins")
    if isinstance(plugin_paths, list) and all(isinstance(file, str) for file in plugin_paths):
        files = [_resolve_file(file, "plugins") for file in plugin_paths]
        registry = registry.load_local_plugins(files)
        tree = tree | {"plugins": [str(file) for file in files]}
    config = validate_settings(Config, tree, origin, {"registry": registry})
    validate_component_settings(config, origin)
    return config


def validate_component_settings(config: Config, origin: str) -> None:
    """Raise `NamtError` for a weight above `MAX_WEIGHT`, or if a `Settings.check` fails."""
    for name, weight in config.weights.items():
        if abs(weight) > MAX_WEIGHT:
            raise NamtError(f"{origin}: weights.{name}: keep it within ±{MAX_WEIGHT:,}.")
    for slot, use in config.get_all_uses().items():
        try:
            with suppress(FileNotFoundError):  # A saved model's training files may be gone.
                use.settings.check(config)
        except ValueError as error:
            raise NamtError(f"{origin}: {slot}: {str(error).removesuffix('.')}.") from None


def validate_settings(
    schema: type[SettingsType], tree: Tree, origin: str, context: dict[str, Any] | None = None
) -> SettingsType:
    """Return `tree` as an instance of `schema`, or raise `NamtError` listing all errors.

    Args:
        origin: The location to report for an error without a line, such as a missing key.
        context: The pydantic validation context. "registry" replaces the installed registry, and
            "stored", the paths of a model's files by name, replaces the resolution of file paths.
    """
    try:
        return schema.model_validate(tree, context=context)
    except ValidationError as error:
        messages = dict.fromkeys(_format_error(details, tree, origin) for details in error.errors())
        raise NamtError("\n".join(messages)) from None


def _format_error(details: Any, tree: Tree, origin: str) -> str:
    key_path, cause = list(details["loc"]), details.get("ctx", {}).get("error")
    if isinstance(cause, UnknownKeyError):
        key_path.append(cause.key)
    message = _MESSAGE_BY_ERROR_TYPE.get(details["type"]) or str(cause or details["msg"])
    key = ".".join(str(step) for step in key_path if step != "[key]")
    period = "" if message.endswith((".", "?")) else "."
    location = _find_location(tree, key_path) or origin
    return f"{location}: {key + ': ' if key else ''}{message}{period}"


def _find_location(node: Any, key_path: Sequence[str | int]) -> str | None:
    """Return the source location of the longest prefix of `key_path` that exists in `node`."""
    location = None
    for step in [*key_path, "use"]:
        if isinstance(node, dict) and step in node:
            token = next(key for key in node if key == step)
        elif isinstance(node, list) and isinstance(step, int):
            token = node[step]
        else:
            break
        location = token.source_location if isinstance(token, Located) else location
        node = node[step]
    return location
