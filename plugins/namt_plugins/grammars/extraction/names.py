"""Name-aware training text (Li et al. 2013): sentences are repeated with types for names."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Links
from namt_core.ragged import Ragged, concatenate_ranges, slice_rows
from namt_core.training_data import TrainingData
from namt_core.vocabulary import FIRST_TYPE
from namt_plugins.grammars.extraction import GrammarSettings
from namt_plugins.grammars.extraction.aligned_text import (
    SENTENCE,
    TYPED,
    AlignedText,
    Side,
)
from namt_toolkit.alignment.projection import compute_link_indices

LinkEndpoints = tuple[NDArray, NDArray]
"""The source and target token index of each link, as from `compute_link_indices`."""


class NamedSide(NamedTuple):
    """The positions of one side's names among all tokens of that side."""

    words: Ragged
    starts: NDArray
    lengths: NDArray
    name_indices: NDArray
    """int32[token_count]: the index of the name that contains each token, or -1."""

    @classmethod
    def locate_names(cls, words: Ragged, names: NDArray, side: str) -> "NamedSide":
        """Locate `names`, a `NAME_PAIR` array, on `side` ("source" or "target")."""
        starts = words.offsets[names["pair"]] + names[f"{side}_start"]
        lengths = (names[f"{side}_end"] - names[f"{side}_start"]).astype(np.int64)
        name_indices = np.full(len(words.values), -1, np.int32)
        name_indices[concatenate_ranges(starts, lengths)] = np.repeat(
            np.arange(len(names)), lengths
        )
        return cls(words, starts, lengths, name_indices)

    def replace_names(self, types: NDArray) -> tuple[Ragged, NDArray]:
        """Return the sentences with types for names, and each symbol's original token index."""
        keep_mask = self.name_indices < 0
        keep_mask[self.starts] = True
        values = self.words.values.copy()
        values[self.starts] = FIRST_TYPE + types
        origins = np.flatnonzero(keep_mask)
        return Ragged(values[keep_mask], np.searchsorted(origins, self.words.offsets)), origins


def add_name_annotations(
    text: AlignedText, names: NDArray, settings: GrammarSettings, data: TrainingData
) -> tuple[AlignedText, NDArray]:
    """Return the text with name types marked, and each pair's index in the training text.

    If `settings.name_aware`, a copy of each sentence that has names is appended, with the names
    replaced by their types.
    """
    original_indices = np.arange(len(text.kinds))
    if not settings.name_aware:
        name_types = [chunk.compute_name_types() for chunk in _iter_named_chunks(text, names)]
        return text._replace(name_types=np.concatenate(name_types)), original_indices
    new_links = _align_typed_text(text, names, data) if settings.realign else None
    chunks = (chunk.substitute_types(new_links) for chunk in _iter_named_chunks(text, names))
    marked, typed, typed_indices = zip(*chunks, strict=True)
    return AlignedText.concatenate(marked + typed), np.concatenate(
        [original_indices, *typed_indices]
    )


