"""Plugin discovery, and the registry of components."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from hashlib import blake2b
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pluggy

from namt_core import hookspecs
from namt_core.errors import NamtError, format_suggestion
from namt_core.plugin import Component, Kind, Registrar


class Registration(NamedTuple):
    """A component and the plugin that registered it."""

    component: Component
    module: str
    package: str
    """The distribution and its version, or a local plugin's path."""


_manager = pluggy.PluginManager("namt")
_manager.add_hookspecs(hookspecs)


def _call_hooks(module: object) -> list[Component]:
    """Return the components of `module` alone, so that an exception is attributed to it."""
    components: list[Component] = []
    try:
        if not _manager.is_registered(module):
            _manager.register(module)
        _manager.check_pending()
        other_plugins = _manager.get_plugins() - {module}
        get_hook = partial(_manager.subset_hook_caller, remove_plugins=other_plugins)
        for hook_name, kind in hookspecs.KIND_BY_HOOK.items():
            get_hook(hook_name)(register=Registrar(kind, components))
        components += chain.from_iterable(get_hook("namt_components")())
        for component in components:
            if not isinstance(component, Component):
                raise TypeError(f"namt_components returned {component!r}, not a Component")
    except Exception:
        if _manager.is_registered(module):  # pluggy may already have rejected it.
            _manager.unregister(module)
        raise
    return components


class Registry:
    """Components by kind and name. Iteration yields every `Registration`."""

    def __init__(self) -> None:
        self._registrations: dict[tuple[Kind, str], tuple[Registration, ...]] = {}
        self.load_errors: dict[str, str] = {}
        """The exception of each plugin that failed to load, by plugin."""

    def __iter__(self) -> Iterator[Registration]:
        return chain.from_iterable(self._registrations.values())

    def add_plugin(
        self, module: object, name: str, package: str, version: int | None = None
    ) -> None:
        """Call the hooks of one plugin and register its components, or none if a hook raises.

        Args:
            module: The module or object that implements the hooks.
            name: The plugin's name in listings and manifests.
            package: The distribution and its version, or a local plugin's path.
            version: If not None, overrides the `version` of every component.
        """
        for component in _call_hooks(module):
            if version is not None:
                component = replace(component, version=version)
            key = (component.kind, component.name)
            registration = Registration(component, name, package)
            self._registrations[key] = (*self._registrations.get(key, ()), registration)

    def get_registration(self, kind: Kind, name: str) -> Registration:
        """Return the registration of a component. Raise `NamtError` unless there is exactly one."""
        registrations = self._registrations.get((kind, name), ())
        if len(registrations) > 1:
            packages = " and ".join(registration.package for registration in registrations)
            raise NamtError(f"Both {packages} register the {kind} '{name}'. Remove or rename one.")
        if not registrations:
            names = self.list_names(kind)
            failures = "".join(
                f" The plugin {module} failed to load: {error}"
                for module, error in self.load_errors.items()
            )
            raise NamtError(f"Unknown {kind} '{name}'. {format_suggestion(name, names)}{failures}")
        return registrations[0]

    def get(self, kind: Kind, name: str) -> Component:
        """Return a component. Raise `NamtError` if `name` is unknown or ambiguous."""
        return self.get_registration(kind, name).component

    def list_names(self, kind: Kind) -> list[str]:
        """Return the sorted names of the components of `kind`."""
        return sorted(name for other_kind, name in self._registrations if other_kind == kind)

    def load_local_plugins(self, paths: Iterable[Path]) -> "Registry":
        """Execute the .py files in `paths`, and return a copy with their components added."""
        extended = Registry()
        extended._registrations = dict(self._registrations)
        extended.load_errors = dict(self.load_errors)
        for path in dict.fromkeys(path.resolve() for path in paths):
            try:
                digest = blake2b(path.read_bytes(), digest_size=6).hexdigest()
                module = _import_file(path, f"namt_local_{digest}")
                # The source hash is the version, so an edit invalidates cached stages.
                extended.add_plugin(module, path.name, str(path), version=int(digest, 16))
            except Exception as error:
                raise NamtError(f"The plugin {path} failed to load: {error!r}") from error
        return extended


def _import_file(path: Path, name: str) -> object:
    if name not in sys.modules:
        spec = spec_from_file_location(name, path)
        if spec is None or spec.loader is None:
            raise ValueError("it is not a .py file")
        module = sys.modules[name] = module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
        from cloudpickle import register_pickle_by_value

        # Worker processes cannot import the module by name.
        register_pickle_by_value(module)
    return sys.modules[name]


@cache
def load_installed_registry() -> Registry:
    """Return the registry of the plugins in the entry point group `namt`."""
    registry = Registry()
    packages: dict[int, str] = {}
    for entry_point in entry_points(group="namt"):
        if entry_point.dist and id(entry_point.dist) not in packages:
            metadata = entry_point.dist.metadata
            packages[id(entry_point.dist)] = f"{metadata['Name']} {metadata['Version']}"
        package = packages.get(id(entry_point.dist), "")
        try:
            registry.add_plugin(entry_point.load(), entry_point.module, package)
        except Exception as error:
            registry.load_errors[f"{entry_point.module} ({package})"] = repr(error)
    return registry


def create_component(kind: Kind, name: str, *arguments: object) -> Any:
    """Call the factory of an installed component that no config key selects."""
    return load_installed_registry().get(kind, name).resolve()(*arguments)
