"""The phrase-based decoder (Koehn et al. 2003), with the changes of Du et al. (2006)."""

from pydantic import Field

from namt_core.plugin import Component, Settings, hookimpl


class PhraseSettings(Settings):
    """Pruning and reordering parameters of the phrase-based decoder."""

    max_span: int = Field(7, ge=1, le=16)
    """The maximum number of source tokens that a phrase covers."""
    rules_per_match: int = Field(20, ge=1, le=10_000)
    """The maximum number of translation options per source phrase."""
    distortion_limit: int = Field(6, ge=0, le=60)
    """The longest jump between phrases, in source tokens."""
    pop_limit: int = Field(500, ge=1, le=100_000)
    """The maximum number of hypotheses built per stack."""
    beam: float = Field(6.0, gt=0)
    """Hypotheses that score more than this below the best of their stack are pruned."""
    max_deleted: int = Field(0, ge=0, le=10)
    """The maximum number of source tokens left untranslated, never names or negators."""


class ZeroFertilitySettings(Settings):
    """Settings of target word insertion."""

    words: int = Field(8, ge=1, le=1000)
    """How many of the most often unaligned target words may be inserted."""


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "decoder",
            "phrase",
            "namt_plugins.decoders.phrase.decoder:PhraseDecoder",
            "Left-to-right beam search with distortion, future cost and cube pruning.",
            PhraseSettings,
        ),
        Component(
            "proposer",
            "zero_fertility",
            "namt_plugins.decoders.phrase.zero_fertility:ZeroFertility",
            "Lets the phrase decoder put words such as 'the' and 'of' between phrases.",
            ZeroFertilitySettings,
        ),
    ]
