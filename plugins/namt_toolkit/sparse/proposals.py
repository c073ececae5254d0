"""Sparse features of proposals, the translation options that are not in the rule table."""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from namt_core.batches import Firings
from namt_core.search.task import NONE
from namt_core.text import Document, Sentence


@runtime_checkable
class SparseProposalFeature(Protocol):
    """An optional extension of a `SparseRuleFeature` or a `SparseSpanFeature`."""

    def fire_proposals(self, sentence: Sentence, document: Document) -> Firings:
        """Return the nonzero feature values. `Firings.rows` index `sentence.proposals`."""


def assign_to_options(firings: Firings, origins: NDArray, options: NDArray) -> Firings:
    """Give each of `options` the `firings` of the proposals that it contains.

    Args:
        firings: Rows are indices into `Sentence.proposals`.
        origins: That index for each proposal of the lattice.
        options: Option records, whose fillers index the lattice's proposals.
    """
    fillers = np.concatenate([options["first_filler"], options["second_filler"]])
    is_proposal = (fillers != NONE) & (fillers < len(origins))
    option_rows = np.flatnonzero(is_proposal) % len(options)
    uses, indices = np.nonzero(origins[fillers[is_proposal], None] == firings.rows)
    return Firings(option_rows[uses], firings.keys[indices], firings.values[indices])
