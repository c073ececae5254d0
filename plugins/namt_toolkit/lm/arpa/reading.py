"""Reads ARPA files."""

import re
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.errors import NamtError
from namt_core.lines import iter_lines
from namt_core.ragged import compute_offsets
from namt_core.search.ngram_table import MAX_ORDER
from namt_core.vocabulary import END, START, UNKNOWN, Vocabulary
from namt_toolkit.lm.arpa.linking import Section, link_sections
from namt_toolkit.lm.arpa.words import decode_arpa_word
from namt_toolkit.lm.levels import Level

MIN_LOG10_PROBABILITY = -100.0
"""Represents probability zero, and the unknown word if the file has no <unk>."""

_BATCH_SIZE = 512
_COUNT_PATTERN = re.compile(r"ngram\s+(\d{1,2})\s*=\s*(\d{1,12})", re.ASCII)


def read_arpa(path: Path, encoding: str = "utf-8") -> tuple[list[Level], Vocabulary]:
    """Return the levels, lowest order first, and the vocabulary of a possibly compressed file.

    Raises:
        NamtError: If the file is malformed. The message names the line.
    """
    reader = _Reader(path, encoding)
    return link_sections(reader.read_sections(), reader.vocabulary), reader.vocabulary


class _Reader:
    def __init__(self, path: Path, encoding: str) -> None:
        self.vocabulary = Vocabulary()
        self._path = path
        self._ids: dict[bytes, int] = {}
        numbered = enumerate(iter_lines(path, encoding), 1)
        self._lines = (pair for pair in numbered if pair[1].strip())
        self._line_number, self._line = 1, ""

    def read_sections(self) -> list[Section]:
        sections = []
        for order, count in enumerate(self._read_header(), 1):
            self._require_line(f"\\{order}-grams:")
            sections.append(self._read_section(order, count))
            self._read_line()
        self._require_line("\\end\\")
        sections[0] = self._ensure_markers(sections[0])
        return sections

    def _read_header(self) -> list[int]:
        if not any(line.strip() == "\\data\\" for _, line in self._lines):
            raise NamtError(f"{self._path} has no \\data\\ line. Expected an ARPA file.")
        counts: list[int] = []
        while (match := _COUNT_PATTERN.fullmatch(self._read_line())) and int(match[1]) == len(
            counts
        ) + 1:
            if len(counts) == MAX_ORDER:
                raise self._make_error(f"the order is over {MAX_ORDER}", "Use a lower order")
            counts.append(int(match[2]))
        if not counts:
            raise self._make_error("expected 'ngram 1=COUNT'")
        return counts

    def _read_section(self, order: int, count: int) -> Section:
        parts = [Section(np.empty((0, order), np.int32), *np.empty((2, 0), np.float32))]
        for start in range(0, count, _BATCH_SIZE):
            size = min(_BATCH_SIZE, count - start)
            batch = list(islice(self._lines, size))
            try:
                parts.append(self._parse_lines([line for _, line in batch], order))
            except ValueError:
                self._raise_parse_error(batch, order)
            self._line_number = batch[-1][0] if batch else self._line_number
            if len(batch) < size:
                raise self._make_error("unexpected end of file")
        return Section(*map(np.concatenate, zip(*parts, strict=True)))

    def _parse_lines(self, lines: list[str], order: int) -> Section:
        # Split as bytes, so that only ASCII whitespace separates words.
        rows = list(map(bytes.split, map(str.encode, lines)))
        widths = np.fromiter(map(len, rows), np.int64, len(rows))
        has_backoff = widths == order + 2
        if not (has_backoff | (widths == order + 1)).all():
            raise ValueError(f"expected a log-probability, a {order}-gram and optional backoff")
        fields = np.fromiter(chain.from_iterable(rows), object, widths.sum())
        starts = compute_offsets(widths)[:-1]
        probabilities, backoffs = _parse_logarithms(fields[starts]), np.zeros(len(rows), np.float32)
        backoffs[has_backoff] = _parse_logarithms(fields[starts[has_backoff] + order + 1])
        if (probabilities > 0).any():
            raise ValueError("a log-probability cannot be above 0")
        words = fields[(starts[:, None] + np.arange(1, order + 1)).ravel()].tolist()
        return Section(self._encode_words(words, order), probabilities, backoffs)

    def _encode_words(self, words: list[bytes], order: int) -> NDArray:
        if order == 1:
            self._ids |= {
                word: self.vocabulary.add(decode_arpa_word(word.decode())) for word in words
            }
        try:
            return np.fromiter(map(self._ids.__getitem__, words), np.int32).reshape(-1, order)
        except KeyError as error:
            raise ValueError(f"{error.args[0].decode()[:50]!r} is not among the 1-grams") from None

    def _raise_parse_error(self, batch: list[tuple[int, str]], order: int) -> None:
        for self._line_number, line in batch:
            if line.startswith("\\"):
                raise self._make_error(f"there are fewer {order}-grams than the header says")
            try:
                self._parse_lines([line], order)
            except ValueError as error:
                raise self._make_error(str(error)) from None

    def _ensure_markers(self, unigrams: Section) -> Section:
        if START not in unigrams.words or END not in unigrams.words:
            raise NamtError(
                f"{self._path} lacks <s> or </s>. Estimate the model with sentence markers."
            )
        if UNKNOWN in unigrams.words:
            return unigrams
        return unigrams.append_ngrams(
            np.array([[UNKNOWN]], np.int32), MIN_LOG10_PROBABILITY * np.log(10)
        )

    def _read_line(self) -> str:
        self._line_number, line = next(self._lines, (self._line_number, ""))
        self._line = line.strip()
        return self._line

    def _require_line(self, expected: str) -> None:
        if not self._line:
            raise self._make_error("unexpected end of file")
        if self._line != expected:
            raise self._make_error(f"expected {expected} here, according to the header's counts")

    def _make_error(self, problem: str, hint: str = "Fix or regenerate the ARPA file") -> NamtError:
        return NamtError(f"{self._path}, line {self._line_number}: {problem}. {hint}.")


def _parse_logarithms(fields: NDArray) -> NDArray:
    try:
        values = fields.astype(np.float64)
    except ValueError:
        raise ValueError("a log-probability or backoff is not a number") from None
    if not (values <= -MIN_LOG10_PROBABILITY).all():
        raise ValueError("a log-probability or backoff is out of range")
    return (np.maximum(values, MIN_LOG10_PROBABILITY) * np.log(10)).astype(np.float32)
