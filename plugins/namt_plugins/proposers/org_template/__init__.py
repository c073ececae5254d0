"""CASIA's templates: a name is decoded as a variable, then replaced by its translation."""

from typing import TYPE_CHECKING

from pydantic import Field

from namt_core.plugin import Component, Settings, hookimpl
from namt_core.text import NameType

if TYPE_CHECKING:
    from namt_core.config.schema import Config


class TemplateSettings(Settings):
    """Settings of the `org_template` proposer."""

    types: list[NameType] = Field(["ORG"], min_length=1)
    """The types of name that become variables."""
    min_confidence: float = Field(0.5, ge=0, le=1)
    """Names with a lower tagger confidence still compete with rules."""

    def check(self, config: "Config") -> None:
        """Require a `names` section."""
        if config.names is None:
            raise ValueError("org_template needs tagged names. Add a names section")


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "proposer",
            "org_template",
            "namt_plugins.proposers.org_template.template:Templater",
            "Decodes with each organization as one variable, then substitutes its translation.",
            TemplateSettings,
        )
    ]
