"""Hashes a plugin's code and the versions of its libraries, for the keys of cached stages.

Imports are found in the source text, so that planning imports no slow library.
"""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from importlib.metadata import packages_distributions, version
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

_IMPORT = re.compile(r'^\s*(?:from (\S+) )?import (\([^)]*\)|.*)|\bfiles\("([\w.]+)"\)', re.M)
_IGNORED = {"namt_core", "pydantic", "typer", "rich", "jinja2", "matplotlib", "xopen", "loky"}
"""namt's version stands for the core, and these libraries do not affect a stage's output."""
_get_distributions = cache(packages_distributions)


def hash_code(function: str | Callable[..., Any]) -> str:
    """Return a hash of the package that defines `function`, and of all that it imports.

    `function` is a callable, a partial of one, or a "module:attribute" string.
    Modules of the same top-level package, of the toolkit or of no distribution count by content.
    Other libraries count by version.
    """
    function = function.func if isinstance(function, partial) else function
    module = function if isinstance(function, str) else function.__module__
    return _hash_module(module.partition(":")[0])


@cache
def _hash_module(module: str) -> str:
    own_packages = module.partition(".")[0], "namt_toolkit"
    hashes: dict[str, Any] = {}
    pending, visited = [module], set()
    while pending:
        package = (name := pending.pop()).partition(".")[0]
        if name in visited or package in _IGNORED or package in sys.stdlib_module_names:
            continue
        visited.add(name)
        if package not in own_packages and package in _get_distributions():
            hashes |= {library: version(library) for library in _get_distributions()[package]}
            continue
        for relative_path, path in _iter_files(name, includes_package=name == module):
            hashes[relative_path.as_posix()], imports = _scan_file(path, relative_path)
            pending += imports
    return sha256(repr(sorted(hashes.items())).encode()).hexdigest()[:20]


def _iter_files(module: str, includes_package: bool) -> Iterator[tuple[Path, Path]]:
    """Yield the relative and absolute paths of a module and of its package's data files."""
    package, *parts = module.split(".")
    with suppress(ValueError, ImportError):  # An interactive session has no module spec.
        spec = find_spec(package)
        if spec and spec.origin and spec.has_location and not spec.submodule_search_locations:
            yield Path(package), Path(spec.origin)
        for root in map(Path, (spec and spec.submodule_search_locations) or ()):
            base = root.joinpath(*parts)
            file = base / "__init__.py" if base.is_dir() else base.with_name(f"{base.name}.py")
            for path in file.parent.rglob("[!.]*") if file.is_file() else ():
                is_data = path.suffix not in (".py", ".pyc", ".nbi", ".nbc")
                is_code = path == file or (includes_package and path.suffix == ".py")
                if (is_code or is_data) and path.is_file():
                    yield path.relative_to(root.parent), path


@cache
def _scan_file(path: Path, relative_path: Path) -> tuple[str, list[str]]:
    """Return the hash of a file, and every name in its imports that may be a module."""
    content, names = path.read_bytes(), []
    text = content.decode(errors="replace") if path.suffix == ".py" else ""
    for parent, imported, data_package in _IMPORT.findall(text):
        with suppress(ImportError):  # A line of a docstring may resemble an import.
            parent = resolve_name(parent, ".".join(relative_path.parts[:-1]))
            children = re.findall(r"\w[\w.]*", re.sub(r"#.*|\bas \w+", "", imported))
            names += [parent, data_package, *(f"{parent}.{c}".lstrip(".") for c in children)]
    return sha256(content).hexdigest(), list(filter(None, names))
