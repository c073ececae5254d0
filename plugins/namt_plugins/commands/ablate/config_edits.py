"""Applies a row's edits to a config tree."""

import json
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from namt_core.config.yaml_tree import Located, Tree, get_children, get_key, set_key
from namt_core.errors import NamtError, format_suggestion, redact_urls
from namt_plugins.commands.ablate.schema import RowSettings


def set_values(tree: Tree, values: Mapping[str, Any]) -> Tree:
    """Return `tree` with each dotted key in `values` set."""
    for key, value in values.items():
        tree = set_key(tree, key, value)
    return tree


def apply_row_edits(tree: Tree, row: RowSettings) -> Tree:
    """Return `tree` after the row's `remove`, `add` and `set`, in that order."""
    for key in row.remove:
        tree = _remove_key(tree, key)
    for key, value in row.add.items():
        existing = get_key(tree, key)
        if isinstance(existing, list):
            value = [*existing, *(value if isinstance(value, list) else [value])]
        tree = set_key(tree, key, value)
    return set_values(tree, row.set)


def expand_row(tree: Tree, name: str, row: RowSettings) -> Iterator[tuple[str, Tree]]:
    """Yield the title and tree of each row of `grid`, `sweep` or `leave_one_out`, or of `row`."""
    if row.leave_one_out:
        for item, key in _list_leave_out_keys(tree, row.leave_one_out).items():
            yield f"{name}: without {item}", _remove_key(tree, key)
        return
    grid = row.grid or row.sweep
    for combination in product(*grid.values()):
        values = dict(zip(grid, combination, strict=True))
        assignments = [
            f"{_get_short_key(key, grid)}={_format_value(value)}" for key, value in values.items()
        ]
        yield f"{name}: {', '.join(assignments)}" if assignments else name, set_values(tree, values)


def get_source_location(text: str) -> str:
    """Return the file and line that `text` was read from, for error messages."""
    return text.source_location if isinstance(text, Located) else "the experiment"


def _remove_key(tree: Tree, key: str) -> Tree:
    _require_key(tree, key)
    return set_values(tree, {key: None})


def _list_leave_out_keys(tree: Tree, keys: str | list[str]) -> dict[str, str]:
    """Map the label of each item to leave out to its dotted key."""
    if isinstance(keys, list):
        return {key: key for key in keys}
    items = _require_key(tree, keys)
    if not get_children(items) or (isinstance(items, dict) and "use" in items):
        raise NamtError(
            f"{get_source_location(keys)}: '{keys}' holds no items. Write [{keys}] to leave it out."
        )
    return {item: f"{keys}.{item}" for item in get_children(items)}


def _require_key(tree: Any, key: str) -> Any:
    """Return the value at `key`. Removing a missing key would compare a system with itself."""
    for component in key.split("."):
        if component not in (existing := get_children(tree)):
            raise NamtError(
                f"{get_source_location(key)}: {key}: there is no '{component}'. "
                f"{format_suggestion(component, existing)}"
            )
        tree = existing[component]
    return tree


def _get_short_key(key: str, grid: Mapping[str, Any]) -> str:
    """Return the last component of `key` if it is unique in `grid`, else `key`."""
    last = key.rpartition(".")[2]
    return last if sum(other.rpartition(".")[2] == last for other in grid) == 1 else key


def _format_value(value: Any) -> str:
    return redact_urls(json.dumps(value, ensure_ascii=False, default=str).replace('"', ""))
