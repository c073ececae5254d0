"""BLEU, chrF, TER and NIST, and the command that scores files with any metric."""

from typing import Literal

from pydantic import Field

from namt_core.plugin import Component, Settings, hookimpl


class WordSettings(Settings):
    """Settings of the `bleu` and `nist` metrics."""

    lowercase: bool = False
    """Ignore case."""
    tokenize: Literal["auto", "13a", "intl", "zh", "char", "none"] = "auto"
    """The sacrebleu tokenizer. `auto` is 13a, unless the references have no word spaces."""


class ChrfSettings(Settings):
    """Settings of the `chrf` metric."""

    lowercase: bool = False
    """Ignore case."""
    word_order: int = Field(0, ge=0, le=4)
    """Maximum word n-gram order; 2 gives chrF++."""


class TerSettings(Settings):
    """Settings of the `ter` metric."""

    lowercase: bool = True
    """Ignore case, as sacrebleu's TER does by default."""
    asian_support: bool | None = None
    """Normalize, and split Chinese into characters. By default, on for Chinese references."""


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "metric",
            "bleu",
            "namt_plugins.metrics.standard.bleu:Bleu",
            "BLEU, as in sacrebleu",
            WordSettings,
        ),
        Component(
            "metric",
            "chrf",
            "namt_plugins.metrics.standard.sacrebleu_adapter:Chrf",
            "sacrebleu's chrF",
            ChrfSettings,
        ),
        Component(
            "metric",
            "ter",
            "namt_plugins.metrics.standard.ter:Ter",
            "TER, as in sacrebleu",
            TerSettings,
        ),
        Component(
            "metric",
            "nist",
            "namt_plugins.metrics.standard.nist:Nist",
            "NIST, as in NLTK",
            WordSettings,
        ),
        Component(
            "command",
            "score",
            "namt_plugins.metrics.standard.command:score",
            "Score and compare translations.",
        ),
    ]
