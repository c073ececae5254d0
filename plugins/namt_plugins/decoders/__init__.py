"""Decoders for the statistical engine."""
