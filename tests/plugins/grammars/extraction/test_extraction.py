"""Compares the extractor with a brute-force implementation of the definitions."""

import math
import random
from collections import Counter, defaultdict
from itertools import combinations, product
from types import SimpleNamespace

import numpy as np
import pytest

from namt_core.errors import NamtError
from namt_plugins.grammars.extraction import HieroSettings, PhraseSettings, resource_planning
from namt_plugins.grammars.extraction.grammar import Extractor
from namt_toolkit.kernels import spill_files
from support.aligned_text import build_training_data, get_rules_by_text

UNPRUNED = {"quantize": False, "targets_per_source": 10**6, "discounts": []}


def make_random_pairs(seed, count=25):
    rng, pairs = random.Random(seed), []
    for _ in range(count):
        source, target = (rng.choices(words, k=rng.randint(1, 9)) for words in ("abc", "uvwx"))
        near = [(i, i + rng.choice([-2, -1, 0, 0, 0, 1])) for i in range(len(source))]
        near += [(i, j + 1) for i, j in near if rng.random() < 0.2]
        links = {(i, j) for i, j in near if 0 <= j < len(target) and rng.random() < 0.8}
        pairs.append((" ".join(source), " ".join(target), sorted(links)))
    return pairs


def enumerate_phrase_pairs(source, target, links, max_length):
    """Each with the number of unlinked words at the edges of its source and of its target."""
    spans = [combinations(range(len(side) + 1), 2) for side in (source, target)]
    for (a, b), (c, d) in product(*spans):
        inside = [(i, j) for i, j in links if a <= i < b or c <= j < d]
        consistent = inside and all(a <= i < b and c <= j < d for i, j in inside)
        if consistent and max(b - a, d - c) <= max_length:
            reach = [max(side) - min(side) + 1 for side in zip(*inside, strict=True)]
            yield (a, b, c, d), max(b - a - reach[0], d - c - reach[1])


def insert_gaps(words, start, end, gaps):
    symbols = list(words)
    for number, (low, high) in enumerate(gaps, 1):
        symbols[low:high] = [f"X{number}"] + [None] * (high - low - 1)
    return " ".join(filter(None, symbols[start:end]))


def extract_by_brute_force(pairs, weights, max_length, max_symbols, max_gaps, loose_words):
    counts, seen = Counter(), Counter()
    for (source, target, links), weight in zip(pairs, weights, strict=True):
        source, target, gapped = source.split(), target.split(), set()
        phrases = dict(enumerate_phrase_pairs(source, target, links, max_length))
        for (a, b, c, d), loose in phrases.items():
            if loose <= loose_words and b - a <= max_symbols:
                rule = " ".join(source[a:b]), " ".join(target[c:d])
                counts[rule] += weight
                seen[rule] += 1
            within = [p for p in sorted(phrases) if not phrases[p] and a <= p[0] and p[1] <= b]
            choices = [gaps for n in range(1, max_gaps + 1) for gaps in combinations(within, n)]
            rules = [
                (insert_gaps(source, a, b, [g[:2] for g in gaps]),
                 insert_gaps(target, c, d, [g[2:] for g in gaps]))
                for gaps in choices
                if not loose
                and (len(gaps) == 1 or gaps[0][1] < gaps[1][0])
                and any(a <= i < b and not any(g[0] <= i < g[1] for g in gaps) for i, _ in links)
            ]  # fmt: skip
            rules = [rule for rule in rules if len(rule[0].split()) <= max_symbols]
            for rule in rules:
                counts[rule] += weight / len(rules)
            gapped.update(rules)
        seen.update(gapped)
    return counts, seen


def remove_gap_indices(side):
    return side.replace("X2", "X1")


@pytest.mark.parametrize(
    ("seed", "limits"),
    [(1, (10, 5, 2, 2)), (2, (10, 5, 2, 0)), (3, (4, 3, 2, 1)), (4, (6, 6, 1, 15))],
)
def test_extract_random_pairs_matches_brute_force(seed, limits):
    pairs = make_random_pairs(seed)
    data = build_training_data(ted=pairs[:15], news=pairs[15:], weights={"news": 2.5})
    names = "max_length", "max_symbols", "max_gaps", "loose_words"
    settings = HieroSettings(**dict(zip(names, limits, strict=True)), **UNPRUNED, shard_size=300)
    table = Extractor(settings).extract(data)
    rules = get_rules_by_text(table)
    assert len(table) == len(rules)
    assert table.sources.size == len({source for source, _ in rules})

    counts, seen = extract_by_brute_force(pairs, data.pair_weights.tolist(), *limits)
    assert {key: rule["count"] for key, rule in rules.items()} == seen
    by_source, by_target = Counter(), Counter()
    for (source, target), count in counts.items():
        by_source[source] += count
        by_target[remove_gap_indices(target)] += count
    for (source, target), count in counts.items():
        rule = rules[source, target]
        expected = count / by_source[source], count / by_target[remove_gap_indices(target)]
        actual = math.exp(rule["frequency_forward"]), math.exp(rule["frequency_backward"])
        assert actual == pytest.approx(expected, rel=1e-4)
        assert rule["rule_penalty"] == ("X1" in source) == 1 - rule["phrase_penalty"]


