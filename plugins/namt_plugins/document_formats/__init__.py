"""Formats of the files that are translated and checked."""
