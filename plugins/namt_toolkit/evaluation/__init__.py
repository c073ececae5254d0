"""Evaluates a stored model without tuning it: n-best oracles and sweeps over settings."""
