"""Name accuracy: recall of reference names per line, ignoring case, accents and punctuation."""

from collections.abc import Sequence
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Reference
from namt_core.errors import NamtError
from namt_core.metrics import divide_or_zero
from namt_plugins.metrics.names import AccuracySettings, Group
from namt_toolkit.names.matching import fold_name

GROUPS = get_args(Group)
"""Column order of the statistics: the match count of each group, then its name count."""


def require_names(references: Sequence[Reference]) -> None:
    """Raise `NamtError` if no reference has name annotations."""
    if not any(reference.names for reference in references):
        raise NamtError(
            "A name metric needs the references' names. Give their file with --names, or under "
            "the set's 'names' key."
        )


class NameAccuracy:
    """The percentage of reference names that occur in the corresponding hypothesis."""

    higher_is_better = True
    needs_references = False

    def __init__(self, settings: AccuracySettings) -> None:
        self._column = GROUPS.index(settings.group)

    def see_references(self, references: Sequence[Reference]) -> None:
        require_names(references)

    def statistics(self, hypotheses: Sequence[str], reference: Reference) -> NDArray:
        """Return float64 (hypothesis_count, 2 * len(GROUPS)) match counts and name counts."""
        statistics = np.zeros((len(hypotheses), 2, len(GROUPS)))
        folded = [f" {fold_name(text)} " for text in hypotheses] if reference.names else []
        for name in reference.names:
            groups = ("all", name.type, "rare" if name.rare else "common")
            group_mask = np.array([group in groups for group in GROUPS])
            words = fold_name(name.text)
            expected, lines = (f" {words} ", folded) if words else (name.text, hypotheses)
            statistics[:, 0] += np.outer([expected in line for line in lines], group_mask)
            statistics[:, 1] += group_mask
        return statistics.reshape(len(hypotheses), 2 * len(GROUPS))

    def score(self, totals: NDArray) -> NDArray:
        return _compute_percentages(totals)[..., self._column]

    def details(self, totals: NDArray) -> dict[str, float]:
        group_scores = zip(
            GROUPS, _compute_percentages(totals).tolist(), totals[len(GROUPS) :], strict=True
        )
        selected_group = GROUPS[self._column]
        return {
            group: percentage
            for group, percentage, name_count in group_scores
            if name_count and group != selected_group
        }


def _compute_percentages(totals: NDArray) -> NDArray:
    return 100 * divide_or_zero(totals[..., : len(GROUPS)], totals[..., len(GROUPS) :])
