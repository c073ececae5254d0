"""Builds a `Text` from the lines of others."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Text
from namt_core.ragged import Ragged
from namt_core.vocabulary import FIRST_WORD, Vocabulary


def concatenate_texts(parts: Sequence[Text]) -> Text:
    """Return the lines of all `parts` in order. The words of the first part keep their ids."""
    vocabulary = Vocabulary()
    words = Ragged.concatenate([part.remap_words(vocabulary) for part in parts])
    spans = np.concatenate([part.spans for part in parts])
    return Text(vocabulary, words, spans, Ragged.concatenate([part.raw for part in parts]))


def select_lines(text: Text, indices: NDArray) -> Text:
    """Return the lines at `indices`, with a vocabulary of only their words in order of use."""
    text = text.take(indices)
    word_ids, size = text.words.values, len(text.vocabulary)
    first_positions = np.full(size, len(word_ids))
    np.minimum.at(first_positions, word_ids, np.arange(len(word_ids)))
    used_ids = word_ids[np.sort(first_positions[first_positions < len(word_ids)])]
    new_ids = np.zeros(size, np.int32)
    new_ids[used_ids] = np.arange(len(used_ids)) + FIRST_WORD
    words = Ragged(new_ids[word_ids], text.words.offsets)
    return Text(Vocabulary(text.vocabulary.decode(used_ids)), words, text.spans, text.raw)
