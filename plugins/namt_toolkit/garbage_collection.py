"""Keeps the cyclic garbage collector from slowing down code that builds large tables."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MIN_ALLOCATIONS = 1_000_000


@contextmanager
def defer_garbage_collection() -> Iterator[None]:
    """Collect only after `_MIN_ALLOCATIONS` new containers. It also serves as a decorator.

    By default the collector traverses millions of live rows again and again, and frees none.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(_MIN_ALLOCATIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
