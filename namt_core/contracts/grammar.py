"""The `grammar` kind."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from namt_core.search.rule_table import RuleTable
    from namt_core.training_data import TrainingData


@runtime_checkable
class Grammar(Protocol):
    """Builds the rule table that the decoder searches."""

    def extract(self, data: TrainingData) -> RuleTable:
        """Return the scored translation rules, extracted from `data` or imported from a file."""
