"""Builds a `Text` from tokenized lines."""

from collections.abc import Sequence
from itertools import chain
from operator import itemgetter

import numpy as np

from namt_core.corpus import Text
from namt_core.ragged import Ragged, compute_offsets
from namt_core.text import Token
from namt_core.vocabulary import Vocabulary


def build_text_from_tokens(lines: Sequence[str], tokens: Sequence[Sequence[Token]]) -> Text:
    """Build a text with a new vocabulary from raw `lines` and the `tokens` of each."""
    flat = list(chain.from_iterable(tokens))
    words, starts, ends = (list(map(itemgetter(field), flat)) for field in range(3))
    vocabulary = Vocabulary(dict.fromkeys(words))
    ids = Ragged(vocabulary.encode(words), compute_offsets(list(map(len, tokens))))
    spans = np.array([starts, ends], np.int32).T.copy()
    encoded = [line.encode() for line in lines]
    raw = np.frombuffer(bytearray().join(encoded), np.uint8)
    return Text(vocabulary, ids, spans, Ragged(raw, compute_offsets(list(map(len, encoded)))))
