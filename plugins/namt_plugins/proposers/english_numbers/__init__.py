"""English-to-Chinese rules for numbers, money, dates and times."""

from typing import TYPE_CHECKING

from namt_core.plugin import Component, Settings, hookimpl

if TYPE_CHECKING:
    from namt_core.config.schema import Config


class EnglishNumberSettings(Settings):
    """The `english_numbers` proposer has no settings."""

    def check(self, config: "Config") -> None:
        """Require English as the source language and Chinese as the target language."""
        if [code.split("-")[0] for code in config.languages] != ["en", "zh"]:
            raise ValueError("english_numbers needs source.language en and target.language zh")


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            kind="proposer",
            name="english_numbers",
            factory="namt_plugins.proposers.english_numbers.proposer:EnglishNumberProposer",
            summary="Translates English numbers, money, dates and times into Chinese.",
            settings=EnglishNumberSettings,
        )
    ]
