"""YAML as plain dicts and lists, whose keys and strings record their source location."""

import logging
from pathlib import Path
from typing import Any

import yaml

from namt_core.errors import NamtError, format_suggestion
from namt_core.lines import read_lines

Tree = dict[str, Any]


class Located(str):
    """A string with its source location. `file` is None for the command line."""

    file: Path | None = None
    line: int = 0

    @property
    def source_location(self) -> str:
        """The location for error messages: the file and line, or `--set`."""
        return f"{self.file}, line {self.line}" if self.file else "--set"

    def replace_text(self, text: str) -> "Located":
        """Return `text` with the location of this string."""
        derived = Located(text)
        derived.file, derived.line = self.file, self.line
        return derived


class _Loader(yaml.SafeLoader):
    file: Path | None = None

    def locate_node(self, node: yaml.Node) -> Located:
        text = Located(node.value)
        text.file, text.line = self.file, node.start_mark.line + 1
        return text

    def construct_tree(self, node: yaml.MappingNode) -> Tree:
        seen_keys: set[str] = set()
        for key in (self.locate_node(key) for key, _ in node.value):
            if key in seen_keys:
                raise NamtError(f"{key.source_location}: duplicate key '{key}'. Remove one.")
            seen_keys.add(key)
        self.flatten_mapping(node)
        return {self.locate_node(k): self.construct_object(v, deep=True) for k, v in node.value}


_Loader.add_constructor("tag:yaml.org,2002:str", _Loader.locate_node)
# No setting is a date, but a file may be named 2024-13-01.
_Loader.add_constructor("tag:yaml.org,2002:timestamp", _Loader.locate_node)
_Loader.add_constructor("tag:yaml.org,2002:map", _Loader.construct_tree)


def _parse_yaml(text: str, file: Path | None) -> Any:
    try:
        loader = _Loader(text)
        loader.file = file
        return loader.get_single_data()
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        location = f"{file or '--set'}, line {mark.line + 1}" if mark else file or "--set"
        problem = getattr(error, "problem", error)
        raise NamtError(
            f"{location}: invalid YAML ({problem}). Indent with spaces, write a plain "
            "colon and a space after each key, and quote text that contains : { } [ ] or #."
        ) from error


def read_yaml(path: Path) -> Tree:
    """Return the mapping in a YAML file. Raise `NamtError` for any other content."""
    tree = _parse_yaml("\n".join(read_lines(path)), path.resolve())
    if not isinstance(tree, dict):
        raise NamtError(f"{path}, line 1: expected a mapping of keys to values, as in 'seed: 1'.")
    return tree


def merge_trees(base: Any, change: Any) -> Any:
    """Return `change` merged over `base`.

    Mappings merge recursively, None removes a key, and any other value replaces the old one. A
    mapping with a different `use` also replaces the old one.
    """
    if not isinstance(change, dict):
        return change
    if isinstance(base, str):
        base = {"use": base}
    if not isinstance(base, dict) or change.get("use", base.get("use")) != base.get("use"):
        # A grammar may have settings but no `use`; those settings are preserved.
        base = base if isinstance(base, dict) and "use" not in base else {}
    # The changed key replaces the old one, so that errors point to the file that set it.
    changed = {key: key for key in change}
    merged = {changed.get(key, key): value for key, value in base.items()}
    for key, value in change.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge_trees(base.get(key), value)
    return merged


def get_component_name(item: Any) -> Any:
    """Return the name in a component entry, which is a string or a mapping with `use`."""
    return item.get("use") if isinstance(item, dict) else item


def set_key(tree: Any, key: str, value: Any) -> Any:
    """Return a copy of `tree` with `value` merged in at the dotted `key`. None removes the key.

    In a list, a key segment is a component name or an index. A name that is not in the list is
    appended if it is the last segment.
    """
    key = key if isinstance(key, Located) else Located(key)
    first, _, rest = key.partition(".")
    segment = key.replace_text(first)

    def update_child(child: Any) -> Any:
        return set_key(child, key.replace_text(rest), value) if rest else merge_trees(child, value)

    if not isinstance(tree, list):
        tree = {"use": tree} if isinstance(tree, str) else tree if isinstance(tree, dict) else {}
        new_value = update_child(tree.get(segment))
        if segment == "use" and not rest:
            return merge_trees(tree, {segment: new_value})
        entries = {(segment if name == segment else name): child for name, child in tree.items()}
        if new_value is None:
            return merge_trees(entries, {segment: None})
        return entries | {segment: new_value}
    names = [str(get_component_name(item)) for item in tree]
    if segment not in names and not (segment.isdecimal() and int(segment) < len(tree)):
        if rest or not isinstance(value, dict):
            hint = format_suggestion(segment, names)
            raise NamtError(f"{key.source_location}: the list has no '{segment}'. {hint}")
        return [*tree, merge_trees({"use": segment}, value)]
    index = names.index(segment) if segment in names else int(segment)
    new_value = update_child(tree[index])
    return [*tree[:index], *([] if new_value is None else [new_value]), *tree[index + 1 :]]


def get_children(node: Any) -> dict[str, Any]:
    """Return the entries of a mapping, or the items of a list by component name."""
    if isinstance(node, list):
        return {str(get_component_name(item)): item for item in node}
    return node if isinstance(node, dict) else {}


def get_key(tree: Any, key: str) -> Any:
    """Return the value at the dotted `key`, or None."""
    for segment in key.split("."):
        tree = get_children(tree).get(segment)
    return tree


def apply_override(tree: Tree, override: str) -> Tree:
    """Apply one `key=value` from the command line. The value is YAML."""
    key, separator, value = override.partition("=")
    if not separator or not key.strip():
        raise NamtError(f"--set {override}: expected key=value, as in decoder.beam=4.")
    parsed = _parse_yaml(value, None)
    is_list_index = key.rpartition(".")[2].isdecimal()
    if parsed is None and get_key(tree, key.strip()) is None and not is_list_index:
        logging.getLogger("namt").warning("--set %s removes nothing. Check the key.", override)
    changed: Tree = set_key(tree, key.strip(), parsed)
    return changed
