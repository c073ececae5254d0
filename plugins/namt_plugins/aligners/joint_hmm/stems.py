"""The units that the aligner counts: stems, and the subwords that rare stems back off to."""

from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from namt_core.ragged import Ragged, count_ids
from namt_core.vocabulary import Vocabulary

SUBWORD_PREFIX_LENGTH = 3
MAX_SUBWORDS = 6
CLASS_COUNT = 64
"""Jump classes: `RARE_CLASS`, `START_CLASS`, and one for each of the most frequent stems."""
RARE_CLASS, START_CLASS = 0, 1

_HAN = regex.compile(r"\p{Han}")


class Stems(NamedTuple):
    """The stems of one language."""

    stem_of_word: NDArray
    """int32[word_count]."""
    classes: NDArray
    """int32[stem_count]: the jump class."""
    subwords: Ragged
    """The int32 subword ids of each stem."""


def build_stems(
    sentences: Ragged, vocabulary: Vocabulary, prefix_length: int
) -> tuple[Stems, Vocabulary]:
    """Return the stems of `sentences` and their strings. `prefix_length` 0 keeps whole words."""
    strings, subword_strings = Vocabulary(), Vocabulary()
    stem_of_word = np.array(
        [strings.add(_truncate_word(word, prefix_length)) for word in vocabulary.words], np.int32
    )
    word_frequencies = count_ids(sentences.values, len(vocabulary))
    frequencies = np.bincount(stem_of_word, word_frequencies, len(strings))
    classes = np.full(len(strings), RARE_CLASS, np.int32)
    frequent = np.argsort(-frequencies, kind="stable")[: CLASS_COUNT - START_CLASS - 1]
    classes[frequent] = START_CLASS + 1 + np.arange(len(frequent))
    subwords = [list(map(subword_strings.add, _split_subwords(stem))) for stem in strings.words]
    return Stems(stem_of_word, classes, Ragged.from_rows(subwords)), strings


def _truncate_word(word: str, prefix_length: int) -> str:
    return word[: prefix_length or None] if word.isalpha() and not _HAN.search(word) else word


def _split_subwords(stem: str) -> list[str]:
    """Return the Han characters of `stem`, or else its prefix."""
    characters = list(dict.fromkeys(_HAN.findall(stem)))
    return characters[:MAX_SUBWORDS] or [stem[:SUBWORD_PREFIX_LENGTH]]
