"""How likely a word of a name is to stay unchanged in translation."""

from namt_core.lexicon import Lexicon

_PRIOR_WEIGHT = 0.03


def estimate_copy_probability(lexicon: Lexicon, word: str, prior: float) -> float:
    """Return `prior` for a new `word`, and far less for one that the corpus always translates."""
    key = word.lower()
    if key not in lexicon.source_vocabulary:
        return prior
    copied = float(lexicon.get_probabilities([key], [key])[0, 0, 0])
    return prior * (_PRIOR_WEIGHT + (1 - _PRIOR_WEIGHT) * copied)
