from types import SimpleNamespace

import numpy as np
import pytest

from namt_core.batches import RuleBatch
from namt_core.plugin import Settings
from namt_core.ragged import Ragged
from namt_core.vocabulary import Vocabulary
from namt_plugins.feature_functions.paired_marks.feature import PairedMarks

GAPS = {"X": -1, "Y": -2}


def score_rule(source, target, links):
    vocabularies = Vocabulary(["’"]), Vocabulary()
    sources, targets = (
        Ragged.from_rows([[GAPS.get(word) or vocabulary.add(word) for word in side.split()]])
        for side, vocabulary in zip((source, target), vocabularies, strict=True)
    )
    masks = np.zeros(len(targets.values), np.uint16)
    for source_index, target_index in links:
        masks[target_index] |= 1 << source_index
    table = SimpleNamespace(
        source_vocabulary=vocabularies[0],
        target_vocabulary=vocabularies[1],
        sources=sources,
        targets=targets,
        links=masks,
        group_offsets=np.array([0, 1]),
    )
    feature = PairedMarks(Settings())
    feature.load(None, SimpleNamespace(rules=table))
    return feature.score_rules(RuleBatch(table, np.array([0])))[0].tolist()


@pytest.mark.parametrize(
    ("source", "target", "links", "expected"),
    [
        ("书", "book", [(0, 0)], [0, 0]),
        ("《 X 》", "“ X ”", [], [0, 0]),
        ("《 X 》", "the X", [], [0, 0]),
        ("‘", "“", [(0, 0)], [0, 0]),
        ("》", "of", [(0, 0)], [1, 0]),
        ("说", "said “", [(0, 0)], [1, 0]),
        ("(", "“", [(0, 0)], [1, 0]),
        ("” ,", ", ”", [(0, 1), (1, 0)], [0, 0]),
        ("“ X ” 的 Y", "Y of “ X ”", [(3, 1)], [0, 0]),
        ("” 的 X", "X of ”", [(0, 2), (1, 1)], [0, 2]),
        ("X ) 书", "X book )", [(1, 2), (2, 1)], [0, 1]),
    ],
)
def test_score_rules_counts_unpaired_marks_and_moved_words(source, target, links, expected):
    assert score_rule(source, target, links) == expected
