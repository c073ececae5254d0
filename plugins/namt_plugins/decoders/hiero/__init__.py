"""The hierarchical phrase-based decoder (Chiang 2007)."""

from pydantic import Field

from namt_core.plugin import Component, Settings, hookimpl


class HieroSettings(Settings):
    """Pruning parameters of the hierarchical decoder."""

    max_span: int = Field(10, ge=1, le=40)
    """The maximum number of source tokens that a rule covers, including gaps."""
    rules_per_match: int = Field(20, ge=1, le=10_000)
    """The maximum number of translation options per source side and span."""
    pop_limit: int = Field(250, ge=1, le=100_000)
    """The maximum number of hypotheses built per span."""
    glue_pop_limit: int = Field(300, ge=1, le=100_000)
    """The maximum number of items examined plus hypotheses built per sentence prefix."""
    beam: float = Field(4.5, gt=0)
    """Hypotheses that score more than this below the best of their span are pruned."""
    outside_weight: float = Field(1.2, ge=0)
    """The decay rate of a span's pop limit with its estimated loss in sentence score."""


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "decoder",
            "hiero",
            "namt_plugins.decoders.hiero.decoder:HieroDecoder",
            "CKY search with cube pruning over rules with gaps.",
            HieroSettings,
        )
    ]
