"""Synthetic text for language models, and functions that query their tables."""

import numpy as np

from namt_core.ragged import Ragged
from namt_core.vocabulary import Vocabulary, hash_word
from namt_toolkit.lm.state import LmState


def make_random_text(seed, sentences=400, words=60):
    """Zipfian words, with enough repetition for every order to have its own discounts."""
    rng = np.random.default_rng(seed)
    lengths = rng.integers(0, 12, sentences)
    return [[f"w{rank % words}" for rank in rng.zipf(1.5, length)] for length in lengths]


def encode_sentences(sentences):
    vocabulary = Vocabulary()
    return Ragged.from_rows([list(map(vocabulary.add, words)) for words in sentences]), vocabulary


def score_words(mixture, sentences):
    keys = Ragged.from_rows([list(map(hash_word, words)) for words in sentences], np.int64)
    return LmState([(mixture, 1.0)]).score_each_word(keys)


def make_mixture(table):
    return ((table, 1.0),)


def sum_probabilities(mixture, context, words):
    """Return the total probability of `words` and the sentence end after `context`."""
    scores = score_words(mixture, [context, *([*context, word] for word in words)])
    return np.exp(scores.values[scores.offsets[:-1] + len(context)]).sum()


def score_with_kenlm(path, sentences):
    import kenlm

    model = kenlm.Model(str(path))
    scores = [score for words in sentences for score, *_ in model.full_scores(" ".join(words))]
    return np.array(scores) * np.log(10)
