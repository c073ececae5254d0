"""Tuners, which optimize weights on n-best lists."""
