"""`namt plugins`."""

import json
import sys
import textwrap
from pathlib import Path
from typing import Annotated, get_args

import typer
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from namt_core.errors import NamtError, format_suggestion
from namt_core.plugin import Kind
from namt_core.registry import Registration, load_installed_registry
from namt_plugins.commands.plugins.json_schema import build_config_schema
from namt_toolkit.cli_options import PluginOption
from namt_toolkit.settings_docs import read_field_descriptions


def list_plugins(
    kind: Annotated[str | None, typer.Argument(help="List only this kind.")] = None,
    schema: Annotated[
        bool, typer.Option("--schema", help="Print a JSON Schema of the config instead.")
    ] = False,
    plugin_paths: PluginOption = None,
) -> None:
    """List every component: its kind, its package and its settings with their defaults."""
    registry = load_installed_registry().load_local_plugins(map(Path, plugin_paths or []))
    kinds = get_args(Kind)
    if kind and kind not in kinds:
        raise NamtError(f"'{kind}' is not a kind of component. {format_suggestion(kind, kinds)}")
    if schema:
        print(json.dumps(build_config_schema(registry), indent=1))
    else:
        registrations = [r for r in registry if kind in (None, r.component.kind)]
        registrations.sort(key=lambda r: (kinds.index(r.component.kind), r.component.name))
        for registration in registrations:
            print(_format_registration(registration))
    for module, error in registry.load_errors.items():
        print(f"The plugin {module} failed to load: {error}", file=sys.stderr)


def _format_registration(registration: Registration) -> str:
    component = registration.component
    extra = f", needs {component.extra}" if component.extra else ""
    origin = f"{registration.module} in {registration.package}{extra}"
    lines = [f"{component.kind} {component.name}  ({origin})"]
    lines += textwrap.wrap(component.summary, 100, initial_indent="  ", subsequent_indent="  ")
    descriptions = read_field_descriptions(component.settings)
    for name, field in component.settings.model_fields.items():
        comment = f"  # {descriptions[name]}" if descriptions[name] else ""
        setting = f"{name}: {_format_default(field)}{comment}"
        lines += textwrap.wrap(setting, 100, initial_indent="    ", subsequent_indent="      # ")
    return "\n".join(lines) + "\n"


def _format_default(field: FieldInfo) -> str:
    if field.is_required():
        return "(required)"
    value = to_jsonable_python(field.get_default(call_default_factory=True), fallback=str)
    return json.dumps(value, ensure_ascii=False)