def test_lexical_scores_match_formulas():
    data = build_training_data(text=make_random_pairs(5, 12))
    lexicon, table = data.lexicon, defaultdict(lambda: (0, 0))
    for key, *both in zip(lexicon.pairs.tolist(), lexicon.forward, lexicon.backward, strict=True):
        words = (
            lexicon.source_vocabulary.words[key >> 32],
            lexicon.target_vocabulary.words[key % 2**32],
        )
        table[words] = both
    for (source, target), rule in get_rules_by_text(
        Extractor(HieroSettings(quantize=False)).extract(data)
    ).items():
        sides = [[(i, w) for i, w in enumerate(s.split()) if w[0] != "X"] for s in (source, target)]
        for direction, (name, step) in enumerate([("forward", 1), ("backward", -1)]):
            conditioning, words = sides[::step]
            model1 = lexical = 0
            for j, word in words:
                null_probability = table[(" <unk>", word)[::step]][direction]
                probabilities = {
                    i: table[(other, word)[::step]][direction] for i, other in conditioning
                }
                linked = [p for i, p in probabilities.items() if (i, j)[::step] in rule["links"]]
                model1 += math.log(np.mean([null_probability, *probabilities.values()]))
                lexical += math.log(np.mean(linked or [null_probability]))
            assert rule[f"model1_{name}"] == pytest.approx(model1, abs=1e-4)
            assert rule[f"lexical_{name}"] == pytest.approx(lexical, abs=1e-4)


def test_mutual_information_normalizes_by_all_occurrences():
    pairs = make_random_pairs(6)
    settings = PhraseSettings(features=["mutual_information"], **UNPRUNED, shard_size=300)
    rules = get_rules_by_text(Extractor(settings).extract(build_training_data(text=pairs)))
    counts, _ = extract_by_brute_force(pairs, [1] * len(pairs), 7, 7, 0, 2)
    assert rules.keys() == counts.keys()
    for side, name in enumerate(["mutual_forward", "mutual_backward"]):
        lines = [pair[side].split() for pair in pairs]
        runs = Counter(
            " ".join(w[a:b]) for w in lines for a, b in combinations(range(len(w) + 1), 2)
        )
        for key, rule in rules.items():
            assert math.exp(rule[name]) == pytest.approx(counts[key] / runs[key[side]], rel=1e-4)


def test_extract_with_any_workers_and_shards_is_identical():
    pairs = make_random_pairs(7, 60)
    parallel, other = (
        get_rules_by_text(
            Extractor(HieroSettings(shard_size=size, targets_per_source=3)).extract(data)
        )
        for size, data in [
            (100, build_training_data(text=pairs, workers=3)),
            (10**6, build_training_data(text=pairs)),
        ]
    )
    assert list(parallel.items()) == list(other.items())


def test_extract_with_small_disk_uses_more_passes_for_same_rules(monkeypatch):
    data, spilled = build_training_data(text=make_random_pairs(8, 60)), []
    delete = spill_files.SpillReader.delete_files

    def measure_and_delete(spill):
        spilled.append(sum(path.stat().st_size for path in spill._paths))
        delete(spill)

    monkeypatch.setattr(spill_files.SpillReader, "delete_files", measure_and_delete)
    settings = HieroSettings(shard_size=1000, features=["lexical"], quantize=False)
    expected = get_rules_by_text(Extractor(settings).extract(data))
    monkeypatch.setattr(
        resource_planning.shutil, "disk_usage", lambda _: SimpleNamespace(free=100_000)
    )
    monkeypatch.setattr(spill_files, "SHARD_RECORDS", 100)
    assert list(get_rules_by_text(Extractor(settings).extract(data)).items()) == list(
        expected.items()
    )
    single_pass, *passes = spilled
    assert single_pass == sum(passes) > 3 * max(passes)


def extract_rules(settings, **corpora):
    return get_rules_by_text(Extractor(settings).extract(build_training_data(**corpora)))


