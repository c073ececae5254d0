"""The emission scores that both directions share: P(source, target) / (P(source) P(target)).

A sentence pair is scored without its own links of the previous pass (leave-one-out). Otherwise a
rare word would keep whichever links it had first, and collect the untranslated words.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from namt_core.jit import inline, internal_kernel, kernel
from namt_core.ragged import Ragged
from namt_plugins.aligners.joint_hmm.count_table import (
    CountTable,
    build_count_table,
    get_count,
    prefetch_count,
)

STEM_PRIOR = 6.0
"""At this many links, a stem relies equally on its own counts and on its subwords'."""
SUBWORD_PRIOR = 2.0
MAX_SUBWORD_COUNT = 6.0
"""The most that one pair of stems adds to a count of subwords, which should describe rare stems."""
SUBWORD_WEIGHT = 2.0
MIN_BACKOFF_WEIGHT = 0.15
"""Below this back-off weight, subwords are not looked up."""
MIN_BACKOFF_SCORE = 0.2
MIN_SCORE = 0.01
IDENTICAL_STEM_COUNT = 1.0
"""The pseudocount of two stems with the same spelling, such as numbers."""


class AssociationModel(NamedTuple):
    """Link counts of stems and of their subwords."""

    stem_counts: CountTable
    subword_counts: CountTable
    source_subwords: Ragged
    target_subwords: Ragged
    identical_stems: NDArray
    """int32[source_stem_count]: the target stem with the same spelling, or -1."""


def estimate_associations(
    counts: csr_array, source_subwords: Ragged, target_subwords: Ragged, identical_stems: NDArray
) -> AssociationModel:
    """Return the model for `counts`, which is float32[source_stem_count, target_stem_count]."""
    capped = csr_array(
        (np.minimum(counts.data, np.float32(MAX_SUBWORD_COUNT)), counts.indices, counts.indptr),
        counts.shape,
    )
    source_matrix, target_matrix = (
        csr_array((np.ones(len(subwords.values), np.float32), *subwords))
        for subwords in (source_subwords, target_subwords)
    )
    return AssociationModel(
        build_count_table(counts),
        build_count_table(source_matrix.T.tocsr() @ capped @ target_matrix),
        source_subwords,
        target_subwords,
        identical_stems,
    )


@kernel
def score_associations(
    model: AssociationModel, source: NDArray, target: NDArray, own_links: NDArray
) -> NDArray:
    """Return float32[len(source), len(target)] for two rows of stem ids.

    `own_links` has the `SOFT_LINK` records that this pair contributed to the counts.
    """
    sources, source_types = _find_types(source)
    targets, target_types = _find_types(target)
    type_scores = np.zeros((len(sources), len(targets)), np.float32)
    source_own, target_own = np.zeros(len(sources)), np.zeros(len(targets))
    for link in own_links:
        i, j = source_types[link["source"]], target_types[link["target"]]
        type_scores[i, j] += link["weight"]
        source_own[i] += link["weight"]
        target_own[j] += link["weight"]
    _convert_to_scales(source_own, sources, model.stem_counts.source_totals)
    _convert_to_scales(target_own, targets, model.stem_counts.target_totals)
    _convert_to_scores(type_scores, model, sources, targets, source_own, target_own)
    scores = np.empty((len(source), len(target)), np.float32)
    for i, source_type in enumerate(source_types):
        for j, target_type in enumerate(target_types):
            scores[i, j] = type_scores[source_type, target_type]
    return scores


@internal_kernel
def _convert_to_scales(own_totals: NDArray, stems: NDArray, totals: NDArray) -> None:
    """Replace each stem's own total with the inverse of its smoothed total in other pairs."""
    for index, stem in enumerate(stems):
        own_totals[index] = 1 / (max(totals[stem] - own_totals[index], 0.0) + STEM_PRIOR)


@internal_kernel
def _convert_to_scores(
    own_counts: NDArray,
    model: AssociationModel,
    sources: NDArray,
    targets: NDArray,
    source_scales: NDArray,
    target_scales: NDArray,
) -> None:
    """Replace the own count of each pair of stems with its score."""
    table = model.stem_counts
    for source in sources:
        for target in targets:
            prefetch_count(table, source, target)
    for i, source in enumerate(sources):
        row, identical_stem = own_counts[i], model.identical_stems[source]
        source_weight = 1 - STEM_PRIOR * source_scales[i]
        for j, target in enumerate(targets):
            count = get_count(table, source, target)
            other_count = max(count - row[j], 0.0)
            backoff_weight = 1 - source_weight * (1 - STEM_PRIOR * target_scales[j])
            backoff = MIN_BACKOFF_SCORE
            if backoff_weight > MIN_BACKOFF_WEIGHT:
                own_count = min(count, MAX_SUBWORD_COUNT) - min(other_count, MAX_SUBWORD_COUNT)
                backoff += SUBWORD_WEIGHT * _score_subwords(model, source, target, own_count)
            other_count += IDENTICAL_STEM_COUNT * (target == identical_stem)
            row[j] = (
                other_count * table.total * source_scales[i] * target_scales[j]
                + backoff_weight * backoff
                + MIN_SCORE
            )


@inline
def _score_subwords(model: AssociationModel, source: int, target: int, own_count: float) -> float:
    """Return the mean association of the subwords of two stems. It is 1 for unseen subwords."""
    table, sources, targets = model.subword_counts, model.source_subwords, model.target_subwords
    source_subwords = sources.values[sources.offsets[source] : sources.offsets[source + 1]]
    target_subwords = targets.values[targets.offsets[target] : targets.offsets[target + 1]]
    score = 0.0
    for source_subword in source_subwords:
        source_total = table.source_totals[source_subword]
        for target_subword in target_subwords:
            target_total = table.target_totals[target_subword]
            count = max(get_count(table, source_subword, target_subword) - own_count, 0.0)
            score += 1 + (count * table.total - source_total * target_total) / (
                (source_total + SUBWORD_PRIOR) * (target_total + SUBWORD_PRIOR)
            )
    return score / (len(source_subwords) * len(target_subwords))


@kernel
def _find_types(stems: NDArray) -> tuple[NDArray, NDArray]:
    """Return the distinct stems, and the index of each token among them."""
    types, type_indices = np.empty(len(stems), np.int32), np.empty(len(stems), np.uint32)
    type_count = 0
    for position, stem in enumerate(stems):
        types[type_count], index = stem, 0
        while types[index] != stem:
            index += 1
        type_indices[position] = index
        type_count += index == type_count
    return types[:type_count], type_indices
