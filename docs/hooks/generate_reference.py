"""A MkDocs hook that generates the API, command and component references from the code."""

import json
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import get_args

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from namt_core.plugin import Component, Kind
from namt_core.registry import load_installed_registry
from namt_toolkit.settings_docs import read_field_descriptions

ROOT = Path(__file__).parents[2]
PUBLIC_PACKAGES = (ROOT / "namt_core", ROOT / "plugins" / "namt_toolkit")
PRIVATE_MODULES = {"namt_core.cli"}


def on_config(config: MkDocsConfig) -> None:
    """Append the API pages to the navigation."""
    sections = [
        {package.name: [{name: f"reference/api/{name}.md"} for name in iter_modules(package)]}
        for package in PUBLIC_PACKAGES
    ]
    config.nav = [*(config.nav or []), {"API": sections}]


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the generated pages to `files`."""
    pages = {"cli.md": format_commands(), "components.md": format_components()}
    for package in PUBLIC_PACKAGES:
        pages |= {f"api/{name}.md": f"# `{name}`\n\n::: {name}\n" for name in iter_modules(package)}
    for path, content in pages.items():
        files.append(File.generated(config, f"reference/{path}", content=content))
    return files


def iter_modules(package: Path) -> Iterator[str]:
    """Yield the dotted names of the public modules of `package`, in sorted order."""
    paths = (path.relative_to(package.parent).with_suffix("") for path in package.rglob("*.py"))
    for name in sorted(".".join(path.parts).removesuffix(".__init__") for path in paths):
        if "._" not in name and name not in PRIVATE_MODULES:
            yield name


def list_builtin_components(kind: Kind) -> list[Component]:
    """Return namt's own components of `kind`, sorted by name."""
    registry = load_installed_registry()
    if registry.load_errors:
        raise RuntimeError(f"Plugins failed to load: {registry.load_errors}")
    components = [entry.component for entry in registry if entry.module.startswith("namt_plugins.")]
    return sorted((item for item in components if item.kind == kind), key=lambda item: item.name)


def format_commands() -> str:
    """Return a page with the `--help` output of every command."""
    names = [command.name for command in list_builtin_components("command")]
    with ThreadPoolExecutor(max_workers=4) as pool:
        return "# Commands\n\n" + "\n".join(pool.map(format_command, names))


def format_command(name: str) -> str:
    """Return the section for `namt NAME`."""
    arguments = [sys.executable, "-m", "namt_core", *name.split(), "--help"]
    help_text = subprocess.check_output(arguments, encoding="utf-8")
    return f"## namt {name}\n\n```text\n{help_text}```\n"


def format_components() -> str:
    """Return a page with every component and its settings."""
    lines = ["# Components", "", "`namt plugins` prints this list, with third-party components."]
    for kind in get_args(Kind):
        if kind == "command":
            continue
        lines += ["", f"## {kind}"]
        for component in list_builtin_components(kind):
            lines += ["", f"### `{component.name}` {{#{kind}-{component.name}}}", ""]
            lines.append(component.summary)
            if component.extra:
                lines += ["", f'Needs `pip install ".{component.extra.removeprefix("namt")}"`.']
            if fields := component.settings.model_fields:
                lines += ["", "| Setting | Default | Description |", "|---|---|---|"]
                descriptions = read_field_descriptions(component.settings)
                lines += [format_setting(n, field, descriptions[n]) for n, field in fields.items()]
    return "\n".join(lines) + "\n"


def format_setting(name: str, field: FieldInfo, description: str) -> str:
    """Return the table row of one setting."""
    default = "Required"
    if not field.is_required():
        value = to_jsonable_python(field.get_default(call_default_factory=True), fallback=str)
        default = f"`{json.dumps(value, ensure_ascii=False)}`"
    description = " ".join(description.split()).replace("|", "&#124;")
    return f"| `{field.alias or name}` | {default} | {description.replace('<', '&lt;')} |"
