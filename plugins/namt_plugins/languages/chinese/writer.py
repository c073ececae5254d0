"""The `chinese` writer."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import regex

from namt_core.characters import NARROW_FORMS
from namt_core.plugin import Settings
from namt_core.text import TokenKind, Word
from namt_plugins.languages.chinese.detokenization import detokenize_words

if TYPE_CHECKING:
    from namt_core.model import Model
    from namt_core.training_data import TrainingData

_MODEL_FILENAME = "latin_words.json"
_CASED_LETTER = regex.compile(r"\p{Ll}")


class ChineseWriter:
    """A `Writer` for Chinese. A Latin word from a rule takes its most frequent training case."""

    sentence_separator = ""

    def __init__(self, settings: Settings) -> None:
        self._cased_forms: dict[str, str] = {}

    def train(self, data: "TrainingData", output_directory: Path) -> None:
        """Save the most frequent form of each Latin word, unless that is lowercase."""
        import numpy as np

        text = data.text.target
        is_latin = np.array([bool(_CASED_LETTER.search(word)) for word in text.vocabulary.words])
        counts: Counter[str] = Counter()
        for chunk in text.iter_chunks():
            positions = np.flatnonzero(is_latin[chunk.words.values])
            rows = np.searchsorted(chunk.words.offsets, positions, side="right") - 1
            for row, (start, end) in zip(rows, chunk.spans[positions].tolist(), strict=True):
                counts[chunk.line(row)[start:end].translate(NARROW_FORMS)] += 1
        forms = {form.lower(): form for form, _ in reversed(counts.most_common())}
        cased_forms = {word: form for word, form in forms.items() if form != word}
        (output_directory / _MODEL_FILENAME).write_text(json.dumps(cased_forms, sort_keys=True))

    def load(self, model_directory: Path, model: "Model") -> None:
        """Load the forms of the Latin words."""
        self._cased_forms = json.loads((model_directory / _MODEL_FILENAME).read_bytes())

    def write(self, words: Sequence[Word]) -> list[str]:
        """Return one string for each word. See `Writer.write`."""
        forms = [
            self._cased_forms.get(word.text, word.text)
            if word.kind == TokenKind.WORD
            else word.text
            for word in words
        ]
        return detokenize_words(words, forms)
