"""Proposes target words without a source word, as proposals with an empty span."""

from pathlib import Path
from typing import ClassVar

import numpy as np

from namt_core.model import Model
from namt_core.text import Document, Proposal, Word
from namt_core.vocabulary import UNKNOWN
from namt_plugins.decoders.phrase import ZeroFertilitySettings


class ZeroFertility:
    """Lets the phrase decoder insert frequently unaligned target words (Du et al. 2006)."""

    weights: ClassVar = {"insertion": -1.5}

    def __init__(self, settings: ZeroFertilitySettings) -> None:
        self.settings = settings

    def load(self, model_directory: Path, model: Model) -> None:
        """Select the words with the highest probability given the null word."""
        lexicon = model.lexicon
        unaligned = np.flatnonzero(lexicon.pairs >> 32 == UNKNOWN)
        by_probability = unaligned[np.argsort(-lexicon.forward[unaligned], kind="stable")]
        words = lexicon.target_vocabulary.decode(lexicon.pairs[by_probability] & 0xFFFFFFFF)
        self._proposals = [
            Proposal(0, 0, (Word(word),), {"insertion": 1.0}, origin="zero_fertility")
            for word in [word for word in words if word.isalpha()][: self.settings.words]
        ]

    def propose(self, document: Document) -> None:
        """Add the insertion proposals to every sentence."""
        for sentence in document.sentences:
            sentence.proposals += self._proposals
