"""The language-independent representation of the numbers in a text."""

from decimal import Decimal
from typing import Literal, NamedTuple, Protocol, runtime_checkable

QuantityKind = Literal["amount", "ordinal", "date", "time"]


class Quantity(NamedTuple):
    """One number, at the character offsets [start, end) of a text.

    A range, a date or a time of day yields one `Quantity` for each of its numbers, and these may
    share a span.
    """

    start: int
    end: int
    values: frozenset[Decimal]
    """The magnitudes by which a translation may express it, such as 3 and 15 for "3 pm"."""
    currency: str | None = None
    """An ISO 4217 code. An unqualified "$" or "dollar" is "USD"."""
    unit: str | None = None
    """The singular English name of the unit, such as "kilometer" or "percent"."""
    kind: QuantityKind = "amount"
    is_certain: bool = True
    """False if a correct translation may have no number for it, as for "one" or "May"."""

    def matches(self, other: "Quantity") -> bool:
        """Return whether `other` has one of this quantity's `values`."""
        return not self.values.isdisjoint(other.values)


@runtime_checkable
class QuantityParser(Protocol):
    """A `language` component that can parse the numbers in its language."""

    def find_quantities(self, text: str) -> list[Quantity]:
        """Return the numbers in the raw `text`, by ascending start offset."""
