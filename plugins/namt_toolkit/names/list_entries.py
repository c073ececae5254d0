"""Access to the entries of a model's name lists, for gazetteers, training and reverse lookup."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

from namt_core.text import NameType

if TYPE_CHECKING:
    from namt_core.model import Model


class ListEntry(NamedTuple):
    """A name pair of the merged lists."""

    source: str
    """The result of `make_name_key`."""
    target: str
    type: NameType | None
    weight: float
    """A pseudocount: about 1 for one entry of a reliable list, and under 0.3 if doubtful."""


@runtime_checkable
class EnumerableList(Protocol):
    """A name list that can enumerate its entries and look up a target."""

    def iter_entries(self) -> Iterator[ListEntry]:
        """Yield every entry, sorted by source."""

    def find_sources(self, target: str) -> list[ListEntry]:
        """Return the entries whose target equals `target`, ignoring case, accents and hyphens."""


def get_enumerable_lists(model: Model) -> list[EnumerableList]:
    """Return the enumerable lists of `model`. In training, only those in `trains_on`."""
    slots = [slot for slot in model.directories if slot.startswith("name_translator.")]
    translators = map(model.get_component, slots)
    return [translator for translator in translators if isinstance(translator, EnumerableList)]
