import pickle
import random

import numpy as np
import pytest

from namt_core.vocabulary import FIRST_WORD
from namt_plugins.languages.latin import LatinSettings
from namt_plugins.languages.latin.tokenizer import LatinTokenizer
from namt_toolkit.corpora.text_building import build_text_from_tokens
from namt_toolkit.corpora.texts import select_lines
from namt_toolkit.corpora.tokenization import BulkTokenizer

PARTS = [
    *[
        "word",
        "Word",
        "well-known",
        "Mr.",
        "J.",
        "A",
        "No.",
        "Nos.",
        "7",
        "1.",
        "2)",
        "3.5",
        "U.S.",
        "it's",
        "It’s",
        "isn't",
        "he",
        "been",
        "et",
        "al.",
    ],
    *[
        '"',
        "'",
        "“",
        "”",
        "‘",
        "’",
        "(",
        ")",
        "-",
        "--",
        "—",
        "#",
        "+",
        ",",
        ".",
        "…",
        ":",
        "/",
        "$",
        "%",
        "&",
        "@",
        "|",
        "é",
        "/usr/My",
        "Files/a",
        "C:",
        "f(x,",
        "2)",
        "a.py",
    ],
    *["<a b='c d'>", "**", "`", "{{ x }}", "x=", "\u200b", "\ufe00", "Ｊ．", "\t", "\xa0", "😀"],
    *[" "] * 60,
]


@pytest.mark.parametrize("abbreviations", [[], ["et al."]])
def test_tokenize_lines_with_random_text_equals_line_tokenization(abbreviations):
    rng, tokenizer = random.Random(1), LatinTokenizer(LatinSettings(abbreviations=abbreviations))
    lines = ["".join(rng.choices(PARTS, k=rng.randrange(12))) for _ in range(3000)]
    lines += [" ".join(rng.choices(PARTS[:40], k=4)) for _ in range(2000)]
    text = BulkTokenizer(tokenizer).tokenize_lines(lines)
    for index, line in enumerate(lines):
        # A cut at 0 has no effect, except that it disables the tokenizer's fast path.
        expected = [token[:3] for token in tokenizer.tokenize(line, [0])]
        assert [token[:3] for token in text.tokens(index)] == expected, line
        assert text.line(index) == line


def test_tokenize_lines_after_pickling_accepts_no_lines():
    tokenizer = BulkTokenizer(LatinTokenizer(LatinSettings()))
    tokenizer.tokenize_lines(["a b"])
    assert len(pickle.loads(pickle.dumps(tokenizer)).tokenize_lines([])) == 0


def test_select_lines_drops_unused_words():
    lines, tokenizer = ["secret b", "a b a"], LatinTokenizer(LatinSettings())
    text = select_lines(
        build_text_from_tokens(lines, list(map(tokenizer.tokenize, lines))), np.array([1])
    )
    assert text.vocabulary.words[FIRST_WORD:] == ["a", "b"]
    assert text.tokens(0) == tokenizer.tokenize(lines[1])
