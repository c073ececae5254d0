"""General data structures for Numba kernels and large arrays."""
