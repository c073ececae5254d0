"""The `joint` pairer: tag both sides, match names by links, and vote on types corpus-wide."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import NAME_PAIR
from namt_core.progress import log
from namt_core.text import NAME_TYPES
from namt_core.training_data import TrainingData
from namt_plugins.name_pairers.joint import JointSettings
from namt_plugins.name_pairers.joint.candidate_extraction import (
    CANDIDATE_DTYPE,
    find_candidates,
    iter_shards,
)
from namt_plugins.name_pairers.joint.side import CorpusStatistics

_MIN_ONE_SIDED_CONFIDENCE = 0.6
"""Minimum confidence of a name that is tagged on only one side."""


class JointPairer:
    """Extracts name pairs from the word-aligned training text."""

    def __init__(self, settings: JointSettings) -> None:
        self._settings = settings

    def pair(self, data: TrainingData) -> NDArray:
        """Return non-overlapping `NAME_PAIR` records, sorted by pair and source position."""
        statistics = (
            CorpusStatistics.from_text(data.text.source),
            CorpusStatistics.from_text(data.text.target),
        )
        find = partial(find_candidates, data.model, statistics, self._settings.min_purity)
        shards = data.executor.map(find, iter_shards(data), "Pairing names")
        records = np.concatenate([np.zeros(0, CANDIDATE_DTYPE), *shards])
        keys, name_ids = np.unique(records["key"], return_inverse=True)
        records["type"] = _select_types(records, name_ids, len(keys))[name_ids]
        keep_mask = records["two_sided"]
        if self._settings.one_sided:
            # A name tagged on only one side needs additional evidence.
            agreed_elsewhere = np.isin(name_ids, name_ids[keep_mask])
            keep_mask = agreed_elsewhere | (
                records["has_capitals"] & (records["confidence"] >= _MIN_ONE_SIDED_CONFIDENCE)
            )
        records = records[keep_mask]
        records = records[list(_select_non_overlapping(records))]
        records = records[np.lexsort((records["source_start"], records["pair"]))]
        pairs = np.zeros(len(records), NAME_PAIR)
        pairs[:] = records[list(NAME_PAIR.names or ())]
        log.info("Paired %s names in the training text.", f"{len(pairs):,}")
        return pairs


def _select_types(records: NDArray, name_ids: NDArray, name_count: int) -> NDArray:
    """Return the type index of each distinct name. The earliest proposed type wins a tie."""
    cells = (name_ids[:, None] * len(NAME_TYPES) + records["types"]).ravel()
    votes = np.bincount(cells, records["votes"].ravel(), name_count * len(NAME_TYPES))
    first = np.full(len(votes), len(cells))
    np.minimum.at(first, cells, np.arange(len(cells)))
    return (votes - first / (len(cells) + 1)).reshape(name_count, len(NAME_TYPES)).argmax(axis=1)


def _select_non_overlapping(records: NDArray) -> Iterator[int]:
    """Yield the indices of the best non-overlapping records, chosen greedily."""
    order = np.lexsort(
        (-records["confidence"], -records["purity"], ~records["two_sided"], records["pair"])
    )
    spans = records[["pair", "source_start", "source_end", "target_start", "target_end"]]
    current_pair = covered_source = covered_target = -1
    for index in order:
        pair, source_start, source_end, target_start, target_end = spans[index].item()
        if pair != current_pair:
            current_pair, covered_source, covered_target = pair, 0, 0
        source_mask, target_mask = (
            (1 << source_end) - (1 << source_start),
            (1 << target_end) - (1 << target_start),
        )
        if not (covered_source & source_mask or covered_target & target_mask):
            covered_source, covered_target = (
                covered_source | source_mask,
                covered_target | target_mask,
            )
            yield index
