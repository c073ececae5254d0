import numpy as np

from namt_core.batches import Firings
from namt_core.hypotheses import Hypotheses
from namt_core.ragged import Ragged
from namt_core.text import Word
from namt_plugins.stages.tuning.nbest_accumulator import NbestAccumulator
from support.synthetic_lists import MeanMetric


def add_nbest(accumulator, measured, **values):
    """Add an n-best list. Each keyword is a hypothesis (a letter per word) and its feature."""
    letters = sorted(set("".join(values)))
    words = Ragged.from_rows([[letters.index(letter) for letter in text] for text in values])
    keys = np.array([ord(letter) for letter in "".join(values)])
    sparse = {"letters": Firings(words.row_of_value, keys, np.ones(len(keys)))}
    features = np.array(list(values.values()), float)[:, None]
    hypotheses = Hypotheses(
        list(map(Word, letters)), words, words, features[:, 0], ("f",), features, sparse
    )

    def compute_statistics(rows):
        texts = [list(values)[row] for row in rows]
        measured.extend(texts)
        return np.array([(len(text), 1) for text in texts])

    accumulator.feature_names = hypotheses.feature_names
    return accumulator.sentences[0].merge_nbest(hypotheses, compute_statistics).tolist()


def test_accumulator_deduplicates_statistics_and_derivations():
    accumulator, measured = NbestAccumulator(1), []
    assert add_nbest(accumulator, measured, ab=1, ba=1) == [2, 1]
    assert add_nbest(accumulator, measured, bcc=4, ab=1, ba=3) == [3, 1]
    assert add_nbest(accumulator, measured, ba=3) == [2, 1]
    assert measured == ["ab", "ba", "bcc"]

    lists = accumulator.build_lists(MeanMetric(), {"f": 2.0}, free_names=[])
    assert lists.fixed.tolist() == [0, 0, 6, 4]
    assert lists.statistics[:, 0].tolist() == [2, 2, 3, 2]
    keys, matrix = accumulator.build_sparse_matrix("letters")
    assert keys.tolist() == [ord("a"), ord("c")]
    assert matrix.toarray().tolist() == [[0, 0], [0, 0], [-1, 2], [0, 0]]
