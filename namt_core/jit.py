"""The one place that configures Numba.

Numba's cache detects an edit to a kernel's own file, but not to a callee or a constant in another.
So each kernel's cache directory is named by `compute_kernel_key`.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.core.caching import FunctionCache, UserProvidedCacheLocator
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from namt_core.files import get_kernel_directory
from namt_core.kernel_compiler import KernelCompiler
from namt_core.kernel_key import compute_kernel_key
from namt_core.progress import ProgressBar, log

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that may allocate arrays. It runs without the GIL."""
    return _compile_kernel(function, _nrt=True)


def no_allocation_kernel(function: Function) -> Function:
    """Compile a function that allocates nothing and returns no array.

    It skips reference counting, which costs a third of the time in inner loops.
    """
    return _compile_kernel(function, _nrt=False)


def internal_kernel(function: Function) -> Function:
    """As `no_allocation_kernel`, for a function that only kernels call. It compiles faster."""
    return _compile_kernel(function, _nrt=False, no_cpython_wrapper=True)


def inline(function: Function) -> Function:
    """As `internal_kernel`, and always inlined: for small functions in hot loops."""
    return _compile_kernel(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def _compile_kernel(function: Function, **options: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    # A function would otherwise inherit `forceinline` from its first caller.
    options = {"nogil": True, "no_cfunc_wrapper": True, "forceinline": False} | options
    dispatcher = numba.njit(function, error_model="numpy", pipeline_class=KernelCompiler, **options)
    if options.get("no_cpython_wrapper"):
        _widen_integer_arguments(dispatcher)
    else:
        _cache_on_first_call(dispatcher)
    compiled: Function = dispatcher
    return compiled


def _cache_on_first_call(dispatcher: Any) -> None:
    """Enable the disk cache at the first call, when every global that it uses is defined."""
    compile_signature = dispatcher.compile

    def compile_with_cache(signature: Any) -> Any:
        with global_compiler_lock:
            if dispatcher.compile is compile_with_cache:
                _enable_disk_cache(
                    dispatcher, get_kernel_directory() / compute_kernel_key(dispatcher)
                )
                dispatcher.compile = compile_signature
            return compile_signature(signature)

    dispatcher.compile = compile_with_cache


class KernelCacheLocator(UserProvidedCacheLocator):
    """Ignores a source file's path and modification time, since the key covers its content."""

    @classmethod
    def get_suitable_cache_subpath(cls, source_path: str) -> str:
        return ""

    def get_source_stamp(self) -> int:
        return 0


class _KernelCache(FunctionCache):
    def load_overload(self, signature: Any, target_context: Any) -> Any:
        """Skip `target_context.refresh()`, which imports SciPy and the whole compiler."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)


def _enable_disk_cache(dispatcher: Any, directory: Path) -> None:
    config = numba.config
    previous = config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES
    config.CACHE_DIR = str(directory)
    config.CACHE_LOCATOR_CLASSES = f"{__name__}.{KernelCacheLocator.__name__}"
    try:
        dispatcher._cache = _KernelCache(dispatcher.py_func)
    except RuntimeError:  # The directory is not writable, or the kernel has no source file.
        _warn_of_unwritable(directory.parent)
    finally:
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = previous


@cache
def _warn_of_unwritable(directory: Path) -> None:
    log.warning(
        "Cannot write to %s, so every run compiles its kernels again. "
        "Set NAMT_KERNELS to a writable directory.",
        directory,
    )


class _CompilingBar(event.Listener):
    """Numba compiles one function at a time, and its callees in the midst of it."""

    def __init__(self) -> None:
        self._bar, self._depth = ProgressBar(), 0

    def on_start(self, started: Any) -> None:
        if not self._depth:
            self._bar.show("Compiling, once for this install")
        self._depth += 1

    def on_end(self, ended: Any) -> None:
        self._depth -= 1
        if not self._depth:
            self._bar.close()


event.register("numba:compile", _CompilingBar())


def _widen_integer_arguments(dispatcher: Any) -> None:
    """Numba would compile a function again for each constant and each width of integer."""
    get_template = dispatcher.get_call_template

    def widen_type(argument_type: Any) -> Any:
        is_signed = isinstance(argument_type, numba.types.Integer) and argument_type.signed
        return numba.int64 if is_signed else numba.types.unliteral(argument_type)

    dispatcher.get_call_template = lambda argument_types, keyword_types: get_template(
        [*map(widen_type, argument_types)], keyword_types
    )
