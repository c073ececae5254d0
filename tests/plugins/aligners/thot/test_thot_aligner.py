import os
import random
from types import SimpleNamespace

import numpy as np
import pytest

from namt_core.errors import NamtError
from namt_core.memory import MemoryBudget
from namt_core.ragged import Ragged
from namt_core.text import Token
from namt_plugins.aligners.thot import ThotSettings, aligner
from namt_plugins.aligners.thot.aligner import ThotAligner, symmetrize_alignments
from namt_plugins.aligners.thot.direction import align_direction
from namt_toolkit.corpora.text_building import build_text_from_tokens
from namt_toolkit.executors.local import LocalExecutor


def align_pairs(pairs, workers=1, seed=1, memory=8e9, **settings):
    source, target = (
        build_text_from_tokens(
            lines, [[Token(word, 0, 0) for word in line.split()] for line in lines]
        )
        for lines in zip(*pairs, strict=True)
    )
    text = SimpleNamespace(source=source, target=target)
    data = SimpleNamespace(
        text=text, seed=seed, executor=LocalExecutor(workers), memory=MemoryBudget(memory)
    )
    links = ThotAligner(ThotSettings(**settings)).align(source.words, target.words, data)
    assert links.values.dtype == np.int16
    return [list(map(tuple, row.tolist())) for row in links.rows()]


def make_swapped_pairs(count=120):
    """Word for word, with the first two swapped."""
    rng = random.Random(1)
    rows = [rng.sample(range(15), 4) for _ in range(count)]
    return [(f"s{a} s{b} s{c} s{d}", f"t{b} t{a} t{c} t{d}") for a, b, c, d in rows]


@pytest.mark.parametrize("model", ["eflomal", "ibm1", "ibm2", "hmm", "ibm3", "ibm4"])
def test_align_with_each_model_finds_true_links(model):
    links = align_pairs(make_swapped_pairs(), model=model)
    assert links.count([(0, 1), (1, 0), (2, 2), (3, 3)]) >= 115


@pytest.mark.slow
def test_align_with_same_seed_is_independent_of_worker_count():
    rng = random.Random(2)
    noise = [tuple(" ".join(rng.choices("abcdefgh", k=6)) for _ in "st") for _ in range(30)]
    assert align_pairs(noise) == align_pairs(noise, workers=2) != align_pairs(noise, seed=2)


@pytest.mark.parametrize("model", ["eflomal", "ibm4"])
def test_align_with_reserved_words_returns_valid_links(model):
    [links] = align_pairs([("NULL UNKNOWN_WORD", "NULL")], model=model)
    assert set(links) <= {(0, 0), (1, 0)}


def test_align_overlong_pair_returns_no_links():
    links = align_pairs(
        [("s1 " * 250, "t1 " * 250), *make_swapped_pairs(20)], model="hmm", iterations=1
    )
    assert links[0] == [] != links[1]


def test_align_with_prefix_shares_stem_counts():
    known = [("zou", "walking"), ("pao", "running"), ("tiao", "jumping")] * 10
    pairs = [*known, ("zou pao tiao", "jumped runner walked")]
    assert align_pairs(pairs, model="ibm1", target_prefix=3)[-1] == [(0, 2), (1, 1), (2, 0)]
    assert align_pairs(pairs, model="ibm1", target_prefix=0)[-1] != [(0, 2), (1, 1), (2, 0)]


@pytest.mark.parametrize(
    ("heuristic", "expected"),
    [
        ("intersect", [[0, 0]]),
        ("grow-diag", [[0, 0], [0, 1]]),
        ("grow-diag-final-and", [[0, 0], [0, 1], [3, 4]]),
        ("union", [[0, 0], [0, 1], [2, 0], [3, 4]]),
    ],
)
def test_symmetrize_with_each_heuristic_returns_expected_links(heuristic, expected):
    target_alignment, source_alignment = (
        Ragged.from_rows([[1, 1, 0, 0, 4]]),
        Ragged.from_rows([[1, 0, 1, 0]]),
    )
    assert (
        symmetrize_alignments((target_alignment, source_alignment), heuristic).values.tolist()
        == expected
    )


def test_align_with_memory_for_one_direction_runs_sequentially(monkeypatch):
    processes = []

    def record_process(direction):
        processes.append(os.getpid())
        return align_direction(direction)

    monkeypatch.setattr(aligner, "align_direction", record_process)
    monkeypatch.setattr(ThotAligner, "_estimate_bytes", lambda *_: (5e9, 0))
    assert len(align_pairs(make_swapped_pairs(), workers=2)) == 120
    assert processes == [os.getpid()] * 2
    with pytest.raises(NamtError, match=r"Aligning words needs about 5\.4 GB"):
        align_pairs(make_swapped_pairs(), memory=4e9)
