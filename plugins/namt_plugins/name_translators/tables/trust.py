"""Learns how far to trust each row of a list, from its agreement with other evidence.

A row is labeled by the mined pairs if they have its source, and otherwise by the other lists. A
logistic regression then predicts the label from the row's list, note, rank and shape.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from namt_core.text import NameType
from namt_toolkit.logistic_regression import fit_logistic_regression
from namt_toolkit.names.matching import fold_name

_PRIOR_LOG_ODDS = 1.0
_L2_PENALTY = 3.0
_LIST_LABEL_WEIGHT = 0.1
"""Weight of a label from other lists, relative to one from mined pairs: lists copy each other."""
_NOTE_WORD = re.compile(r"\b(?:([^\W\d]+)|(\d+))\b")

Features = tuple[str, ...]


class Row(NamedTuple):
    """A normalized row of the list `list_name`."""

    list_name: str
    target: str
    key: str
    """The result of `make_target_key`."""
    type: NameType | None
    note: str
    weight: float | None = None
    """A fixed weight, or None if it is to be learned."""


def make_target_key(target: str) -> str:
    """Return a key under which spellings that differ in case, accents or spacing are equal."""
    return fold_name(target).replace(" ", "") or target.lower()


def extract_features(
    source: str, rows: Sequence[Row], counts: Mapping[str, float]
) -> list[Features]:
    """Return the features of each of the `rows` of `source`. `counts` has target frequencies."""
    list_sizes: dict[str, int] = {}
    ranks = []
    for row in rows:
        ranks.append(rank := list_sizes.get(row.list_name, 0))
        list_sizes[row.list_name] = rank + 1
    return [
        _format_features(
            row.list_name,
            row.type,
            row.note,
            (min(rank, 2), min(list_sizes[row.list_name], 3)),
            (min(len(source), 6), min(row.target.count(" "), 3), "·" in source),
            min(round(log(1 + counts.get(row.target, 0), 4)), 4),
        )
        for row, rank in zip(rows, ranks, strict=True)
    ]


@lru_cache(maxsize=20_000)
def _format_features(
    list_name: str,
    name_type: NameType | None,
    note: str,
    rank: tuple[int, int],
    shape: tuple[int, int, bool],
    frequency: int,
) -> Features:
    """`rank` is (index, row count), and `shape` is (source length, spaces, has a middle dot)."""
    per_list = (
        "",
        f"type {name_type}",
        f"rank {rank[0]} of {rank[1]}",
        f"length {min(shape[0], 5)}",
        *(word or f"digits {len(number)}" for word, number in _NOTE_WORD.findall(note)),
    )
    shared = f"frequency {frequency}", f"shape {shape[0]} {shape[1]} {shape[2]}"
    return (*shared, *(f"{list_name} {feature}" for feature in per_list))


def iter_labels(
    rows: Sequence[Row], mined_keys: Collection[str]
) -> Iterator[tuple[int, bool, float]]:
    """Yield (row index, whether it is confirmed, label weight) for the rows that can be checked.

    `mined_keys` are the target keys of the mined pairs that have the source of `rows`.
    """
    for index, row in enumerate(rows):
        if mined_keys:
            yield index, row.key in mined_keys, 1.0
        elif other_keys := {other.key for other in rows if other.list_name != row.list_name}:
            yield index, row.key in other_keys, _LIST_LABEL_WEIGHT


class TrustModel:
    """Predicts the probability that a row is a translation in use."""

    def __init__(self, examples: Mapping[tuple[Features, bool], float]) -> None:
        """Fit the model to `examples`, the total weight of each (features, label)."""
        self._weights = fit_logistic_regression(
            list(examples), np.array(list(examples.values())), _L2_PENALTY, None, _PRIOR_LOG_ODDS
        )

    def predict_trust(self, features: Features) -> float:
        """Return the probability of a row with `features`."""
        return float(expit(_PRIOR_LOG_ODDS + sum(self._weights.get(f, 0.0) for f in features)))
