"""Grammars, which produce rule tables."""
