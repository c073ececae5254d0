"""Arrays that a decoder reuses from sentence to sentence."""

import threading

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Buffers(threading.local):
    """Thread-local arrays by name. Reuse avoids a page fault for every 4 KB of new memory."""

    def __init__(self) -> None:
        self._arrays: dict[str, NDArray] = {}

    def get(self, name: str, size: int, dtype: DTypeLike) -> NDArray:
        """Return an uninitialized array of `size` items. `dtype` must not vary for a `name`."""
        if name not in self._arrays or len(self._arrays[name]) < size:
            self._arrays[name] = np.empty(size + size // 2, dtype)
        return self._arrays[name][:size]
