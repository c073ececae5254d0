"""Collects compound name pairs, and aligns their Chinese words with English words."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from namt_core.config.fields import InputFile
from namt_core.name_table import strip_qualifier
from namt_core.training_data import TrainingData
from namt_toolkit.formats.cedict import read_entries
from namt_toolkit.names.list_files import read_noted_names

PREPOSITIONS = ("of", "for", "on")
_FUNCTION_WORDS = frozenset([*PREPOSITIONS, "the", "and", "in", "at", "to", "&"])
_SOURCE = re.compile(r"[\u3400-\u9fff]{4,24}")
_SKIPPED_NOTES = frozenset(["JP", "ja", "ko", "alias"])
_MAX_TARGET_WORDS = 14
_ITERATIONS = 4
_MIN_COMPOUND_SUFFIX_LENGTH, _MIN_COMPOUND_SUFFIX_COUNT = 6, 25
"""A long and frequent ending, such as 国家重点实验室, is a suffix of its own."""


class AlignedName(NamedTuple):
    """A name pair. The last of `chunks` is the suffix."""

    chunks: list[str]
    words: list[str]
    links: list[int | None]
    """The chunk index of each word, or None for a function word."""


def collect_name_pairs(lists: Sequence[InputFile], data: TrainingData) -> set[tuple[str, str]]:
    """Return the multiword names of `lists`, CC-CEDICT and the name table, except people."""
    pairs = [(p.source, p.target) for p in data.model.name_table if p.type != "PER"]
    pairs += [
        (entry.source, re.split(r"[/;(]|, (?!Ltd)", entry.glosses)[0].strip())
        for entry in read_entries()
        if entry.glosses[0].isupper()
    ]
    pairs += [
        (name.source, strip_qualifier(name.target))
        for file in lists
        for name in read_noted_names(file.path, data.config.data.encoding)
        if name.type != "PER" and _SKIPPED_NOTES.isdisjoint(name.note.split())
    ]
    normalize = data.model.source_tokenizer.normalize
    return {
        (normalize(source), target.removeprefix("The "))
        for source, target in pairs
        if _SOURCE.fullmatch(source) and _is_title_case(target)
    }


def _is_title_case(name: str) -> bool:
    words = name.split()
    is_capitalized = all(word[0].isupper() or word in _FUNCTION_WORDS for word in words)
    return is_capitalized and 1 < len(words) <= _MAX_TARGET_WORDS and not name.isupper()


def align_names(
    pairs: Collection[tuple[str, str]], suffixes: Collection[str], data: TrainingData
) -> Iterator[AlignedName]:
    """Align `pairs` with IBM Model 1. A name's longest entry of `suffixes` is one chunk."""
    tokenize, rows = cache(data.model.source_tokenizer.tokenize), []
    endings = Counter(
        source[token.start :]
        for source, _ in pairs
        for token in tokenize(source)[1:]
        if len(source) - token.start >= _MIN_COMPOUND_SUFFIX_LENGTH
    )
    suffixes = {*suffixes, *(e for e, n in endings.items() if n >= _MIN_COMPOUND_SUFFIX_COUNT)}
    for source, target in sorted(pairs):
        split = next((i for i in range(1, len(source)) if source[i:] in suffixes), len(source))
        chunks = [token.word for token in tokenize(source[:split])]
        rows.append(([*chunks, *filter(None, [source[split:]])], target.split()))
    probabilities: dict[tuple[str, str], float] = defaultdict(lambda: 1.0)
    for _ in range(_ITERATIONS):
        probabilities = _reestimate_probabilities(rows, probabilities)
    for chunks, words in rows:
        links = [
            None
            if word in _FUNCTION_WORDS
            else max(range(len(chunks)), key=lambda index: probabilities[chunks[index], word])
            for word in words
        ]
        if len(chunks) > 1:
            yield AlignedName(chunks, words, links)


def _reestimate_probabilities(
    rows: Sequence[tuple[list[str], list[str]]], probabilities: dict[tuple[str, str], float]
) -> dict[tuple[str, str], float]:
    counts: dict[tuple[str, str], float] = defaultdict(float)
    # The pseudocount keeps a rare chunk from attracting all words of its name.
    totals: dict[str, float] = defaultdict(lambda: 1.0)
    for chunks, words in rows:
        for word in (word for word in words if word not in _FUNCTION_WORDS):
            weights = [probabilities[chunk, word] for chunk in chunks]
            total = sum(weights)
            for chunk, weight in zip(chunks, weights, strict=True):
                posterior = weight / total
                counts[chunk, word] += posterior
                totals[chunk] += posterior
    return {key: count / totals[key[0]] for key, count in counts.items()}
