"""Converts hypotheses to cased text, with character offsets into the source and target."""

import heapq
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress, pairwise, repeat
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from namt_core.characters import strip_invisible
from namt_core.contracts import SentenceJoiner, Writer
from namt_core.forced_spans import COPY, GLOSSARY, MARKUP
from namt_core.hypotheses import Hypotheses
from namt_core.model import Model
from namt_core.ragged import compute_offsets
from namt_core.text import NameType, Proposal, Sentence
from namt_core.weights import Weights

Span = tuple[int, int]

RULES_ORIGIN = "rules"


class Link(NamedTuple):
    """A word alignment link, as character spans of the source line and of the translation."""

    source: Span
    target: Span


class TranslatedName(NamedTuple):
    """A name or forced span, as character spans of the source line and of the translation."""

    source: Span
    target: Span | None
    """None if no output word is aligned to the name."""
    type: NameType | None
    confidence: float
    translator: str
    """The component that supplied it, or "rules", "glossary" or "markup"."""


class _LazyLinks:
    """A dataclass field that converts an assigned array to a list of `Link` when it is read."""

    def __get__(self, translation: Any, owner: Any = None) -> list[Link]:
        links: Any = translation.stored_links if translation else ()
        if translation and not isinstance(links, list):
            starts, ends, *target = np.reshape(links, (-1, 4)).T.tolist()
            pairs = zip(zip(starts, ends, strict=True), zip(*target, strict=True), strict=True)
            # `Link(...)` would run Python code for every link.
            links = translation.stored_links = list(map(tuple.__new__, repeat(Link), pairs))
        return links

    def __set__(self, translation: Any, links: Any) -> None:
        translation.stored_links = links


@dataclass
class Translation:
    """The translation of one line. `score` and `features` are summed over its sentences."""

    source: str
    text: str = ""
    score: float = 0.0
    features: dict[str, float] = field(default_factory=dict)
    links: _LazyLinks = _LazyLinks()
    """A `list[Link]`."""
    names: list[TranslatedName] = field(default_factory=list)

    def get_link_array(self) -> NDArray:
        """Return `links` as int64[link_count, 2, 2], without creating an object for each."""
        return np.asarray(vars(self)["stored_links"], np.int64).reshape(-1, 2, 2)


@runtime_checkable
class SourceCaser(Protocol):
    """A writer that takes the case of some words from the source, through the links."""

    def apply_source_case(self, sentence: Sentence, hypotheses: Hypotheses) -> Hypotheses:
        """Return `hypotheses` with the case of some words changed. It runs after reranking."""


@runtime_checkable
class BatchWriter(Protocol):
    """A writer that is faster on a whole n-best list than on each hypothesis."""

    def write_all(self, hypotheses: Hypotheses) -> list[str]:
        """Return the same strings as `write_each`."""


def write_each(writer: Writer, hypotheses: Hypotheses) -> list[str]:
    """Return the results of `writer.write` for all hypotheses, concatenated."""
    return [chunk for i in range(len(hypotheses)) for chunk in writer.write(hypotheses.words(i))]


