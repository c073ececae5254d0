"""Recovers from tagging errors: other spans compete with the tagger's names in search."""

from typing import TYPE_CHECKING, Annotated

from namt_core.config.fields import Of, Use
from namt_core.plugin import Component, Settings, hookimpl

if TYPE_CHECKING:
    from namt_core.config.schema import Config


class SpanSettings(Settings):
    """Settings of the `name_spans` proposer."""

    tagger: Annotated[Use, Of("tagger")] | None = None
    """A second tagger, which runs only in translation. It adds spans and confirms the first's."""

    def check(self, config: "Config") -> None:
        """Require a `names` section."""
        if config.names is None:
            raise ValueError("name_spans needs name translators. Add a names section")


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "proposer",
            "name_spans",
            "namt_plugins.proposers.name_spans.proposer:SpanProposer",
            "Proposes listed names, abbreviations and other spans that the tagger missed.",
            SpanSettings,
            trains_on=lambda settings: (settings.tagger and settings.tagger.trains_on) or (),
        )
    ]
