"""Emits sparse features from Numba kernels, with keys that can be unpacked.

A key packs a template index, two `FIELD_BITS` fields such as word ids, and one `SMALL_BITS` field
such as a bin index.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline

FIELD_BITS, SMALL_BITS = 27, 4


class FiringBuffer(NamedTuple):
    """The output buffer of a kernel. `rows` and `keys` are int64[capacity]."""

    rows: NDArray
    keys: NDArray
    firing_count: NDArray
    """int64[1]: the number of firings, including those beyond the capacity."""
    template_mask: int
    """Bit i is set if template i is enabled."""


@inline
def emit_firing(
    buffer: FiringBuffer, row: int, template: int, first: int, second: int, small: int
) -> None:
    """Append a firing for `row` if `template` is enabled. A full buffer only counts it."""
    if buffer.template_mask >> template & 1:
        index = buffer.firing_count[0]
        if index < len(buffer.keys):
            buffer.rows[index] = row
            fields = (template << FIELD_BITS | np.int64(first)) << FIELD_BITS | np.int64(second)
            buffer.keys[index] = fields << SMALL_BITS | small
        buffer.firing_count[0] = index + 1


def unpack_key(key: int) -> tuple[int, int, int, int]:
    """Return the (template, first, second, small) that `emit_firing` packed into `key`."""
    key, small = divmod(int(key), 1 << SMALL_BITS)
    key, second = divmod(key, 1 << FIELD_BITS)
    return *divmod(key, 1 << FIELD_BITS), second, small