class _NamedChunk(NamedTuple):
    first: int
    text: AlignedText
    names: NDArray
    """`NAME_PAIR` records whose `pair` is relative to `first`."""
    source: NamedSide
    target: NamedSide

    def compute_name_types(self) -> NDArray:
        return np.append(self.names["type"] + 1, 0).astype(np.uint8)[self.target.name_indices]

    def substitute_types(self, new_links: Links | None) -> tuple[AlignedText, AlignedText, NDArray]:
        """Return the marked pairs, the typed copies of those with names, and their indices."""
        first, text, names, source, target = self
        typed_source, source_origins = source.replace_names(names["type"])
        typed_target, target_origins = target.replace_names(names["type"])
        ends = first_ends = compute_link_indices(source.words, target.words, text.links)
        if new_links is not None:
            links = slice_rows(new_links, range(first, first + len(text.kinds)))
            source_tokens, target_tokens = compute_link_indices(typed_source, typed_target, links)
            ends = source_origins[source_tokens], target_origins[target_tokens]
        outside = _filter_links(
            ends, (source.name_indices[ends[0]] < 0) & (target.name_indices[ends[1]] < 0)
        )
        links = _build_links(
            source.words, target.words, outside, *_get_name_links(source, target, first_ends)
        )
        typed_ends = [
            (
                np.searchsorted(source_origins, source_tokens),
                np.searchsorted(target_origins, target_tokens),
            )
            for source_tokens, target_tokens in (outside, (source.starts, target.starts))
        ]
        marked = text._replace(links=links, name_types=self.compute_name_types())
        typed_indices = np.unique(names["pair"]).astype(np.int64)
        typed_indices = typed_indices[text.kinds[typed_indices] == SENTENCE]
        typed = AlignedText(
            Side.from_words(typed_source.take(typed_indices)),
            Side.from_words(typed_target.take(typed_indices)),
            _build_links(typed_source, typed_target, *typed_ends).take(typed_indices),
            Ragged(marked.name_types[target_origins], typed_target.offsets)
            .take(typed_indices)
            .values,
            np.full(len(typed_indices), TYPED, np.uint8),
            text.weights[typed_indices],
        )
        return marked, typed, first + typed_indices


def _iter_named_chunks(text: AlignedText, names: NDArray) -> Iterator[_NamedChunk]:
    pairs = names["pair"].astype(np.int64)
    for first, chunk in text.iter_chunks():
        chunk_names = names[
            slice(*np.searchsorted(pairs, [first, first + len(chunk.kinds)]))
        ].copy()
        chunk_names["pair"] -= first
        source = NamedSide.locate_names(chunk.source.words, chunk_names, "source")
        yield _NamedChunk(
            first,
            chunk,
            chunk_names,
            source,
            NamedSide.locate_names(chunk.target.words, chunk_names, "target"),
        )


def _align_typed_text(text: AlignedText, names: NDArray, data: TrainingData) -> Links:
    typed = (
        [side.replace_names(chunk.names["type"])[0] for side in (chunk.source, chunk.target)]
        for chunk in _iter_named_chunks(text, names)
    )
    source, target = map(Ragged.concatenate, zip(*typed, strict=True))
    return data.config.require_use("aligner").create().align(source, target, data)


def _filter_links(ends: LinkEndpoints, keep_mask: NDArray) -> LinkEndpoints:
    return ends[0][keep_mask], ends[1][keep_mask]


def _get_name_links(
    source: NamedSide, target: NamedSide, ends: LinkEndpoints
) -> list[LinkEndpoints]:
    """Return the links within name pairs.

    An unaligned word is linked to every word of the opposite name, so that no rule translates part
    of a name as the whole name.
    """
    name = source.name_indices[ends[0]]
    internal_links = _filter_links(ends, (name >= 0) & (name == target.name_indices[ends[1]]))
    return [
        internal_links,
        _link_unaligned_tokens(source, target, internal_links[0]),
        _link_unaligned_tokens(target, source, internal_links[1])[::-1],
    ]


def _link_unaligned_tokens(side: NamedSide, other: NamedSide, linked: NDArray) -> LinkEndpoints:
    unaligned = np.setdiff1d(concatenate_ranges(side.starts, side.lengths), linked)
    name = side.name_indices[unaligned]
    return np.repeat(unaligned, other.lengths[name]), concatenate_ranges(
        other.starts[name], other.lengths[name]
    )


def _build_links(source: Ragged, target: Ragged, *chunks: LinkEndpoints) -> Links:
    keys = np.concatenate(
        [source_tokens << 32 | target_tokens for source_tokens, target_tokens in chunks]
    )
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) > 0]
    offsets = np.searchsorted(keys, source.offsets << 32)
    links = np.empty((len(keys), 2), np.int16)
    links[:, 0] = (keys >> 32) - np.repeat(source.offsets[:-1], np.diff(offsets))
    links[:, 1] = (keys & 0xFFFFFFFF) - np.repeat(target.offsets[:-1], np.diff(offsets))
    return Ragged(links, offsets)
