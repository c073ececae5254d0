"""The `truecase` writer."""

from collections.abc import Sequence
from itertools import compress, count
from pathlib import Path
from typing import TYPE_CHECKING

from namt_core.contracts import Writer
from namt_core.hypotheses import Hypotheses
from namt_core.plugin import Settings
from namt_core.postprocessing import write_each
from namt_core.registry import create_component
from namt_core.text import Sentence, TokenKind, Word
from namt_plugins.languages.latin.casing import UPPER, Casing, capitalize_word
from namt_plugins.languages.latin.nbest_spacing import detokenize_rows
from namt_plugins.languages.latin.spacing import detokenize_words, find_initial_indices
from namt_plugins.languages.latin.titles import capitalize_titles

if TYPE_CHECKING:
    from namt_core.model import Model
    from namt_core.training_data import TrainingData

_MODEL_FILENAME = "casing.json"
_MIN_BATCH_WORDS = 200
"""For fewer words, array operations are slower than `write`."""


class TruecaseWriter:
    """A `Writer` that truecases and detokenizes the decoder's words.

    For a Chinese target it only truecases, and the `chinese` writer detokenizes.
    """

    sentence_separator = " "

    def __init__(self, settings: Settings) -> None:
        self._casing = Casing({}, {})
        self._is_english = False
        self._chinese_writer: Writer | None = None

    def least_memory(self, data: "TrainingData") -> float:
        from namt_plugins.languages.latin.case_training import estimate_min_memory

        return estimate_min_memory(data)

    def train(self, data: "TrainingData", output_directory: Path) -> None:
        from namt_plugins.languages.latin.case_training import train_casing

        train_casing(data).save(output_directory / _MODEL_FILENAME)

    def load(self, model_directory: Path, model: "Model") -> None:
        self._casing = Casing.load(model_directory / _MODEL_FILENAME)
        language = model.config.target.language.split("-")[0]
        self._is_english = language == "en"
        if language == "zh":
            writer = create_component("writer", "chinese", Settings())
            self._chinese_writer, self.sentence_separator = writer, writer.sentence_separator

    def is_proper_noun(self, word: str) -> bool:
        """Return whether `word` is nearly always capitalized in non-initial position."""
        return self._casing.get_case_class(word) == UPPER

    def apply_source_case(self, sentence: Sentence, hypotheses: Hypotheses) -> Hypotheses:
        """Put the English translations of the titles in `sentence` in title case."""
        if not self._is_english:
            return hypotheses
        return capitalize_titles(sentence, hypotheses, self._casing.restore_case)

    def write(self, words: Sequence[Word]) -> list[str]:
        if not words:
            return []
        forms = self._casing.restore_case([word.text for word in words])
        if self._chinese_writer:
            pairs = zip(words, forms, strict=True)
            cased = [w._replace(text=form) if w.kind == TokenKind.WORD else w for w, form in pairs]
            return self._chinese_writer.write(cased)
        return _capitalize_and_detokenize(words, forms)

    def write_all(self, hypotheses: Hypotheses) -> list[str]:
        """See `BatchWriter`."""
        word_list, word_ids = hypotheses.word_list, hypotheses.word_ids
        if self._chinese_writer or len(word_ids.values) < _MIN_BATCH_WORDS:
            return write_each(self, hypotheses)
        forms = self._casing.restore_rows([word.text for word in word_list], word_ids)
        return detokenize_rows(word_list, word_ids, forms, _capitalize_and_detokenize)


def _capitalize_and_detokenize(words: Sequence[Word], forms: list[str]) -> list[str]:
    texts, kinds, _ = zip(*words, strict=True)
    if TokenKind.TAG in kinds:
        texts = tuple("<>" if word.kind == TokenKind.TAG else word.text for word in words)
    for index in find_initial_indices(texts):
        forms[index] = capitalize_word(forms[index])
    for index in compress(count(), kinds):  # `TokenKind.WORD` is 0.
        forms[index] = words[index].text
    return detokenize_words(words, forms)
