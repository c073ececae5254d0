"""The cache key of a kernel: a hash of everything that Numba compiles into it.

It follows the objects that the code refers to, so it does not depend on how they were imported.
"""

from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from inspect import getsourcefile, isclass, isfunction, ismodule, unwrap
from pathlib import Path
from types import CodeType
from typing import Any

import numba
import numpy as np


def compute_kernel_key(kernel: Any) -> str:
    """Return a hash of the source files of `kernel` and its callees, and of their constants."""
    context = numba.__version__, numba.config.BOUNDSCHECK, kernel.__module__, kernel.targetoptions
    digest = blake2b(repr(context).encode(), digest_size=10)
    for name in ("jit.py", "kernel_compiler.py"):
        digest.update(_hash_source(str(Path(__file__).with_name(name))))
    for content in _iter_dependencies(kernel, [], {}):
        digest.update(content)
    return digest.hexdigest()


def _iter_dependencies(value: Any, names: list[str], visited: dict[Any, Any]) -> Iterator[bytes]:
    """Yield bytes that identify `value`. `names` are the attributes that its user may read."""
    if ismodule(value) or isclass(value):
        yield repr(getattr(value, "_fields", value.__name__)).encode()
        if value.__name__.partition(".")[0] not in ("numpy", "numba", "llvmlite"):
            for name in filter(vars(value).__contains__, names):
                if (id(value), name) not in visited:
                    visited[id(value), name] = value
                    yield from _iter_dependencies(vars(value)[name], names, visited)
    elif isfunction(function := unwrap(value)):
        if function not in visited:
            visited[function] = value
            yield _hash_source(getsourcefile(function))
            names = list(_iter_names(function.__code__))
            references = [function.__globals__.get(name) for name in names]
            references += [cell.cell_contents for cell in function.__closure__ or ()]
            for reference in (*references, function.__defaults__):
                yield from _iter_dependencies(reference, names, visited)
    elif isinstance(value, tuple):
        for item in value:
            yield from _iter_dependencies(item, names, visited)
    elif isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape)).encode() + value.tobytes()
    elif isinstance(value, int | float | complex | str | bytes | np.generic | np.dtype):
        yield repr(value).encode()


def _iter_names(code: CodeType) -> Iterator[str]:
    """Yield the globals and attributes that `code` and its nested functions refer to."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iter_names(constant)


@cache
def _hash_source(path: str | None) -> bytes:
    return blake2b(Path(path).read_bytes()).digest() if path and Path(path).is_file() else b""
