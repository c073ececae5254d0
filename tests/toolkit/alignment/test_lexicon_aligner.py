import numpy as np

from namt_core.ragged import Ragged
from namt_core.text import Token
from namt_toolkit.alignment.lexicon_aligner import link_words
from namt_toolkit.alignment.lexicon_estimation import estimate_lexicon
from namt_toolkit.corpora.text_building import build_text_from_tokens


def align_lines(source, target):
    sides = ("猫 北大", "cat peking university")
    texts = [
        build_text_from_tokens([s], [[Token(word, 0, 0) for word in s.split()]]) for s in sides
    ]
    lexicon = estimate_lexicon(*texts, Ragged.from_rows([[(0, 0), (1, 1), (1, 2)]], np.int16))
    return link_words(lexicon, source.split(), target.split()).tolist()


def test_link_words_links_only_known_and_identical_words():
    assert align_lines("北大 的 猫 42", "42 cat of peking university") == [
        [0, 3],
        [0, 4],
        [2, 1],
        [3, 0],
    ]


def test_link_words_repeated_words_link_monotonically():
    assert align_lines("猫 和 猫", "cat and cat") == [[0, 0], [2, 2]]


def test_link_words_empty_side_returns_no_links():
    assert align_lines("猫", "") == align_lines("", "cat") == []
