"""Checkers of any system's translations."""
