"""`namt train`, `namt tune` and `namt ablate` as Python functions.

Each runs the installed command, so it has the same cache, checks and messages. `overrides` are
`key=value` strings, as for `--set`. Further keyword arguments are the command's options `threads`,
`executor`, `scheduler` and `encoding`. Bad input raises `NamtError`.
"""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from namt_core.registry import load_installed_registry
from namt_core.storage.manifest import read_manifest
from namt_core.translator import Translator

StrPath = str | os.PathLike[str]


def train(
    config: StrPath, out: StrPath, overrides: Iterable[str] = (), **options: Any
) -> Translator:
    """Train and tune the YAML `config`, save the model in `out`, and return it loaded."""
    _run_command("train", Path(config), Path(out), overrides=_to_list(overrides), **options)
    # These are the local plugins that the config has just run.
    return Translator.load(Path(out).resolve(), read_manifest(Path(out))["config"]["plugins"])


def tune(
    model: StrPath,
    out: StrPath,
    overrides: Iterable[str] = (),
    *,
    steps: Iterable[str] = (),
    source: StrPath | None = None,
    references: Iterable[StrPath] = (),
    docs: StrPath | None = None,
    names: StrPath | None = None,
    plugins: Iterable[StrPath] = (),
    **options: Any,
) -> Translator:
    """Tune the stored `model` again, save the result in `out`, and return it loaded.

    Args:
        overrides: They may add rerankers and language models, which are then trained.
        steps: If not empty, only these tuning steps run, from the model's weights.
        source: The tune set's source file. By default, the model's own tune set is used.
        references: Its reference files.
        docs: Its file of document ids.
        names: Its file of reference names.
        plugins: Local .py files that register components.
    """
    files = {"source": source, "docs": docs, "names": names}
    plugin_paths = list(map(Path, _to_list(plugins)))
    _run_command(
        "tune",
        Path(model),
        Path(out),
        overrides=_to_list(overrides),
        steps=_to_list(steps),
        references=list(map(Path, _to_list(references))),
        plugins=plugin_paths,
        **{key: Path(file) for key, file in files.items() if file},
        **options,
    )
    return Translator.load(Path(out).resolve(), plugin_paths)


def ablate(
    experiment: StrPath,
    out: StrPath,
    overrides: Iterable[str] = (),
    *,
    only: Iterable[str] = (),
    **options: Any,
) -> dict[str, Any]:
    """Run the YAML `experiment`, write its report to `out`, and return its `results.json`.

    If `only` is not empty, only the rows with those titles and their parents run.
    """
    options |= {"overrides": _to_list(overrides), "only": _to_list(only)}
    _run_command("ablate", [Path(experiment)], Path(out), **options)
    return dict(json.loads(Path(out, "results.json").read_bytes()))


def _run_command(name: str, /, *arguments: Any, **options: Any) -> None:
    load_installed_registry().get("command", name).resolve()(*arguments, **options)


def _to_list(values: Any) -> list[Any]:
    """Return `values` as a list. A single string or path is one value."""
    return [values] if isinstance(values, str | os.PathLike) else list(values)
