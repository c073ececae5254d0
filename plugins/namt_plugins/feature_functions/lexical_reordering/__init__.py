"""Lexicalized reordering for the phrase-based decoder."""

from pydantic import Field

from namt_core.contracts import FeatureFunction
from namt_core.plugin import Registrar, Settings, hookimpl


class ReorderingSettings(Settings):
    """Settings of the `lexical_reordering` feature function."""

    smoothing: float = Field(5.0, gt=0)
    """Pseudocount with which a phrase pair backs off to the distribution of its source side.

    The source side backs off to the whole table with the same pseudocount.
    """


@hookimpl
def namt_register_feature_functions(register: Registrar[FeatureFunction]) -> None:
    """Register the `lexical_reordering` feature function."""
    register(
        "lexical_reordering",
        "namt_plugins.feature_functions.lexical_reordering.feature:LexicalReordering",
        "Orientation probabilities of phrase pairs, as Moses's msd-bidirectional-fe.",
        ReorderingSettings,
    )
