"""Space-delimited languages: tokenization, truecasing and detokenization."""

from pydantic import Field

from namt_core.plugin import Component, Settings, hookimpl


class LatinSettings(Settings):
    """Settings of the `latin` tokenizer."""

    language: str = "en"
    """A code such as en or sw. English has its own rules for abbreviations and contractions."""
    abbreviations: list[str] = Field(default_factory=list)
    """Additional words whose period does not end a sentence, such as Bw or Dkt."""


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "language",
            "en",
            "namt_plugins.languages.latin.language:English",
            "Static knowledge of English.",
        ),
        Component(
            kind="tokenizer",
            name="latin",
            factory="namt_plugins.languages.latin.tokenizer:LatinTokenizer",
            summary="Splits any language that is written with spaces into words.",
            settings=LatinSettings,
        ),
        Component(
            kind="writer",
            name="truecase",
            factory="namt_plugins.languages.latin.writer:TruecaseWriter",
            summary="Restores case from context, and joins punctuation to its words.",
            trains_on=("text", "monolingual"),
            version=3,
        ),
    ]
