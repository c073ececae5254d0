"""A source and its translation, and the choice of how to pair their lines."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from namt_core.contracts.document_format import DocumentFormat, Segment
from namt_core.errors import NamtError
from namt_core.progress import log
from namt_plugins.checkers.names.alignment_words import AlignmentWords
from namt_plugins.checkers.names.pairing import (
    are_lines_parallel,
    pair_by_index,
    pair_by_sentence,
    pair_by_time,
)
from namt_plugins.checkers.names.passages import PassagePair
from namt_toolkit.alignment.sentence_alignment import is_out_of_step

Alignment = Literal["auto", "lines", "sentences"]

_MIN_PAIRED_FRACTION = 0.7


@dataclass(frozen=True)
class InputFile:
    """One language's text in a file: its lines, or the plain text of its segments."""

    path: Path
    lines: list[str]
    document: DocumentFormat | None = None

    def get_segment(self, index: int) -> Segment | None:
        return self.document.segments[index] if self.document and self.lines else None

    def list_times(self) -> list[tuple[int, int]]:
        """Return the times of the cues, or `[]` if the file is not subtitles."""
        return [s.times for s in self.document.segments if s.times] if self.document else []


@dataclass(frozen=True)
class Job:
    """A source and its translation, if any. For a bilingual file, both have the same `document`."""

    source: InputFile
    target: InputFile | None
    document_ids: list[str]
    """One for each source line."""
    alignment: Alignment = "auto"

    def pair_passages(self, words: AlignmentWords) -> list[PassagePair]:
        """Return the passages to check."""
        source, target, alignment = self.source, self.target, self.alignment
        indices = range(len(source.lines))
        if target is None:
            return pair_by_index(source.lines, [""] * len(indices), indices)
        if source.document and source.document.is_bilingual:
            translated = [index for index in indices if target.lines[index].strip()]
            if count := len(indices) - len(translated):
                log.warning("%s: untranslated segments, which are skipped: %d.", source.path, count)
            return pair_by_index(source.lines, target.lines, translated)
        if alignment == "auto" and source.list_times() and target.list_times():
            pairs = pair_by_time(
                source.lines, target.lines, source.list_times(), target.list_times()
            )
            if _compute_paired_fraction(pairs) >= _MIN_PAIRED_FRACTION and not _is_shifted(pairs):
                return pairs
        if alignment == "lines" or (
            alignment == "auto" and are_lines_parallel(source.lines, target.lines, words)
        ):
            return pair_by_index(source.lines, target.lines, indices)
        for file in (source, target):
            if not any(map(str.strip, file.lines)):
                raise NamtError(
                    f"There is no text in {file.path}. Give the source and its translation."
                )
        log.info("Aligning the sentences of %s and %s.", source.path, target.path)
        pairs = pair_by_sentence(source.lines, target.lines, words)
        if (fraction := _compute_paired_fraction(pairs)) < _MIN_PAIRED_FRACTION:
            log.warning(
                "Only %.0f%% of the passages have a counterpart. Check that %s translates %s.",
                *(100 * fraction, target.path, source.path),
            )
        return pairs

    def list_parallel_lines(
        self, pairs: list[PassagePair]
    ) -> tuple[list[str], list[str], list[str]]:
        """Return the source texts, target texts and document ids of `pairs`."""
        return (
            [pair.source.text for pair in pairs],
            [pair.target.text for pair in pairs],
            [self.document_ids[pair.source.locate_span(0, 0).line_index] for pair in pairs],
        )


def _compute_paired_fraction(pairs: list[PassagePair]) -> float:
    return sum(bool(pair.source.text and pair.target.text) for pair in pairs) / max(len(pairs), 1)


def _is_shifted(pairs: list[PassagePair]) -> bool:
    return is_out_of_step(
        *([len(passage.text) for passage in side] for side in zip(*pairs, strict=True))
    )
