"""Runs a kernel that emits sparse features."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from namt_core.batches import Firings
from namt_core.sparse.keys import FiringBuffer


def build_template_mask(templates: Iterable[int]) -> int:
    """Return a bit mask with the bit of each template index set."""
    return sum(1 << template for template in set(templates))


def collect_firings(
    kernel: Callable[..., None], template_mask: int, capacity: int, *arguments: Any
) -> Firings:
    """Call `kernel(buffer, *arguments)` and return its firings, each with value 1.

    If the initial `capacity` overflows, the kernel runs again with a larger buffer.
    """
    while True:
        rows, keys = np.empty((2, capacity), np.int64)
        buffer = FiringBuffer(rows, keys, np.zeros(1, np.int64), template_mask)
        if template_mask:
            kernel(buffer, *arguments)
        if (firing_count := int(buffer.firing_count[0])) <= capacity:
            values = np.ones(firing_count, np.float32)
            return Firings(rows[:firing_count], keys[:firing_count], values)
        capacity = firing_count