@dataclass(frozen=True)
class Renderer:
    """Builds `Translation` objects from the n-best lists of sentences."""

    model: Model
    weights: Weights
    details: bool
    """Whether to compute `features`, `links` and `names`."""

    def render_line(
        self, line: str, sentences: Sequence[tuple[Sentence, Hypotheses]], nbest_size: int
    ) -> list[Translation]:
        """Combine the n-best lists of `sentences` into at most `nbest_size` distinct results."""
        writer = self.model.writer
        separator = writer.sentence_separator if isinstance(writer, SentenceJoiner) else " "
        scores = [hypotheses.scores.tolist() for _, hypotheses in sentences]
        combinations = _find_best_combinations(scores, nbest_size)
        written = [
            _WrittenList(writer, *pair, max(ranks) + 1)
            for pair, ranks in zip(sentences, zip(*combinations, strict=True), strict=True)
        ]
        aligners = [_SpanAligner(nbest) if self.details else None for nbest in written]
        distinct: dict[str, Translation] = {}
        for ranks in combinations:
            translation, texts, links, length = Translation(line), list[str](), [], 0
            for nbest, aligner, row, rank in zip(written, aligners, scores, ranks, strict=True):
                prefix = separator if length and nbest.needs_separator[rank] else ""
                texts += prefix, nbest.texts[rank]
                translation.score += row[rank]
                if aligner:
                    self._add_features(translation.features, nbest.hypotheses, rank)
                    links.append(aligner.get_links(rank, length + len(prefix)))
                    translation.names += aligner.find_names(rank, length + len(prefix))
                length += len(prefix) + len(texts[-1])
            translation.text = "".join(texts)
            translation.links = np.concatenate(links) if links else []
            distinct.setdefault(translation.text, translation)
        return list(distinct.values())

    def _add_features(self, features: dict[str, float], hypotheses: Hypotheses, rank: int) -> None:
        items = zip(hypotheses.feature_names, hypotheses.features[rank].tolist(), strict=True)
        features.update([(n, features.get(n, 0.0) + v) for n, v in items] if features else items)
        for prefix, (rows, keys, values) in hypotheses.sparse.items():
            if prefix in self.weights.sparse:
                indices = np.flatnonzero(rows == rank)
                indices = indices[self.weights.sparse[prefix].lookup_keys(keys[indices]) != 0]
                describe = self.model.get_component(f"feature.{prefix}").describe
                for key, value in zip(
                    keys[indices].tolist(), values[indices].tolist(), strict=True
                ):
                    name = f"{prefix}.{describe(key)}"
                    features[name] = features.get(name, 0.0) + value


def _find_best_combinations(scores: Sequence[Sequence[float]], nbest_size: int) -> list[list[int]]:
    """Return the `nbest_size` best combinations of one rank from each descending score list.

    The running time is linear in the number of lists.
    """
    totals, beams = [0.0], []
    for row in scores:
        frontier = [(-(total + row[0]), parent, 0) for parent, total in enumerate(totals)]
        beam: list[tuple[float, int, int]] = []
        while frontier and len(beam) < nbest_size:
            beam.append(heapq.heappop(frontier))
            _, parent, rank = beam[-1]
            if rank + 1 < len(row):
                heapq.heappush(frontier, (-(totals[parent] + row[rank + 1]), parent, rank + 1))
        totals = [-cost for cost, _, _ in beam]
        beams.append(beam)
    combinations = []
    for index in range(len(totals)):
        ranks = []
        for beam in reversed(beams):
            _, index, rank = beam[index]
            ranks.append(rank)
        combinations.append(ranks[::-1])
    return combinations


def _find_copied_spans(sentence: Sentence, proposal: Proposal) -> list[Span]:
    """Return the source span of each word of a copied run, which search treats as one token."""
    if proposal.origin != COPY or len(proposal.words) < 2:
        return []
    start, end = sentence.tokens[proposal.start].start, sentence.tokens[proposal.end - 1].end
    chunks = re.compile(r"\S+").finditer(sentence.line, start, end)
    spans = [chunk.span() for chunk in chunks if strip_invisible(chunk[0])]
    return spans if len(spans) == len(proposal.words) else []


class _WrittenList:
    """The text of the first `size` hypotheses of a sentence, and of each of their words."""

    def __init__(self, writer: Any, sentence: Sentence, hypotheses: Hypotheses, size: int) -> None:
        hypotheses = hypotheses.take(np.arange(size)) if size < len(hypotheses) else hypotheses
        if isinstance(writer, SourceCaser):
            hypotheses = writer.apply_source_case(sentence, hypotheses)
        is_batch = size > 1 and isinstance(writer, BatchWriter)
        chunks = writer.write_all(hypotheses) if is_batch else write_each(writer, hypotheses)
        self.sentence, self.hypotheses, self.chunks = sentence, hypotheses, chunks
        rows = list(pairwise(hypotheses.word_ids.offsets.tolist()))
        # A copied line keeps its indentation.
        self.needs_separator = [i < end and chunks[i] != sentence.line for i, end in rows]
        for start, _ in compress(rows, self.needs_separator):
            chunks[start] = chunks[start].lstrip(" ")
        self.texts = ["".join(chunks[start:end]) for start, end in rows]


