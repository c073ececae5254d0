"""Replaces rare names by their types in the training text of language models."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import ParallelText
from namt_core.ragged import Ragged, compute_offsets, concatenate_ranges
from namt_core.text import NAME_TYPES
from namt_core.training_data import TrainingData
from namt_core.vocabulary import FIRST_TYPE


def select_proposed_names(data: TrainingData) -> NDArray | None:
    """Return the name pairs of the types in `names.types`. Search proposes no other class token."""
    if data.names is None or data.config.names is None:
        return data.names
    type_indices = [NAME_TYPES.index(name_type) for name_type in data.config.names.types]
    return data.names[np.isin(data.names["type"], type_indices)]


def replace_rare_names(text: ParallelText, names: NDArray | None, min_count: int) -> Ragged:
    """Return the target side, with each rare name replaced by the single word of its type.

    Language models see the candidates of a name translator as that word.

    Args:
        names: `NAME_PAIR` records, or None to replace nothing.
        min_count: A name pair that occurs fewer times than this is rare.
    """
    target = text.target.words
    if names is None or not len(names):
        return target
    pairs = zip(
        _get_name_keys(text.source.words, names, "source"),
        _get_name_keys(target, names, "target"),
        strict=True,
    )
    pair_keys = list(pairs)
    counts = Counter(pair_keys)
    rare = names[np.array([counts[key] < min_count for key in pair_keys])]
    starts = target.offsets[rare["pair"]] + rare["target_start"]
    removed_counts = rare["target_end"] - rare["target_start"] - 1
    words, lengths = target.values.copy(), target.lengths
    words[starts] = FIRST_TYPE + rare["type"]
    np.subtract.at(lengths, rare["pair"], removed_counts)
    return Ragged(
        np.delete(words, concatenate_ranges(starts + 1, removed_counts)), compute_offsets(lengths)
    )


def _get_name_keys(side: Ragged, names: NDArray, prefix: str) -> list[bytes]:
    sentence_starts = side.offsets[names["pair"]]
    starts, ends = (
        sentence_starts + names[f"{prefix}_start"],
        sentence_starts + names[f"{prefix}_end"],
    )
    return [side.values[start:end].tobytes() for start, end in zip(starts, ends, strict=True)]
