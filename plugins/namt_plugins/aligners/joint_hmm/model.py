"""The two directions together, and the shards of the corpus that they are applied to."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import kernel
from namt_core.ragged import Ragged, compute_offsets
from namt_plugins.aligners.joint_hmm.association import AssociationModel, score_associations
from namt_plugins.aligners.joint_hmm.posteriors import (
    compute_hmm_posteriors,
    compute_model1_posteriors,
)
from namt_plugins.aligners.joint_hmm.stems import START_CLASS
from namt_plugins.aligners.joint_hmm.transitions import MAX_TOKENS, Transitions

SOFT_LINK = np.dtype([("source", np.int16), ("target", np.int16), ("weight", np.float32)])
"""A link with its expected count."""
LEXICON_NULL_FACTOR = 0.02
"""Scales the odds of an unlinked word in a lexicon entry, which is a complete translation."""


class JointModel(NamedTuple):
    """The parameters of one pass."""

    associations: AssociationModel
    forward: Transitions
    """Generates the target from the source."""
    backward: Transitions
    source_classes: NDArray
    target_classes: NDArray
    uses_hmm: bool


class Shard(NamedTuple):
    """Consecutive sentence pairs, as stem ids."""

    source: Ragged
    target: Ragged
    is_sentence: NDArray
    soft_links: Ragged
    """The `SOFT_LINK` records that each pair contributed in the last pass."""
    seed: int

    def select_pairs(self, max_cells: int = MAX_TOKENS**2) -> tuple["Shard", NDArray]:
        """Return the nonempty pairs of at most `max_cells` word pairs, and a mask of them."""
        lengths = self.source.lengths, self.target.lengths
        cell_counts = lengths[0] * lengths[1]
        mask = (cell_counts > 0) & (cell_counts <= max_cells) & (np.maximum(*lengths) <= MAX_TOKENS)
        indices = np.flatnonzero(mask)
        source, target = self.source.take(indices), self.target.take(indices)
        soft_links = self.soft_links.take(indices)
        return Shard(source, target, self.is_sentence[indices], soft_links, self.seed), mask


def expand_rows(rows: Ragged, mask: NDArray) -> Ragged:
    """Copy `rows` without its spare capacity, adding an empty row wherever `mask` is false."""
    lengths = np.zeros(len(mask), np.int64)
    lengths[mask] = rows.lengths
    return Ragged(rows.values[: rows.offsets[-1]].copy(), compute_offsets(lengths))


@kernel
def compute_posteriors(
    model: JointModel, shard: Shard, pair: int, jump_counts: NDArray
) -> tuple[NDArray, NDArray]:
    """Return a pair's forward posteriors [target, source] and backward ones [source, target]."""
    source, target = _get_row(shard.source, pair), _get_row(shard.target, pair)
    scores = score_associations(
        model.associations, source, target, _get_row(shard.soft_links, pair)
    )
    transposed = np.empty((len(target), len(source)), np.float32)
    for j in range(len(target)):
        for i in range(len(source)):
            transposed[j, i] = scores[i, j]
    factor = 1.0 if shard.is_sentence[pair] else LEXICON_NULL_FACTOR
    source_odds, source_classes = _gather_parameters(
        source, model.backward, model.source_classes, factor
    )
    target_odds, target_classes = _gather_parameters(
        target, model.forward, model.target_classes, factor
    )
    if not model.uses_hmm:
        return (
            compute_model1_posteriors(transposed, target_odds),
            compute_model1_posteriors(scores, source_odds),
        )
    return (
        compute_hmm_posteriors(
            transposed, target_odds, source_classes, target_classes, model.forward, jump_counts[0]
        ),
        compute_hmm_posteriors(
            scores, source_odds, target_classes, source_classes, model.backward, jump_counts[1]
        ),
    )


@kernel
def _get_row(rows: Ragged, index: int) -> NDArray:
    return rows.values[rows.offsets[index] : rows.offsets[index + 1]]


@kernel
def _gather_parameters(
    stems: NDArray, transitions: Transitions, stem_classes: NDArray, null_factor: float
) -> tuple[NDArray, NDArray]:
    """Return the null odds of `stems`, and `START_CLASS` followed by their classes."""
    null_odds, classes = np.empty(len(stems), np.float32), np.empty(len(stems) + 1, np.int32)
    classes[0] = START_CLASS
    for index, stem in enumerate(stems):
        null_odds[index] = null_factor * transitions.null_odds[stem]
        classes[index + 1] = stem_classes[stem]
    return null_odds, classes
