"""Limits BLAS to one thread.

Further threads change the rounding of a product, and spin after it while others need their cores.
"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock, _limits, _user_count = Lock(), ExitStack(), 0


@lru_cache(1)
def _get_controller(module_count: int) -> ThreadpoolController:
    """Cached by `module_count`, because an import may load another BLAS, as SciPy's does."""
    return ThreadpoolController()


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Use one BLAS thread in this process, until the last thread leaves this context.

    Unlike `threadpool_limits`, it is thread-safe, and fast enough to enter for each sentence.
    """
    global _user_count
    with _lock:
        if not _user_count:
            controller = _get_controller(len(sys.modules))
            _limits.enter_context(controller.limit(limits=1, user_api="blas"))
        _user_count += 1
    try:
        yield
    finally:
        with _lock:
            _user_count -= 1
            if not _user_count:
                _limits.close()
