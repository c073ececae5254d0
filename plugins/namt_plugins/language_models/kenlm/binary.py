"""KenLM binary files, read with the kenlm package. Their n-grams cannot be enumerated."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.errors import NamtError
from namt_core.plugin import format_install_hint
from namt_core.ragged import Ragged
from namt_plugins.language_models.kenlm.word_scorers import WordScorer
from namt_toolkit.lm.arpa.words import encode_arpa_word


class BinaryModel(WordScorer):
    """A lazily loaded KenLM binary."""

    def __init__(self, path: Path) -> None:
        try:
            import kenlm
        except ImportError as error:
            raise NamtError(
                f"{path} is a KenLM binary. {format_install_hint('namt[kenlm]')}"
            ) from error
        config = kenlm.Config()
        config.load_method = kenlm.LoadMethod.LAZY
        try:
            self._model = kenlm.Model(str(path), config)
        except OSError as error:
            raise NamtError(f"KenLM cannot read {path}: {error}. Rebuild the binary.") from error

    def has_words(self, words: Sequence[str]) -> NDArray:
        """Return bool[len(words)]: whether each word is in the binary's vocabulary."""
        return np.array([self._encode_word(word) != "<unk>" for word in words], bool)

    def score_each_word(self, words: Sequence[str], sentences: Ragged) -> NDArray:
        """See `WordScorer.score_each_word`."""
        encoded_words = np.array([self._encode_word(word) for word in words], object)
        lines = (" ".join(encoded_words[row]) for row in sentences.rows())
        scores = [score for line in lines for score, _, _ in self._model.full_scores(line)]
        return np.array(scores) * np.log(10)

    def _encode_word(self, word: str) -> str:
        """Return the file's form of `word`: escaped by namt or Moses, unescaped, or <unk>."""
        escaped = encode_arpa_word(word)
        encoded_words = [escaped, escaped.replace("'", "&apos;").replace('"', "&quot;")]
        if word not in ("<s>", "</s>"):
            encoded_words.append(word)
        return next(
            (encoded_word for encoded_word in encoded_words if encoded_word in self._model), "<unk>"
        )
