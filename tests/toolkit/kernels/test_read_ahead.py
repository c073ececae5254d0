import sys
from pathlib import Path

import numpy as np
import pytest

from namt_core.ragged import map_array
from namt_toolkit.kernels import read_ahead


@pytest.mark.skipif(sys.platform != "linux", reason="Reads /proc/self/smaps.")
@pytest.mark.parametrize(("size", "expected"), [(999, False), (1000, True)])
def test_advise_random_access_affects_only_large_maps(tmp_path, size, expected):
    np.save(path := tmp_path / "table.npy", np.ones(size, np.uint8))
    read_ahead.advise_random_access(array := map_array(path), 1000)
    read_ahead.advise_random_access(array.copy(), 1000)
    mapping = Path("/proc/self/smaps").read_text().partition(str(path))[2]
    flags = mapping.partition("VmFlags:")[2].splitlines()[0].split()
    assert ("rr" in flags) == expected
