"""Projects spans and capitalization across the word links of parallel text."""

import sys
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Links, ParallelText, Text
from namt_core.ragged import Ragged
from namt_core.text import LanguageSide

SIDES: tuple[LanguageSide, LanguageSide] = ("source", "target")
OTHER_SIDE: dict[LanguageSide, LanguageSide] = {"source": "target", "target": "source"}

_UNLINKED_GAIN = -0.1


class Projection(NamedTuple):
    """The tokens [start, end) that correspond to a span of the other side."""

    start: int
    end: int
    purity: float
    """The result of `compute_link_purity` for the two spans."""


def encode_code_points(text: str) -> NDArray:
    """Return the code points of `text` as uint32, including lone surrogates."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def mark_capitalized(text: Text) -> NDArray:
    """Return a mask of the tokens whose surface form starts with an uppercase letter."""
    return np.concatenate([np.zeros(0, bool), *map(_mark_capitalized_chunk, text.iter_chunks())])


def _mark_capitalized_chunk(text: Text) -> NDArray:
    raw = text.raw
    continuations = np.flatnonzero(raw.values >> 6 == 0b10)
    line_starts = raw.offsets - np.searchsorted(continuations, raw.offsets)
    token_starts = line_starts[text.words.row_of_value] + text.spans[:, 0]
    first = encode_code_points(raw.values.tobytes().decode())[token_starts]
    is_capital = np.zeros(sys.maxunicode + 1, bool)
    is_capital[[code for code in np.unique(first).tolist() if chr(code).isupper()]] = True
    return is_capital[first]


def compute_link_indices(source: Ragged, target: Ragged, links: Links) -> tuple[NDArray, NDArray]:
    """Return both ends of every link, as indices into `source.values` and `target.values`."""
    pair = links.row_of_value
    return source.offsets[pair] + links.values[:, 0], target.offsets[pair] + links.values[:, 1]


def get_linked_tokens(text: ParallelText, links: Links) -> dict[LanguageSide, NDArray]:
    """Return the result of `compute_link_indices` for `text`, by side."""
    return dict(
        zip(SIDES, compute_link_indices(text.source.words, text.target.words, links), strict=True)
    )


def find_token_range(spans: Sequence[Sequence[int]], start: int, end: int) -> tuple[int, int]:
    """Return the range of tokens whose character `spans` overlap [start, end)."""
    return (
        bisect_right(spans, start, key=lambda span: span[1]),
        bisect_left(spans, end, key=lambda span: span[0]),
    )


def compute_link_purity(links: Sequence[Sequence[int]], from_span: range, to_span: range) -> float:
    """Return the fraction of the links touching either span that connect both spans."""
    ends = [(from_index in from_span) + (to_index in to_span) for from_index, to_index in links]
    return ends.count(2) / max(len(ends) - ends.count(0), 1)


def project_span(links: Sequence[Sequence[int]], span: range) -> Projection | None:
    """Project `span` across (from, to) `links`, or return None if it has no links.

    The result is the maximum-gain token range, which excludes outlier links.
    """
    inside = Counter(to_index for from_index, to_index in links if from_index in span)
    if not inside:
        return None
    total = Counter(to_index for _, to_index in links)
    best = (0.0, 0, 0)
    start, gain = min(inside), 0.0
    for token in range(start, max(inside) + 1):
        if gain <= 0:
            start, gain = token, 0.0
        if token in inside:
            gain += inside[token] / total[token]
        else:
            gain += -1 if token in total else _UNLINKED_GAIN
        best = max(best, (gain, start, token + 1))
    _, start, end = best
    return Projection(start, end, compute_link_purity(links, span, range(start, end)))
