"""Cache directory locations."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def get_cache_directory() -> Path:
    """Return the directory of kernels, downloads and cached stages. `$NAMT_CACHE` overrides it."""
    return Path(os.environ.get("NAMT_CACHE") or user_cache_path("namt"))


def get_kernel_directory() -> Path:
    """Return the directory of compiled kernels. `$NAMT_KERNELS` overrides it."""
    return Path(os.environ.get("NAMT_KERNELS") or get_cache_directory() / "kernels")
