"""Bracketing rules (Wu 1997), which join two adjacent spans in straight or inverted order.

They have no words, so a rule table cannot tell where they apply: a feature function selects their
spans. Search sees each as a proposal whose words are the two gaps.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from namt_core.ragged import Ragged, compute_offsets
from namt_core.search.rule_table import FIRST_GAP, SECOND_GAP
from namt_core.search.task import NONE
from namt_core.text import Sentence
from namt_toolkit.search.lattice import PROPOSAL, Lattice

BRACKET = np.dtype(
    [("start", np.int32), ("middle", np.int32), ("end", np.int32), ("is_inverted", np.bool_)],
    align=True,
)
"""A rule that joins the translations of the tokens [start, middle) and [middle, end)."""

_TARGET_SIDES = np.array([[FIRST_GAP, SECOND_GAP], [SECOND_GAP, FIRST_GAP]], np.int32)


@runtime_checkable
class BracketingFeature(Protocol):
    """A feature function that also adds bracketing rules. The decoder must support gaps."""

    weights: Mapping[str, float]

    def propose_brackets(self, sentence: Sentence) -> tuple[NDArray, NDArray]:
        """Return BRACKET[rule_count] and their feature values, float[rule_count, len(weights)]."""


def find_wall_crossings(lattice: Lattice, brackets: NDArray) -> NDArray:
    """Return bool[len(brackets)]: whether each contains a token that blocks reordering."""
    wall_counts = compute_offsets(lattice.tokens["is_wall"])
    return wall_counts[brackets["end"]] > wall_counts[brackets["start"]]


def append_brackets(
    lattice: Lattice, brackets: NDArray, values: NDArray, columns: Sequence[int], weights: NDArray
) -> Lattice:
    """Return `lattice` with a proposal for each of `brackets`.

    Args:
        lattice: The lattice to extend.
        brackets: BRACKET[rule_count].
        values: float[rule_count, len(columns)]: their feature values.
        columns: The index in `weights` of each column of `values`.
        weights: float64[dense feature].
    """
    count, orientations = len(brackets), brackets["is_inverted"].astype(np.int64)
    features = np.zeros((count, len(weights)))
    features[:, columns] = values
    proposals = np.empty(count, PROPOSAL)
    proposals["start"], proposals["end"] = brackets["start"], brackets["end"]
    proposals["score"], proposals["key"] = features @ weights, orientations
    words = Ragged(_TARGET_SIDES[orientations].ravel(), 2 * np.arange(count + 1))
    return replace(
        lattice,
        proposals=np.concatenate([lattice.proposals, proposals], dtype=PROPOSAL),
        origins=np.concatenate([lattice.origins, np.full(count, NONE)]),
        proposal_words=Ragged.concatenate([lattice.proposal_words, words]),
        proposal_features=np.concatenate([lattice.proposal_features, features]),
        bracket_middles=np.concatenate([lattice.bracket_middles, brackets["middle"]]),
    )


def set_bracket_gaps(lattice: Lattice, matches: NDArray) -> None:
    """Set the gaps of the bracketing rules, which are the last of the MATCH records `matches`."""
    brackets = matches[len(matches) - len(lattice.bracket_middles) :]
    gaps = brackets["gaps"]
    gaps[:, 0, 0], gaps[:, 1, 1] = brackets["start"], brackets["end"]
    gaps[:, 0, 1] = gaps[:, 1, 0] = lattice.bracket_middles