def test_pruning_retains_frequent_short_and_lexicon_rules():
    straight = [(0, 0), (1, 1), (2, 2)]
    text = [("a b c", "u v w", straight), ("a b d", "u v x", straight)]
    corpora = {"text": text, "lexicon": [("e f g", "p q r", straight)]}
    rules = extract_rules(HieroSettings(small_corpus=2, short_source=2), **corpora)
    assert {("a b X1", "u v X1"), ("b c", "v w"), ("e f g", "p q r")} <= rules.keys()
    assert not {("X1 c", "X1 w"), ("a b c", "u v w"), ("e X1", "p X1")} & rules.keys()
    assert ("X1 c", "X1 w") in extract_rules(HieroSettings(small_corpus=3), **corpora)


def test_pruning_retains_top_targets_with_discounted_frequencies():
    text = [("a", word, [(0, 0)]) for word in "uuuuvvw"]
    settings = PhraseSettings(targets_per_source=2, provenance={"late": ["second"]})
    rules = extract_rules(settings, first=text[:5], second=text[5:])
    assert [(key[1], rule["seen_in_late"]) for key, rule in rules.items()] == [("u", 0), ("v", 1)]
    probabilities = [math.exp(rule["frequency_forward"]) for rule in rules.values()]
    assert probabilities == pytest.approx([(4 - 1.2) / 7, (2 - 1.0) / 7])


def test_rule_with_several_alignments_uses_most_frequent():
    crossed, straight = [(0, 1), (1, 0)], [(0, 0), (1, 1)]
    text = [("a b", "u v", links) for links in (crossed, straight, straight)]
    assert extract_rules(PhraseSettings(), text=text)["a b", "u v"]["links"] == straight


def test_orientation_counts_exclude_lexicons():
    pair = ("a b c d", "x w u v", [(0, 2), (1, 3), (2, 1), (3, 0)])
    rules = extract_rules(PhraseSettings(), text=[pair], lexicon=[pair])
    assert rules["a", "u"]["orientation_counts"] == [0, 0, 1, 1, 0, 0]
    assert rules["a b", "u v"]["orientation_counts"] == [0, 1, 0, 0, 0, 1]
    assert rules["d", "x"]["orientation_counts"] == [0, 0, 1, 0, 1, 0]
    assert rules[pair[:2]]["orientation_counts"] == [1, 0, 0, 1, 0, 0]


@pytest.mark.parametrize(
    ("source", "target", "links", "is_extracted"),
    [
        ("3.5 亿", "350 million", [(0, 0), (1, 1)], True),
        ("9 月", "september", [(0, 0), (1, 0)], True),
        ("1980 年代", "1980s", [(0, 0), (1, 0)], True),
        ("12 人", "13 people", [(0, 0), (1, 1)], False),
        ("12 人", "people", [(1, 0)], False),
        ("人", "12 people", [(0, 1)], False),
        ("去年", "2019", [(0, 0)], False),
    ],
)
def test_check_numbers_discards_rules_that_alter_numbers(source, target, links, is_extracted):
    text = [(source, target, links), ("a", "u", [(0, 0)])]
    assert ((source, target) in extract_rules(PhraseSettings(), text=text)) == is_extracted
    assert (source, target) in extract_rules(PhraseSettings(check_numbers=False), text=text)


def test_extract_without_links_raises():
    with pytest.raises(NamtError, match="no rules"):
        extract_rules(HieroSettings(), text=[("a", "u", [])])


def test_weight_pruning_retains_words_names_entries_and_weighted_rules():
    links = [(0, 0), (1, 1)]
    rules = extract_rules(
        HieroSettings(small_corpus=0, min_phrase_weight=2, min_gapped_weight=3),
        talks=[("a b", "u v", links), ("a c", "u w", links), ("m n", "li ming", links)],
        news=[("d e", "x y", links), ("d b", "x v", links)],
        lexicon=[("f g", "p q", links)],
        weights={"news": 2},
        names=[(2, 0, 2, 0, 2, 0)],
    )
    sources = {source for source, _ in rules}
    assert {"c", "m n", "d e", "f g", "d X1", "X1 b"} <= sources
    assert not {"a b", "a c", "a X1"} & sources


def test_domain_feature_is_smoothed_log_probability_ratio():
    talks, news = ([("a", word, [(0, 0)]) for word in words] for words in ("uuuuuv", "vv"))
    settings = PhraseSettings(provenance={"late": ["news"]}, domains=["late"], quantize=False)
    rules = extract_rules(settings, talks=[*talks, ("b", "w", [(0, 0)])], news=news)
    actual = {target: math.exp(rule["frequency_in_late"]) for (_, target), rule in rules.items()}
    expected = {"u": (0 + 5 * 5 / 8) / 7 / (5 / 8), "v": (2 + 5 * 3 / 8) / 7 / (3 / 8), "w": 1}
    assert actual == pytest.approx(expected)
