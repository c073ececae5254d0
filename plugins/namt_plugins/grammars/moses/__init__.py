"""Import and export of Moses rule tables and phrase tables."""

from pydantic import Field

from namt_core.config.data import Label
from namt_core.config.fields import InputFile
from namt_core.plugin import Component, Settings, hookimpl


class MosesSettings(Settings):
    """Settings of the `moses` grammar."""

    table: InputFile
    """A Moses phrase table or hierarchical rule table, as text."""
    reordering: InputFile | None = None
    """Its msd-bidirectional-fe reordering table, for the feature `lexical_reordering`."""
    scores: dict[Label, float] = Field(default_factory=dict)
    """A name and a starting weight for each score, in order. By default tm0, tm1, ... at 0.2."""
    targets_per_source: int = Field(200, ge=1, le=10_000)
    """Maximum rules per source side, ranked under the initial weights."""
    encoding: str = "utf-8"
    """Text encoding of both files."""


@hookimpl
def namt_components() -> list[Component]:
    """Register the `moses` grammar and `namt export`."""
    return [
        Component(
            "grammar",
            "moses",
            "namt_plugins.grammars.moses.grammar:MosesGrammar",
            "An existing Moses rule or phrase table.",
            MosesSettings,
            trains_on=(),
        ),
        Component(
            "command",
            "export",
            "namt_plugins.grammars.moses.command:export",
            "Write a model for Moses.",
        ),
    ]
