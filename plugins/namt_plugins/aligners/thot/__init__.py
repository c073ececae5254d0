"""Word alignment with sil-thot."""

from typing import Literal

from pydantic import Field

from namt_core.plugin import Component, Settings, hookimpl


class ThotSettings(Settings):
    """Settings of the `thot` aligner."""

    model: Literal["eflomal", "ibm1", "ibm2", "hmm", "ibm3", "ibm4"] = "eflomal"
    """The alignment model. An IBM model or the HMM is initialized from the simpler models."""
    iterations: int | None = Field(None, ge=1)
    """Training iterations per model. By default 5; for eflomal, fewer on larger corpora."""
    samplers: int = Field(1, ge=1)
    """The number of independent chains that eflomal averages. Time is proportional."""
    source_prefix: int | None = Field(None, ge=0)
    """Truncate source words to this many letters, so that inflected forms share counts."""
    target_prefix: int = Field(5, ge=0)
    """The same for target words. 0 disables truncation."""
    symmetrize: Literal[
        "grow-diag-final-and", "grow-diag-final", "grow-diag", "intersect", "union"
    ] = "grow-diag-final-and"
    """The heuristic that merges the alignments of the two directions."""


@hookimpl
def namt_components() -> list[Component]:
    """Register the `thot` aligner."""
    return [
        Component(
            "aligner",
            "thot",
            "namt_plugins.aligners.thot.aligner:ThotAligner",
            "eflomal, IBM Models 1 to 4 or an HMM, in both directions, symmetrized",
            ThotSettings,
            trains_on=("text",),
        )
    ]
