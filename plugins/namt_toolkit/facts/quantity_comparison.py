"""Compares the numbers of a text with those of its translation or source."""

from collections.abc import Sequence

from namt_toolkit.facts.quantities import Quantity


def find_missing_quantities(
    quantities: Sequence[Quantity], others: Sequence[Quantity]
) -> list[Quantity]:
    """Return the certain `quantities` whose value is not in `others`.

    A repeated value is reported once, and needs only one counterpart.
    """
    known_values = {value for quantity in others for value in quantity.values}
    missing = {
        quantity.values: quantity
        for quantity in quantities
        if quantity.is_certain and known_values.isdisjoint(quantity.values)
    }
    return list(missing.values())
