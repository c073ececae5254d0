import itertools
import random
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from namt_core.corpus import CorpusPart, ParallelText
from namt_core.errors import NamtError
from namt_core.memory import MemoryBudget
from namt_core.text import Token
from namt_plugins.aligners.joint_hmm import JointHmmSettings, aligner, training
from namt_plugins.aligners.joint_hmm.count_table import sum_entries
from namt_plugins.aligners.joint_hmm.posteriors import compute_hmm_posteriors
from namt_plugins.aligners.joint_hmm.transitions import (
    MAX_TOKENS,
    ZERO_JUMP,
    create_jump_counts,
    estimate_transitions,
)
from namt_toolkit.corpora.text_building import build_text_from_tokens
from namt_toolkit.executors.local import LocalExecutor

SWAPPED_LINKS = [(0, 1), (1, 0), (2, 2), (3, 3)]


def align_pairs(pairs, entries=(), workers=1, seed=1, memory=8e9, **settings):
    source, target = (
        build_text_from_tokens(
            lines, [[Token(word, 0, 0) for word in line.split()] for line in lines]
        )
        for lines in zip(*pairs, *entries, strict=True)
    )
    parts = (
        CorpusPart("text", 0, len(pairs), False),
        CorpusPart("lexicon", len(pairs), len(source), True),
    )
    data = SimpleNamespace(
        text=ParallelText(source, target, np.full(len(source), -1), parts),
        seed=seed,
        executor=LocalExecutor(workers),
        memory=MemoryBudget(memory),
    )
    component = aligner.JointHmmAligner(JointHmmSettings(**settings))
    links = component.align(source.words, target.words, data)
    assert links.values.dtype == np.int16
    return [list(map(tuple, row.tolist())) for row in links.rows()]


def make_swapped_pairs(count=200):
    """Word for word, with the first two swapped."""
    rng = random.Random(1)
    rows = [rng.sample(range(15), 4) for _ in range(count)]
    return [(f"s{a} s{b} s{c} s{d}", f"t{b} t{a} t{c} t{d}") for a, b, c, d in rows]


def make_shuffled_pairs(translations, count=300):
    """Word for word in random order, so that positions are no evidence."""
    rng = random.Random(2)
    rows = [rng.sample(list(translations), 4) for _ in range(count)]
    return [(" ".join(row), " ".join(map(translations.get, rng.sample(row, 4)))) for row in rows]


NUMBERED_WORDS = {f"s{index}": f"t{index}" for index in range(12)}


def test_align_swapped_words_finds_true_links():
    assert align_pairs(make_swapped_pairs()) == [SWAPPED_LINKS] * 200


def test_align_with_short_warmup_links_long_pairs(monkeypatch):
    monkeypatch.setattr(aligner, "MIN_WARMUP_CELLS", 0)
    links = align_pairs([*make_swapped_pairs(), ("s1 s2 s3 s4 s5 s6", "t2 t1 t3 t4 t5 t6")])
    assert links[-1] == [*SWAPPED_LINKS, (4, 4), (5, 5)]


def test_align_unseen_han_words_links_by_characters():
    words = NUMBERED_WORDS | {"河": "river", "山": "mountain"}
    links = align_pairs([*make_shuffled_pairs(words), ("小河 s1 高山", "mountain t1 river")])
    assert links[-1] == [(0, 2), (1, 1), (2, 0)]


def test_align_unseen_identical_words_links_them():
    links = align_pairs([*make_shuffled_pairs(NUMBERED_WORDS), ("417 s1 93", "93 t1 417")])
    assert links[-1] == [(0, 2), (1, 1), (2, 0)]


def test_align_word_with_two_word_translation_links_both():
    words = NUMBERED_WORDS | {"phrase": "first second"}
    links = align_pairs([*make_shuffled_pairs(words), ("s1 phrase", "first second t1")])
    assert links[-1] == [(0, 2), (1, 0), (1, 1)]


