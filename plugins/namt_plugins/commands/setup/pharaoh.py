"""Existing word links, in place of an aligner's."""

import numpy as np
from numpy.typing import NDArray

from namt_core.characters import split_on_space
from namt_core.config.fields import InputFile
from namt_core.corpus import Links
from namt_core.errors import NamtError
from namt_core.lines import read_lines, require_same_length
from namt_core.ragged import Ragged
from namt_core.training_data import TrainingData
from namt_plugins.commands.setup import PharaohSettings
from namt_plugins.commands.setup.link_files import parse_links

TOKENS_HINT = "`namt align CONFIG --tokens DIRECTORY` writes the tokens that links must refer to."


class PharaohAligner:
    """The `Aligner` that reads its links from `settings.file`."""

    def __init__(self, settings: PharaohSettings) -> None:
        self.settings = settings

    def align(self, source: Ragged, target: Ragged, data: TrainingData) -> Links:
        settings, text = self.settings, data.text
        if not np.array_equal(source.values, text.source.words.values):
            raise NamtError(
                f"{settings.file} has links for the corpora as they are, but a component realigns "
                "modified text. Disable that setting, or use a trainable aligner."
            )
        keep_mask = text.keep_mask
        for file, side in ((settings.source_tokens, source), (settings.target_tokens, target)):
            if file:
                _check_tokens(file, keep_mask, side.lengths.tolist())
        lengths = zip(source.lengths.tolist(), target.lengths.tolist(), strict=True)
        lines = _read_retained_lines(settings.file, keep_mask)
        try:
            rows = [
                sorted(parse_links(line, size, 0, location).possible)
                for (location, line), size in zip(lines, lengths, strict=True)
            ]
        except NamtError as error:
            raise NamtError(f"{error} {TOKENS_HINT}") from error
        values, offsets = Ragged.from_rows(rows, np.int16)
        return Ragged(values.reshape(-1, 2), offsets)


def _read_retained_lines(file: InputFile, keep_mask: NDArray) -> list[tuple[str, str]]:
    """Return the location and text of each line whose pair is in the training text."""
    lines = read_lines(file.path)
    require_same_length(
        (file, len(lines)), ("data.train, all its corpora in turn,", len(keep_mask))
    )
    return [
        (f"{file}, line {index + 1}", lines[index]) for index in np.flatnonzero(keep_mask).tolist()
    ]


def _check_tokens(file: InputFile, keep_mask: NDArray, lengths: list[int]) -> None:
    for (location, line), expected_count in zip(
        _read_retained_lines(file, keep_mask), lengths, strict=True
    ):
        # Aligners disagree on whether a no-break or zero-width space parts tokens.
        counts = {len(split_on_space(line)), sum(map(bool, line.split(" ")))}
        if mismatched_counts := counts - {expected_count}:
            raise NamtError(
                f"{location}: it has {max(mismatched_counts)} tokens "
                f"where namt has {expected_count}. {TOKENS_HINT}"
            )
