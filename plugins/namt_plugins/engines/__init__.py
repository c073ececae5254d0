"""Engines, which turn prepared sentences into n-best lists."""
