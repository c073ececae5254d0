"""Converts between entries and the text of spreadsheet cells."""

import re
from collections.abc import Iterable, Sequence

from namt_core.contracts.glossary_format import ExtraColumns
from namt_core.glossary_entries import Entry

_FORMULA_START = re.compile(r"'*[=+\-@＝＋－＠]")
_LIST_SEPARATOR = re.compile(r"(?<!\\)[;|；、]|\n")
_ESCAPABLE = re.compile("[;|；、]")
_ESCAPED = re.compile(r"\\([;|；、])")


def escape_formula(cell: str) -> str:
    """Prefix an apostrophe to `cell` if a spreadsheet would evaluate it."""
    cell = cell.strip()
    return f"'{cell}" if _FORMULA_START.match(cell) else cell


def unescape_formula(cell: str) -> str:
    """Invert `escape_formula`."""
    return cell[1:] if cell.startswith("'") and _FORMULA_START.match(cell) else cell


def split_forms(cell: str) -> list[str]:
    """Return the items of a cell that lists several forms of a term."""
    forms = (_ESCAPED.sub(r"\1", form).strip() for form in _LIST_SEPARATOR.split(cell))
    return [form for form in forms if form]


def join_forms(forms: Iterable[str]) -> str:
    """Invert `split_forms`."""
    # The space keeps a final backslash from escaping the separator.
    escaped = (_ESCAPABLE.sub(r"\\\g<0>", form) + " " * form.endswith("\\") for form in forms)
    return "; ".join(escaped)


def build_table(entries: Sequence[Entry], extra_columns: ExtraColumns) -> list[list[str | int]]:
    """Return a header and one row for each entry. Unused optional columns are omitted."""
    optional_columns = {
        "target variants": [join_forms(entry.variants) for entry in entries],
        "forbidden targets": [join_forms(entry.forbidden) for entry in entries],
        "target short form": [join_forms([entry.short_form]) for entry in entries],
        "note": [entry.note for entry in entries],
    }
    columns: ExtraColumns = {
        "source": [entry.source for entry in entries],
        "target": [entry.target for entry in entries],
        "type": [entry.type or "" for entry in entries],
        **{heading: cells for heading, cells in optional_columns.items() if any(cells)},
        **extra_columns,
    }
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]
