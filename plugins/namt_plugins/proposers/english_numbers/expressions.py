"""The result of a number rule."""

from typing import NamedTuple


class Expression(NamedTuple):
    """The characters [start, end) of an English text, and their Chinese translations."""

    start: int
    end: int
    texts: tuple[str, ...]
    """The default first. All have the same value."""
