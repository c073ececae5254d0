"""Pairs the names on the two sides of the training text."""

from pydantic import Field

from namt_core.plugin import Component, Settings, hookimpl


class JointSettings(Settings):
    """Settings of the `joint` name pairer."""

    min_purity: float = Field(0.7, gt=0, le=1)
    """Minimum fraction of the links touching either name that connect the two."""
    one_sided: bool = True
    """Keep a name tagged on only one side if it projects onto a capitalized span."""


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            kind="name_pairer",
            name="joint",
            factory="namt_plugins.name_pairers.joint.pairer:JointPairer",
            summary="Tags both sides, and keeps the names that word links connect",
            settings=JointSettings,
            trains_on=("text", "links", "tagger"),
        )
    ]
