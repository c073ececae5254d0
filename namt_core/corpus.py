"""Tokenized training text, word alignments and name pairs, as arrays."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.ragged import (
    Ragged,
    count_ids,
    iter_row_chunks,
    map_array,
    slice_rows,
)
from namt_core.text import Token
from namt_core.vocabulary import Vocabulary

Links = Ragged
"""For each sentence pair, sorted (source position, target position) rows of int16."""

NAME_PAIR = np.dtype(
    [
        ("pair", np.int32),
        ("source_start", np.int16),
        ("source_end", np.int16),
        ("target_start", np.int16),
        ("target_end", np.int16),
        ("type", np.int8),
        ("confidence", np.float32),
    ],
    align=True,
)
"""An aligned source and target name, as token spans in sentence pair `pair`.

`type` indexes `NAME_TYPES`. Arrays of these records are sorted by `pair` and `source_start`, and no
two records overlap on either side.
"""


@dataclass(frozen=True)
class Text:
    """Tokenized lines in one language."""

    vocabulary: Vocabulary
    words: Ragged
    """Word ids, int32."""
    spans: NDArray
    """int32[len(words.values), 2]: each token's (start, end) character offsets in its line."""
    raw: Ragged
    """The raw lines, as UTF-8 bytes."""

    def __len__(self) -> int:
        return self.words.size

    def remap_words(self, vocabulary: Vocabulary) -> Ragged:
        """Return `words` as ids of `vocabulary`, adding all of this text's vocabulary to it."""
        ids = np.array([vocabulary.add(word) for word in self.vocabulary.words], np.int32)
        return Ragged(ids[self.words.values], self.words.offsets)

    def line(self, index: int) -> str:
        """Return the raw line at `index`."""
        return self.raw.row(index).tobytes().decode()

    def tokens(self, index: int) -> list[Token]:
        """Return the tokens of line `index`. Token kinds are not stored, so all are `WORD`."""
        words = self.vocabulary.decode(self.words.row(index))
        spans = Ragged(self.spans, self.words.offsets).row(index).tolist()
        return [Token(word, *span) for word, span in zip(words, spans, strict=True)]

    def get_surface_text(self, index: int, start: int, end: int) -> str:
        """Return the raw, cased text of the tokens [start, end) of line `index`."""
        first = self.words.offsets[index]
        return self.line(index)[self.spans[first + start, 0] : self.spans[first + end - 1, 1]]

    def take(self, indices: NDArray) -> "Text":
        """Return a copy of the lines at `indices`, with the same vocabulary."""
        spans = Ragged(self.spans, self.words.offsets).take(indices).values
        return Text(self.vocabulary, self.words.take(indices), spans, self.raw.take(indices))

    def slice_lines(self, lines: range) -> "Text":
        """Return a range of lines without copying their values."""
        spans = slice_rows(Ragged(self.spans, self.words.offsets), lines).values
        return Text(
            self.vocabulary, slice_rows(self.words, lines), spans, slice_rows(self.raw, lines)
        )

    def iter_chunks(self) -> Iterator["Text"]:
        """Iterate over consecutive slices with a bounded token count, to limit memory use."""
        return map(self.slice_lines, iter_row_chunks(self.words))

    def count_words(self) -> NDArray:
        """Return int64[len(vocabulary)]: the frequency of each word id."""
        return count_ids(self.words.values, len(self.vocabulary))

    @classmethod
    def load(cls, directory: Path) -> "Text":
        """Memory-map a text from `directory`."""
        return cls(
            Vocabulary.load(directory, "vocabulary"),
            Ragged.load(directory, "words"),
            map_array(directory / "spans.npy"),
            Ragged.load(directory, "raw"),
        )


class CorpusPart(NamedTuple):
    """The sentence pairs [start, end) that come from one corpus of the config."""

    name: str
    start: int
    end: int
    lexicon: bool
    """Whether the pairs are dictionary entries, which language and topic models skip."""


@dataclass(frozen=True)
class ParallelText:
    """The sentence pairs of all training corpora, concatenated."""

    source: Text
    target: Text
    documents: NDArray
    """Each pair's document index, counted from 0 across all corpora, or -1 if it has none."""
    parts: tuple[CorpusPart, ...]
    kept_lines: NDArray | None = None
    """For each line of the corpus files, whether it passed filtering. None means that all did."""

    def __len__(self) -> int:
        return len(self.source)

    @property
    def keep_mask(self) -> NDArray:
        """`kept_lines` as a boolean array, even if it is None."""
        return np.ones(len(self), bool) if self.kept_lines is None else self.kept_lines

    @cached_property
    def is_sentence(self) -> NDArray:
        """bool[pair_count]: true for running text, false for lexicon entries."""
        return self.expand_per_pair([not part.lexicon for part in self.parts])

    def expand_per_pair(self, values: Sequence[float]) -> NDArray:
        """Repeat `values[i]` for each sentence pair of `parts[i]`."""
        return np.repeat(values, [part.end - part.start for part in self.parts])

    def slice_lines(self, pairs: range) -> "ParallelText":
        """Return a range of sentence pairs without copying their values."""
        start, stop = pairs.start, pairs.stop
        parts = tuple(
            part._replace(start=max(part.start, start) - start, end=min(part.end, stop) - start)
            for part in self.parts
            if part.start < stop and part.end > start
        )
        source, target = self.source.slice_lines(pairs), self.target.slice_lines(pairs)
        return ParallelText(source, target, self.documents[start:stop], parts)

    @classmethod
    def load(cls, directory: Path) -> "ParallelText":
        """Memory-map a parallel text from `directory`."""
        parts = json.loads((directory / "parts.json").read_bytes())
        return cls(
            Text.load(directory / "source"),
            Text.load(directory / "target"),
            map_array(directory / "documents.npy"),
            tuple(CorpusPart(*part) for part in parts),
            map_array(directory / "kept_lines.npy"),
        )


class ReferenceName(NamedTuple):
    """A name that the translation of a line is expected to contain."""

    text: str
    type: str
    rare: bool


class Reference(NamedTuple):
    """The reference translations and reference names of one line, and its source."""

    texts: tuple[str, ...]
    names: tuple[ReferenceName, ...] = ()
    source: str | None = None
    languages: tuple[str, str] | None = None
    """The source and target language codes, if known."""


@dataclass(frozen=True)
class EvaluationSet:
    """A tune or test set, as raw lines."""

    source: list[str]
    references: list[Reference]
    documents: list[str] | None = None
    """Each line's document id."""
