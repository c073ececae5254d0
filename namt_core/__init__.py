"""Machine translation with accurate names.

Attributes are imported on first use, so that listing plugins imports neither NumPy nor Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from namt_core.version import __version__

if TYPE_CHECKING:
    from namt_core.errors import NamtError
    from namt_core.glossary import Glossary
    from namt_core.plugin import Component, Registrar, Settings, hookimpl
    from namt_core.translator import Translator

__all__ = [
    "Component",
    "Glossary",
    "NamtError",
    "Registrar",
    "Settings",
    "Translator",
    "__version__",
    "hookimpl",
]

_MODULE_BY_ATTRIBUTE = {
    "Component": "plugin",
    "Glossary": "glossary",
    "NamtError": "errors",
    "Registrar": "plugin",
    "Settings": "plugin",
    "Translator": "translator",
    "hookimpl": "plugin",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_BY_ATTRIBUTE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_BY_ATTRIBUTE[name]}"), name)
