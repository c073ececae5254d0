"""Packed int64 keys for sparse features that are computed in kernels."""
