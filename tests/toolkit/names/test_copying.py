import numpy as np
import pytest

from namt_core.lexicon import Lexicon, pack_pair_keys
from namt_core.vocabulary import Vocabulary
from namt_toolkit.names.copying import estimate_copy_probability


@pytest.mark.parametrize(("word", "expected"), [("Juma", 0.9), ("Kenya", 0.9), ("Ufalme", 0.027)])
def test_estimate_copy_probability_is_low_only_for_translated_word(word, expected):
    source, target = Vocabulary(["kenya", "ufalme"]), Vocabulary(["kenya", "kingdom"])
    pairs = pack_pair_keys(source.encode(["kenya", "ufalme"]), target.encode(["kenya", "kingdom"]))
    lexicon = Lexicon(source, target, pairs, np.ones(2), np.ones(2))
    assert estimate_copy_probability(lexicon, word, 0.9) == pytest.approx(expected)