class _SpanAligner:
    """Converts the links and proposals of a sentence's hypotheses to character spans."""

    def __init__(self, written: _WrittenList) -> None:
        self._sentence = sentence = written.sentence
        hypotheses, chunks, line = written.hypotheses, written.chunks, sentence.line
        words, links, proposals = hypotheses.word_ids, hypotheses.links, hypotheses.proposals
        offsets = compute_offsets(np.fromiter(map(len, chunks), np.int64))
        ends = offsets[1:] - np.repeat(offsets[words.offsets[:-1]], words.lengths)
        starts = ends - np.fromiter(map(len, map(str.lstrip, chunks, repeat(" "))), np.int64)
        pairs, rows = links.values.reshape(-1, 2).astype(np.int64), links.row_of_value
        sources, targets = pairs[:, 0], pairs[:, 1] + words.offsets[rows]
        order = np.argsort((rows * len(sentence.tokens) + sources) * len(chunks) + targets)
        sources, targets = sources[order], targets[order]
        token_spans = np.array([token[1:3] for token in sentence.tokens], np.int64)
        self._links = np.column_stack((token_spans[sources], starts[targets], ends[targets]))
        self._link_offsets, self._word_offsets = links.offsets.tolist(), words.offsets.tolist()
        self._sources, self._targets = sources.tolist(), targets.tolist()
        self._starts, self._ends = starts.tolist(), ends.tolist()
        self._names = [(name, *sentence.find_token_span(*name[:2])) for name in sentence.names]
        self._proposals = [r.tolist() for r in proposals.rows()] if proposals else [[]] * words.size
        self._is_copy = line in [p.words[0].text for p in sentence.proposals if p.origin == COPY]
        copied_spans = [_find_copied_spans(sentence, p) for p in sentence.proposals]
        copied: dict[int, Span] = {}
        for rank, row in enumerate(self._proposals if any(copied_spans) else ()):
            for index, first, _ in row:
                copied.update(enumerate(copied_spans[index], first + self._word_offsets[rank]))
        for link in np.flatnonzero(np.isin(targets, list(copied))).tolist() if copied else ():
            self._links[link, :2] = copied[self._targets[link]]

    def get_links(self, rank: int, offset: int) -> NDArray:
        """Return the int64[link_count, 4] spans of hypothesis `rank`, if it starts at `offset`."""
        if self._is_copy:
            words = re.finditer(r"\S+", self._sentence.line)
            return np.array([word.span() * 2 for word in words], np.int64).reshape(-1, 4)
        links = self._links[self._link_offsets[rank] : self._link_offsets[rank + 1]]
        return links + np.array((0, 0, offset, offset)) if offset else links

    def find_names(self, rank: int, offset: int) -> list[TranslatedName]:
        """Return the names of hypothesis `rank`, if it starts at the character `offset`."""
        sentence, sources, starts, ends = self._sentence, self._sources, self._starts, self._ends
        row, base = self._link_offsets[rank : rank + 2], self._word_offsets[rank]
        names: dict[Span, TranslatedName] = {}
        for name, first, end in self._names:
            first, end = bisect_left(sources, first, *row), bisect_left(sources, end, *row)
            linked = self._targets[first:end]
            span = (offset + starts[min(linked)], offset + ends[max(linked)]) if linked else None
            names[name[:2]] = TranslatedName(name[:2], span, name[2], name[3], RULES_ORIGIN)
        for index, first, end in self._proposals[rank]:
            proposal = sentence.proposals[index]
            span = offset + starts[base + first], offset + ends[base + end - 1]
            if proposal.name:
                source, (_, _, name_type, confidence) = proposal.name[:2], proposal.name
                names[source] = TranslatedName(source, span, name_type, confidence, proposal.origin)
            elif proposal.origin in (GLOSSARY, MARKUP):
                tokens = sentence.tokens[proposal.start : proposal.end]
                source = tokens[0].start, tokens[-1].end
                names[source] = TranslatedName(source, span, None, 1.0, proposal.origin)
        return [] if self._is_copy else [names[source] for source in sorted(names)]
