"""The transliterator's log-linear weights, which each model stores with its tables."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

_FILE_NAME = "weights.json"


class ScoringWeights(NamedTuple):
    """The defaults maximize the conditional likelihood of held-out names' spellings."""

    views: Sequence[float] = (0.17, 0.11, 0.12, 0.07)
    """The weight of each n-gram model, in the order of `speller.VIEWS`."""
    channel: float = 0.57
    letter: float = -0.36
    empty_chunk: float = -1.9
    known: float = -4.4
    known_letter: float = 0.93
    """Per letter of a known word. With `known`, it discounts short words that match by chance."""
    attested: float = 1.7
    """For a word that occurs in any text."""
    in_corpus: float = 0.5
    per_list: float = 0.4
    zipf: float = 0.15
    known_beam_factor: int = 3
    """Multiplies the beam size in the search of known words, whose prior is added at the end."""
    pair: float = 0.1
    pair_spelling: float = 4.0
    """An observed pair's count is scaled by `pair`, plus this times its generated probability."""
    coverage: float = 0.65
    """Fraction of held-out names whose correct spelling is in the beams."""

    def save(self, directory: Path) -> None:
        """Write the weights to `directory`."""
        (directory / _FILE_NAME).write_text(json.dumps(self._asdict()), "utf-8")

    @classmethod
    def load(cls, directory: Path) -> "ScoringWeights":
        """Read the weights that `save` wrote, or return those that version 1 was tuned with."""
        if (path := directory / _FILE_NAME).exists():
            return cls(**json.loads(path.read_bytes()))
        return cls(
            (0.23, 0.33, 0.11, 0.15), 0.57, 0.05, -1.1, -1.71, 0.57, 0, 0, 0, 0, 0, 1, 0, 0.55
        )