def test_align_untranslated_frequent_word_leaves_it_unlinked():
    pairs = [(source, f"{target} particle") for source, target in make_swapped_pairs()]
    assert align_pairs(pairs).count(SWAPPED_LINKS) >= 180


def test_align_lexicon_entry_links_every_word():
    links = align_pairs(make_swapped_pairs(), [("约 霍", "yoho"), ("s1", "t1 extra")])
    assert links[-2:] == [[(0, 0), (1, 0)], [(0, 0), (0, 1)]]


def test_align_with_same_seed_is_independent_of_worker_count(monkeypatch):
    monkeypatch.setattr(aligner, "SHARD_TOKENS", 50)
    monkeypatch.setattr(training, "MIN_MERGE_ENTRIES", 100)
    rng = random.Random(2)
    noise = [tuple(" ".join(rng.choices("abcdefgh", k=6)) for _ in "st") for _ in range(60)]
    links = partial(align_pairs, noise, threshold=0.1)
    assert links() == links(workers=3) != links(seed=2)


def test_align_empty_and_overlong_pairs_returns_no_links():
    source, target = (" ".join(f"{side}{i % 15}" for i in range(MAX_TOKENS)) for side in "st")
    pairs = [("", "t1"), ("s1", ""), (f"{source} s1", target), (source, target)]
    links = align_pairs([*make_swapped_pairs(), *pairs])
    assert links[200:203] == [[], [], []]
    assert links[203][-1] == (MAX_TOKENS - 1, MAX_TOKENS - 1)


def test_align_single_pair_returns_links():
    assert align_pairs([("a", "b")]) == [[(0, 0)]]


def test_align_with_lower_threshold_adds_links():
    pairs = [("a b c", "x y z"), ("d e", "u v w")]
    strict, loose = (align_pairs(pairs, threshold=value, grow_threshold=1) for value in (0.9, 0.05))
    assert all(set(fewer) < set(more) for fewer, more in zip(strict, loose, strict=True))


def test_align_over_memory_budget_raises_error():
    with pytest.raises(NamtError, match="Aligning words needs"):
        align_pairs([("a", "b")], memory=4e8)


@pytest.mark.parametrize("seed", range(4))
def test_compute_hmm_posteriors_matches_enumeration(seed):
    rng, length, width = np.random.default_rng(seed), 4, 3
    jump_counts = create_jump_counts()[0]
    transitions = estimate_transitions(300 * rng.random(jump_counts.shape), np.zeros((2, 1)))
    scores, null_odds = rng.random((length, width), np.float32), rng.random(length, np.float32)
    origins, words = (rng.integers(0, 9, size + 1, np.int32) for size in (width, length))
    weights, expected = transitions.jump_weights, np.zeros((length, width + 1))
    for alignment in itertools.product(range(width + 1), repeat=length):
        probability, state = 1.0, 0
        for j, position in enumerate(alignment):
            if position == 0:
                probability *= null_odds[j]
                continue
            row, column = weights[0, origins[state]], ZERO_JUMP + position - state
            probability *= row[column] / row[ZERO_JUMP + 1 - state :][:width].sum()
            probability *= weights[1, words[j + 1], column] * weights[2, words[j], column]
            probability, state = probability * scores[j, position - 1], position
        expected[range(length), alignment] += probability
    posteriors = compute_hmm_posteriors(scores, null_odds, origins, words, transitions, jump_counts)
    assert posteriors == pytest.approx(expected[:, 1:] / expected[0].sum(), abs=0.01)


def test_sum_entries_with_duplicates_adds_weights():
    weights, rows, columns = np.float32([1, 2, 4]), np.int32([1, 0, 1]), np.int32([2, 0, 2])
    assert sum_entries(weights, rows, columns, (2, 3)).toarray().tolist() == [[2, 0, 0], [0, 0, 5]]
