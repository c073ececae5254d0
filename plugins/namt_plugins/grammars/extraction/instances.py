"""Finds all rule instances in the text, and identifies each rule by two 64-bit hashes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, internal_kernel, kernel
from namt_core.search.hashing import extend_hash, hash_to_slot
from namt_plugins.grammars.extraction.aligned_text import ENTRY, TYPED, AlignedText
from namt_plugins.grammars.extraction.key_grouping import Range, group_keys
from namt_plugins.grammars.extraction.phrases import (
    Phrase,
    SentenceSide,
    build_link_grid,
    build_sentence_side,
    compute_orientations,
    find_loose_spans,
    find_tight_phrases,
    make_phrase,
)
from namt_toolkit.kernels.spill_files import BUCKET_COUNT

INSTANCE = np.dtype(
    [
        ("key", np.int64),
        ("target_key", np.int64),
        ("count", np.float32),
        ("pair", np.int32),
        ("source_start", np.int16),
        ("target_start", np.int16),
        ("source_boundaries", np.uint8, 5),
        ("target_boundaries", np.uint8, 5),
        ("swapped", np.bool_),
        ("orientations", np.uint8),
    ],
    align=True,
)
"""One occurrence of a rule. `key` is the hash of the source side.

A side's boundaries are relative to its start: the start and end of the left gap, those of the right
gap, and the end of the side. An absent gap is empty and lies at the end.
"""

NO_ORIENTATIONS = 9
MAX_TYPES = 2
_INSTANCES_PER_WORD = 40


class Limits(NamedTuple):
    """Size limits on rules. See `HieroSettings`."""

    max_length: int
    max_symbols: int
    max_gaps: int
    loose_words: int


class Pair(NamedTuple):
    """One sentence pair, indexed for extraction."""

    pair_index: int
    kind: int
    weight: float
    source: SentenceSide
    target: SentenceSide


def find_instances(text: AlignedText, pairs: Range, buckets: Range, limits: Limits) -> NDArray:
    """Return an `INSTANCE` array for the range `pairs`, restricted to keys in `buckets`.

    A rule with gaps has at most one instance per sentence pair.
    """
    first, last = text.source.words.offsets[list(pairs)]
    bucket_fraction = (buckets[1] - buckets[0]) / BUCKET_COUNT
    capacity = int((last - first) * bucket_fraction + 1) * _INSTANCES_PER_WORD
    while (
        size := _fill_instances(
            output := np.empty(capacity, INSTANCE), text, pairs, buckets, limits
        )
    ) < 0:
        capacity *= 2
    return output[:size]


@kernel
def _fill_instances(
    output: NDArray, text: AlignedText, pairs: Range, buckets: Range, limits: Limits
) -> int:
    """Return the number of instances written, or -1 if `output` is too small."""
    size: Any = np.int64(0)  # A literal 0 would compile the callees twice.
    for pair_index in range(pairs[0], pairs[1]):
        first = size
        links = text.links.values[
            text.links.offsets[pair_index] : text.links.offsets[pair_index + 1]
        ]
        source = build_sentence_side(
            text.source, pair_index, links[:, 0], links[:, 1], limits.max_length
        )
        target = build_sentence_side(
            text.target, pair_index, links[:, 1], links[:, 0], limits.max_length
        )
        pair = Pair(pair_index, text.kinds[pair_index], text.weights[pair_index], source, target)
        phrases = find_tight_phrases(source, target, limits.max_length)
        size = gapless = _add_gapless(output, size, pair, phrases, links, limits)
        if limits.max_gaps > 0 and pair.kind != ENTRY:
            size = _add_gapped(output, size, pair, phrases, limits)
        if size > len(output):
            return -1
        if buckets[1] - buckets[0] < BUCKET_COUNT:
            retained_end = first + _filter_by_bucket(output[first:gapless], output[first:], buckets)
            gapless, size = (
                retained_end,
                retained_end
                + _filter_by_bucket(output[gapless:size], output[retained_end:], buckets),
            )
        size = gapless + _merge_duplicates(output[gapless:size])
    return size


@internal_kernel
def _filter_by_bucket(instances: NDArray, destination: NDArray, buckets: Range) -> int:
    """Copy the instances in `buckets` to the front of `destination`; return their count."""
    size = 0
    for instance in instances:
        is_in_range = buckets[0] <= hash_to_slot(instance.key, BUCKET_COUNT) < buckets[1]
        destination[size] = instance
        size += is_in_range
    return size


@kernel
def _add_gapless(
    output: NDArray, size: int, pair: Pair, phrases: list[Phrase], links: NDArray, limits: Limits
) -> int:
    source, target, max_unaligned = pair.source, pair.target, limits.loose_words
    grid = build_link_grid(links, source.size, target.size)
    for tight in phrases:
        source_spans = find_loose_spans(
            source, tight.source_start, tight.source_end, max_unaligned, limits.max_symbols
        )
        target_spans = find_loose_spans(
            target, tight.target_start, tight.target_end, max_unaligned, limits.max_length
        )
        for start, end in source_spans:
            for low, high in target_spans:
                phrase = make_phrase(source, target, start, end, low, high)
                empty_gap = _make_empty_gap(phrase)
                if _is_allowed(pair, phrase, empty_gap, empty_gap):
                    if size < len(output):
                        _write_instance(output[size], pair, phrase, empty_gap, empty_gap)
                        if pair.kind != ENTRY:
                            output[size].orientations = compute_orientations(grid, phrase)
                    size += 1
    return size


@kernel
def _add_gapped(
    output: NDArray, size: int, pair: Pair, phrases: list[Phrase], limits: Limits
) -> int:
    """Append the rules with gaps. Each phrase pair divides its count among its rules."""
    first = 0
    for phrase in phrases:
        while phrases[first].source_start < phrase.source_start:
            first += 1
        gaps = []
        for index in range(first, len(phrases)):
            if phrases[index].source_start >= phrase.source_end:
                break
            if phrases[index].source_end <= phrase.source_end:
                gaps.append(phrases[index])
        first_instance = size
        for index, left in enumerate(gaps):
            symbols = _get_source_length(phrase) - _get_source_length(left) + 1
            if symbols <= limits.max_symbols:
                size = _add_instance(output, size, pair, phrase, left, _make_empty_gap(phrase))
            for other in range(index + 1, len(gaps) if limits.max_gaps > 1 else 0):
                right = gaps[other]
                fits = symbols - _get_source_length(right) + 1 <= limits.max_symbols
                if fits and right.source_start > left.source_end:
                    size = _add_instance(output, size, pair, phrase, left, right)
        for index in range(first_instance, min(size, len(output))):
            output[index]["count"] /= size - first_instance
    return size


@inline
def _add_instance(
    output: NDArray, size: int, pair: Pair, phrase: Phrase, left: Phrase, right: Phrase
) -> int:
    if not _is_allowed(pair, phrase, left, right):
        return size
    if size < len(output):
        _write_instance(output[size], pair, phrase, left, right)
    return size + 1


@inline
def _get_source_length(phrase: Phrase) -> int:
    return phrase.source_end - phrase.source_start


@inline
def _make_empty_gap(phrase: Phrase) -> Phrase:
    end, high = phrase.source_end, phrase.target_end
    return Phrase(end, end, high, high, 0, 0, 0)


@inline
def _is_allowed(pair: Pair, phrase: Phrase, left: Phrase, right: Phrase) -> bool:
    # Rules without name types were already extracted from the original sentence.
    min_type_count = 1 if pair.kind == TYPED else 0
    return (
        phrase.linked > left.linked + right.linked
        and phrase.masked == left.masked + right.masked
        and min_type_count <= phrase.type_count - left.type_count - right.type_count <= MAX_TYPES
    )


@internal_kernel
def _write_instance(instance: Any, pair: Pair, phrase: Phrase, left: Phrase, right: Phrase) -> None:
    instance.pair, instance["count"] = pair.pair_index, pair.weight
    instance.source_start, instance.target_start = phrase.source_start, phrase.target_start
    instance.orientations = NO_ORIENTATIONS
    boundaries = left.source_start, left.source_end, right.source_start, right.source_end
    for index, boundary in enumerate(boundaries + (phrase.source_end,)):  # noqa: RUF005
        instance.source_boundaries[index] = boundary - phrase.source_start
    instance.key = _hash_side(
        pair.source.span_hashes, phrase.source_start, instance.source_boundaries
    )
    instance.swapped = right.target_start < left.target_start
    if instance.swapped:
        left, right = right, left
    boundaries = left.target_start, left.target_end, right.target_start, right.target_end
    for index, boundary in enumerate(boundaries + (phrase.target_end,)):  # noqa: RUF005
        instance.target_boundaries[index] = boundary - phrase.target_start
    instance.target_key = _hash_side(
        pair.target.span_hashes, phrase.target_start, instance.target_boundaries
    )


@inline
def _hash_side(span_hashes: NDArray, start: int, boundaries: NDArray) -> int:
    """Hash a rule side, ignoring gap order. A side without gaps has the hash of its words."""
    hashed = span_hashes[start, boundaries[0]]
    for gap in (0, 2):
        if boundaries[gap + 1] > boundaries[gap]:
            after = span_hashes[
                start + boundaries[gap + 1], boundaries[gap + 2] - boundaries[gap + 1]
            ]
            hashed = extend_hash(extend_hash(hashed, -1), after)
    return hashed


@kernel
def compute_rule_keys(instances: NDArray) -> NDArray:
    """Return int64[len(instances)]: a hash of both sides and the gap order."""
    keys = np.empty(len(instances), np.int64)
    for index in range(len(instances)):
        instance = instances[index]
        keys[index] = extend_hash(instance.key + instance.swapped, instance.target_key)
    return keys


@kernel
def _merge_duplicates(instances: NDArray) -> int:
    """Move the distinct rules to the front, summing their counts; return their number."""
    rules, first_indices = group_keys(compute_rule_keys(instances))
    for index in range(len(instances)):
        if index == first_indices[rules[index]]:
            instances[rules[index]] = instances[index]
        else:
            instances[rules[index]]["count"] += instances[index]["count"]
    return len(first_indices)
