import random

import numpy as np
import pytest

from namt_core.hypotheses import Hypotheses
from namt_core.plugin import Settings
from namt_core.postprocessing import write_each
from namt_core.ragged import Ragged
from namt_core.text import TokenKind, Word
from namt_plugins.languages.latin.casing import Casing
from namt_plugins.languages.latin.writer import TruecaseWriter

WORDS = [
    *map(Word, ["the", "us", "bank", "of", "china", "5", "12", "u.s.", "'s", "-day"]),
    *map(Word, ",.?:-%$()“”—"),
    Word("<b>", TokenKind.TAG),
    Word("</b>", TokenKind.TAG),
    Word("iPad", TokenKind.VERBATIM),
    Word("Li Na", TokenKind.VERBATIM),
]


@pytest.mark.parametrize("punctuation_weight", [0.1, 1])
def test_write_all_with_random_rows_equals_write_for_each_row(punctuation_weight):
    generator, writer = random.Random(0), TruecaseWriter(Settings())
    forms = {"us": "2US", "bank": "2Bank", "of": "1Of", "china": "4China"}
    writer._casing = Casing(forms, {"w us": 0.3, "w bank": -0.4, "w of": -3, "B the us": 2})
    weights = [1 if word.text.isalnum() else punctuation_weight for word in WORDS]
    rows = [
        generator.choices(range(len(WORDS)), weights, k=generator.randint(0, 14))
        for _ in range(2000)
    ]
    no_links, scores = Ragged.from_rows([[]] * len(rows)), np.zeros(len(rows))
    hypotheses = Hypotheses(WORDS, Ragged.from_rows(rows), no_links, scores, (), scores[:, None])
    assert writer.write_all(hypotheses) == write_each(writer, hypotheses)
