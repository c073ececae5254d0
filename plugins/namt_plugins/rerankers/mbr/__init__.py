"""Minimum Bayes risk reranking (Kumar and Byrne 2004)."""

from pydantic import Field

from namt_core.contracts import Reranker
from namt_core.plugin import Registrar, Settings, hookimpl


class MbrSettings(Settings):
    """Settings of the `mbr` reranker."""

    scale: float = Field(1.0, ge=0, le=100)
    """Multiplies the search scores before they become probabilities. 0 makes them all equal."""


@hookimpl
def namt_register_rerankers(register: Registrar[Reranker]) -> None:
    """Register `mbr`."""
    register(
        "mbr",
        "namt_plugins.rerankers.mbr.reranker:MbrReranker",
        "Prefers the hypothesis with the highest expected BLEU against the rest of its list.",
        MbrSettings,
    )
