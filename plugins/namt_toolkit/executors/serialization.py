"""Serialization for worker processes: a pickle, with large arrays stored for memory mapping.

These files are deleted when their task ends. No saved model contains one.
"""

import mmap
import pickle
import sys
from collections import deque
from io import BytesIO
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from uuid import uuid4
from weakref import WeakKeyDictionary, WeakValueDictionary

import cloudpickle

from namt_core.errors import NamtError
from namt_core.model import Model
from namt_core.plugin import Component
from namt_core.registry import load_installed_registry
from namt_toolkit.atomic_files import replace_atomically

_MIN_OUT_OF_BAND_BYTES = 1 << 16
_ALIGNMENT = 64
_TRAILER_BYTES = 8

_tokens: WeakKeyDictionary[Model, str] = WeakKeyDictionary()
_models: WeakValueDictionary[str, Model] = WeakValueDictionary()
_recent_models: deque[Model] = deque(maxlen=2)
"""Strong references that keep models loaded between tasks."""


def write_serialized(content: Any, path: Path) -> None:
    """Write `content` to `path` atomically.

    The file holds the aligned out-of-band buffers, then the pickle, then the pickle's offset.
    """
    spans: list[tuple[int, int]] = []
    with replace_atomically(path) as temporary_path, temporary_path.open("wb") as file:

        def write_buffer(buffer: pickle.PickleBuffer) -> bool:
            """Write a large buffer out of band. Return whether to pickle it in band instead."""
            if buffer.raw().nbytes < _MIN_OUT_OF_BAND_BYTES:
                return True
            file.write(bytes(-file.tell() % _ALIGNMENT))
            spans.append((file.tell(), file.write(buffer.raw())))
            return False

        _Pickler(body := BytesIO(), protocol=5, buffer_callback=write_buffer).dump(content)
        start = file.tell()
        pickle.dump((spans, body.getvalue()), file)
        file.write(start.to_bytes(_TRAILER_BYTES))


def read_serialized(path: Path, mapped: bool = False) -> Any:
    """Return the object in `path`. If `mapped`, large arrays are copy-on-write memory maps."""
    with path.open("rb") as file:
        if mapped:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        else:
            file.readinto(content := memoryview(bytearray(path.stat().st_size)))
    spans, body = pickle.loads(content[int.from_bytes(content[-_TRAILER_BYTES:]) :])
    return pickle.loads(body, buffers=[content[start : start + size] for start, size in spans])


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Model):
            return _get_cached_model, (_tokens.setdefault(obj, uuid4().hex), *obj.__reduce__())
        if isinstance(obj, Component):
            for component, _, package in load_installed_registry():
                if component is obj:
                    return _get_installed_component, (obj.kind, obj.name, package, obj.version)
        if _is_importable_kernel(obj):
            # Pickle it by name: Numba would pickle the code, which the worker then recompiles.
            return resolve_name, (f"{obj.__module__}:{obj.__qualname__}",)
        return super().reducer_override(obj)


def _is_importable_kernel(obj: Any) -> bool:
    return (
        type(obj).__name__ == "CPUDispatcher"
        and obj.__module__ not in {"__main__", *cloudpickle.list_registry_pickle_by_value()}
        and getattr(sys.modules.get(obj.__module__), obj.__qualname__, None) is obj
    )


def _get_cached_model(token: str, constructor: Any, arguments: tuple[Any, ...]) -> Model:
    model = _models.setdefault(token, constructor(*arguments))
    if model not in _recent_models:
        _recent_models.append(model)
    return model


def _get_installed_component(kind: str, name: str, package: str, version: int) -> Component:
    """Return the worker's component, which must have the version in the sender's cache keys."""
    for component, _, installed_package in load_installed_registry():
        if (component.kind, component.name, installed_package, component.version) == (
            kind,
            name,
            package,
            version,
        ):
            return component
    raise NamtError(
        f"The {kind} '{name}' is missing, or has another version. "
        f"Install {package} for every worker, and restart them."
    )
