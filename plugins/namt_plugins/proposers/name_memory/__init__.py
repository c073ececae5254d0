"""Document-level consistency: one translation per name, including its short forms."""

from pydantic import Field

from namt_core.plugin import Component, Settings, hookimpl
from namt_core.text import NameType


class MemorySettings(Settings):
    """Settings of the `name_memory` proposer."""

    min_confidence: float = Field(0.5, ge=0, le=1)
    """A name is tracked if at least one of its mentions is tagged with this confidence."""
    frequent_types: list[NameType] = Field(["PER"])
    """Types whose frequent names are also tracked. A country name can be an adjective."""


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "proposer",
            "name_memory",
            "namt_plugins.proposers.name_memory.memory:NameMemory",
            "Gives a name one translation throughout a document, short forms included.",
            MemorySettings,
        )
    ]
