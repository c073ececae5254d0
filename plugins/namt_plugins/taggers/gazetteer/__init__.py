"""A Chinese and English name tagger that needs neither annotated text nor a parallel corpus."""

from typing import TYPE_CHECKING

from pydantic import Field

from namt_core.plugin import Component, Settings, hookimpl

if TYPE_CHECKING:
    from namt_core.config.schema import Config


class GazetteerSettings(Settings):
    """Settings of the `gazetteer` tagger."""

    runtime_only = frozenset({"min_confidence"})

    min_confidence: float = Field(0.6, ge=0.05, le=1)
    """Minimum posterior probability of a span for a Chinese name to be reported."""

    def check(self, config: "Config") -> None:
        """Require Chinese as one of the languages."""
        if not any(language.startswith("zh") for language in config.languages):
            raise ValueError("the gazetteer tagger needs a Chinese side. Use `bilingual` instead")


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            kind="tagger",
            name="gazetteer",
            factory="namt_plugins.taggers.gazetteer.tagger:GazetteerTagger",
            summary="Tags Chinese and English from dictionaries, name lists and cue words alone",
            settings=GazetteerSettings,
            trains_on=(),
            version=2,
        )
    ]
