"""The differences between two resolved configs."""

import json
from collections.abc import Iterator
from typing import Any

from namt_plugins.commands.ablate.results import Change


def iter_config_changes(before: Any, after: Any, key: str = "") -> Iterator[Change]:
    """Yield the changed settings of two resolved configs, under the dotted keys of `set`."""
    if before == after:
        return
    old, new = _index_by_name(before), _index_by_name(after)
    if old is None or new is None or old == new or old.get("use") != new.get("use"):
        yield Change(key, _format_value(before), _format_value(after))
        return
    for name in old | new:
        yield from iter_config_changes(
            old.get(name), new.get(name), f"{key}.{name}" if key else name
        )


def _index_by_name(value: Any) -> dict[str, Any] | None:
    if isinstance(value, list) and all(isinstance(v, dict) and "use" in v for v in value):
        return {item["use"]: item for item in value}
    return value if isinstance(value, dict) else None


def _format_value(value: Any) -> str | None:
    return None if value is None else json.dumps(value, ensure_ascii=False)
