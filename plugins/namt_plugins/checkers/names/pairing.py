"""Pairing of a source's lines with a translation's: by index, by time or by sentence alignment."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set

import regex

from namt_plugins.checkers.names.alignment_words import AlignmentWords
from namt_plugins.checkers.names.passages import Excerpt, Passage, PassagePair
from namt_toolkit.alignment.sentence_alignment import (
    AlignedSentence,
    align_sentences,
    is_out_of_step,
    list_length_outliers,
)

_SENTENCE_END = regex.compile(
    r"""[。！？]++[”’」』）"]*+\s*+"""
    r"""|(?<!\b\p{Lu}\p{L}{0,3})[.!?]++[”’")]*+\s++(?!\p{Ll})"""
)
_MAX_SHIFT, _MIN_WORD_MARGIN = 3, 3
"""A line is displaced if a line this near has this many more of its translations."""
_CUE_RADIUS = 8
"""A cue is compared with this many cues on each side of its start time."""

Times = tuple[int, int]


def pair_by_index(
    source: Sequence[str], target: Sequence[str], indices: Sequence[int]
) -> list[PassagePair]:
    """Pair the lines at each of `indices`."""
    return [
        PassagePair(Passage.from_lines(source, [i], i), Passage.from_lines(target, [i], i))
        for i in indices
    ]


def are_lines_parallel(source: Sequence[str], target: Sequence[str], words: AlignmentWords) -> bool:
    """Return whether each line of `target` translates the line of `source` at the same index."""
    if len(source) != len(target):
        return False
    lengths = [[len(line.strip()) for line in lines] for lines in (source, target)]
    if not words.has_lexicon:
        return not is_out_of_step(*lengths)
    for index in list_length_outliers(*lengths):
        translations = words.list_source_words(source[index])
        own_words = translations & words.list_target_words(target[index])
        for other in target[max(index - _MAX_SHIFT, 0) : index + _MAX_SHIFT + 1]:
            other_words = translations & words.list_target_words(other)
            if len(other_words - own_words) >= len(own_words - other_words) + _MIN_WORD_MARGIN:
                return False
    return True


def pair_by_time(
    source: Sequence[str],
    target: Sequence[str],
    source_times: Sequence[Times],
    target_times: Sequence[Times],
) -> list[PassagePair]:
    """Group each cue with the cue of the other file that overlaps it most, transitively."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    offset, cue_count = len(source), len(source) + len(target)
    links = [(i, offset + j) for i, j in _iter_overlaps(source_times, target_times)]
    links += [(i, offset + j) for j, i in _iter_overlaps(target_times, source_times)]
    coordinates = [link[0] for link in links], [link[1] for link in links]
    graph = coo_array(([1] * len(links), coordinates), shape=(cue_count, cue_count))
    groups: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for node, label in enumerate(connected_components(graph, directed=False)[1].tolist()):
        groups[label][node >= offset].append(node - offset if node >= offset else node)
    pairs, source_index, target_index = [], 0, 0
    for rows, columns in sorted(
        groups.values(), key=lambda g: source_times[g[0][0]] if g[0] else target_times[g[1][0]]
    ):
        source_index, target_index = [source_index, *rows][-1], [target_index, *columns][-1]
        pairs.append(
            PassagePair(
                Passage.from_lines(source, rows, source_index),
                Passage.from_lines(target, columns, target_index),
            )
        )
    return pairs


def _iter_overlaps(cues: Sequence[Times], others: Sequence[Times]) -> Iterator[tuple[int, int]]:
    """Yield (index in `cues`, index in `others`) for each cue and the other that overlaps most."""
    order = sorted(range(len(others)), key=others.__getitem__)
    for index, (start, end) in enumerate(cues):
        center = bisect_left(order, (start, end), key=others.__getitem__)
        overlaps = [
            (min(end, others[j][1]) - max(start, others[j][0]), -abs(j - index), j)
            for j in order[max(center - _CUE_RADIUS, 0) : center + _CUE_RADIUS]
        ]
        if overlaps and (best := max(overlaps))[0] > 0:
            yield index, best[2]


def pair_by_sentence(
    source: Sequence[str], target: Sequence[str], words: AlignmentWords
) -> list[PassagePair]:
    """Return one pair for each bead of the sentence alignment."""
    source_excerpts, source_sentences = _split_sentences(source, words.list_source_words)
    target_excerpts, target_sentences = _split_sentences(target, words.list_target_words)
    pairs, row, column = [], 0, 0
    for end_row, end_column in align_sentences(source_sentences, target_sentences):
        pairs.append(
            PassagePair(
                _join_sentences(source, source_excerpts, row, end_row),
                _join_sentences(target, target_excerpts, column, end_column),
            )
        )
        row, column = end_row, end_column
    return pairs


def _split_sentences(
    lines: Sequence[str], list_words: Callable[[str], Set[str]]
) -> tuple[list[list[Excerpt]], list[AlignedSentence]]:
    """Split `lines` into sentences.

    A sentence without final punctuation continues on the next line if that starts in lowercase, or
    if the sentence started in the middle of its line.
    """
    groups: list[list[Excerpt]] = []
    is_open = False
    for index, line in enumerate(lines):
        start = 0
        for end in [*(match.end() for match in _SENTENCE_END.finditer(line)), len(line)]:
            if line[start:end].strip():
                is_wrapped = is_open and start == 0
                if not (is_wrapped and (line[0].islower() or groups[-1][-1].start > 0)):
                    groups.append([])
                groups[-1].append(Excerpt(index, start, end))
            start = end
        is_open = line != line.lower() and (line[-1].isalnum() or line[-1] == ",")
    sentences = []
    for group in groups:
        text, last = Passage(lines, group, 0).text.strip(), group[-1]
        ends_line = not lines[last.line_index][last.end :].strip()
        sentences.append(AlignedSentence(len(text), list_words(text), ends_line))
    return groups, sentences


def _join_sentences(
    lines: Sequence[str], sentences: list[list[Excerpt]], start: int, end: int
) -> Passage:
    previous_index = sentences[start - 1][-1].line_index if start else 0
    return Passage(lines, [e for group in sentences[start:end] for e in group], previous_index)
