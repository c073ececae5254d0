import random

import pytest

from namt_toolkit.alignment.sentence_alignment import (
    AlignedSentence,
    align_sentences,
    is_out_of_step,
)


def generate_sentences(rng, count):
    return [
        AlignedSentence(rng.randint(20, 200), {str(rng.randrange(9999)) for _ in range(6)}, True)
        for _ in range(count)
    ]


def test_align_sentences_merged_sentences_form_one_bead():
    source = generate_sentences(random.Random(1), 40)
    first, second = source[10:12]
    merged = AlignedSentence(first.length + second.length, first.words | second.words, True)
    expected = [(i, i) for i in range(1, 11)] + [(i + 1, i) for i in range(11, 40)]
    assert align_sentences(source, [*source[:10], merged, *source[12:]]) == expected


def test_align_sentences_headline_inside_next_sentence_is_paired():
    source = generate_sentences(random.Random(5), 40)
    source[10] = AlignedSentence(10, {"a", "b"}, True)
    source[11] = AlignedSentence(200, {f"word{index}" for index in range(30)}, True)
    merged = AlignedSentence(210, source[10].words | source[11].words, True)
    ends = align_sentences(source, [*source[:10], merged, *source[12:]])
    assert ends[9:11] == [(10, 10), (12, 11)]


def test_align_sentences_long_insertion_is_skipped():
    rng = random.Random(2)
    source = generate_sentences(rng, 60)
    ends = align_sentences(source, [*source[:20], *generate_sentences(rng, 150), *source[20:]])
    assert {(i, i + 150) for i in range(22, 61)} | {(i, i) for i in range(1, 20)} <= set(ends)


@pytest.mark.parametrize(("source_count", "target_count"), [(1, 300), (300, 1), (1, 1), (90, 7)])
def test_align_sentences_unrelated_texts_end_at_both_ends(source_count, target_count):
    rng = random.Random(3)
    source, target = generate_sentences(rng, source_count), generate_sentences(rng, target_count)
    assert align_sentences(source, target)[-1] == (source_count, target_count)


def test_is_out_of_step_detects_only_shifted_lines():
    rng = random.Random(4)
    source = [rng.randint(10, 100) for _ in range(200)]
    target = [round(length * rng.uniform(3, 4.5)) for length in source]
    assert not is_out_of_step(source, target)
    assert is_out_of_step(source, [*target[:50], *target[51:60], 150, *target[60:]])
