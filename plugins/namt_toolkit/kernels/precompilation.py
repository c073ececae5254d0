"""Compiles an engine's kernels in a second process, while training compiles its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol, runtime_checkable

from namt_core.config.schema import Config
from namt_core.executor import Executor
from namt_toolkit.executors.processes import ProcessPool

_MIN_MEMORY_BYTES = 4 * 10**9
"""The memory plan of training does not include the second process."""


@runtime_checkable
class Precompiler(Protocol):
    """An `engine` that can compile its kernels into the disk cache without a trained model."""

    def needs_compilation(self) -> bool:
        """Return whether the kernels are missing from the disk cache."""

    def compile_kernels(self, config: Config) -> None:
        """Compile the kernels that a model of `config` uses. It runs in another process."""


@contextmanager
def precompile_engine(config: Config, executor: Executor) -> Iterator[None]:
    """Run `Precompiler.compile_kernels` in a process that is killed when the block exits.

    Nothing runs on one core, or under a low `config.memory`. A failure is ignored, because a kernel
    that is not cached is compiled when it is first called.
    """
    engine = config.require_use("engine").create()
    has_capacity = executor.workers > 1 and config.memory >= _MIN_MEMORY_BYTES
    if not (has_capacity and isinstance(engine, Precompiler) and engine.needs_compilation()):
        yield
        return
    pool = ProcessPool(1)
    future = pool.submit_call(engine.compile_kernels, config)
    try:
        yield
    finally:
        pool.cancel_tasks([future])
