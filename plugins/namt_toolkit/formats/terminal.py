"""Plain text for a terminal."""

import re
from collections.abc import Container, Sequence

from rich.cells import cell_len

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def escape_controls(text: str) -> str:
    """Return `text` with the characters that a terminal would interpret as Python escapes."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def format_table(
    rows: Sequence[Sequence[str]], indent: str = "", left_columns: Container[int] = (0,)
) -> list[str]:
    """Return a line for each of `rows`. Columns outside `left_columns` are right-aligned."""
    rows = [list(map(escape_controls, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def pad_cell(column: int, text: str) -> str:
        padding = " " * (widths[column] - cell_len(text))
        return text + padding if column in left_columns else padding + text

    return [(indent + "  ".join(map(pad_cell, range(len(row)), row))).rstrip() for row in rows]
