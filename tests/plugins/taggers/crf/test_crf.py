from itertools import pairwise, product

import numpy as np
import pytest

from namt_core.ragged import Ragged
from namt_core.search.rule_index import compute_prefix_hashes
from namt_core.text import NAME_TYPES, Name
from namt_plugins.taggers.crf.common_words import remove_common_words
from namt_plugins.taggers.crf.corpus_statistics import COMMON, LookupTable
from namt_plugins.taggers.crf.decoding import find_names
from namt_plugins.taggers.crf.features import TEMPLATES
from namt_plugins.taggers.crf.lattice import (
    ARCS,
    BEGIN,
    END,
    INSIDE,
    SINGLE,
    TAG_COUNT,
    Crf,
)
from namt_plugins.taggers.crf.units import Units
from namt_plugins.taggers.crf.vectors import PADDED_TAG_COUNT

COLUMNS = TEMPLATES[:, :, 0].max() + 1


def decode_names(transitions, line, threshold):
    """With no features, the transitions alone score a tagging."""
    units = Units.split([line])
    crf = Crf(np.zeros((4, PADDED_TAG_COUNT), np.float32), transitions.astype(np.float32))
    return find_names(
        crf, [line], units, np.zeros((len(units.starts), COLUMNS), np.int32), threshold
    )[0]


@pytest.mark.parametrize("seed", range(5))
def test_find_names_confidence_equals_brute_force_marginal(seed):
    transitions = np.random.default_rng(seed).normal(0, 2, (TAG_COUNT, TAG_COUNT))
    arcs = set(map(tuple, ARCS.tolist()))
    weights = {
        tags: np.exp(sum(transitions[arc] for arc in pairwise((0, *tags, 0))))
        for tags in product(range(TAG_COUNT), repeat=4)
        if arcs.issuperset(pairwise((0, *tags, 0)))
    }
    names = decode_names(transitions, "甲乙丙丁", 0.05)
    assert names
    assert all(left.end <= right.start for left, right in pairwise(names))
    for start, end, name_type, confidence in names:
        positions = [SINGLE] if end - start == 1 else [BEGIN, *[INSIDE] * (end - start - 2), END]
        expected = tuple(4 * NAME_TYPES.index(name_type) + position for position in positions)
        mass = sum(w for tags, w in weights.items() if tags[start:end] == expected)
        assert confidence == pytest.approx(mass / sum(weights.values()), rel=1e-4)


def allow_transitions(*arcs):
    transitions = np.full((TAG_COUNT, TAG_COUNT), -20.0)
    transitions[tuple(zip(*arcs, strict=True))] = 0
    return transitions


@pytest.mark.parametrize("dot", "·・•")
def test_find_names_around_middle_dot_merges_persons(dot):
    (name,) = decode_names(allow_transitions((0, SINGLE), (SINGLE, 0)), f"甲{dot}乙", 0.5)
    assert name[:3] == (0, 3, "PER")


def test_find_names_with_unclosed_parenthesis_truncates_name():
    whole_line = allow_transitions(
        (0, BEGIN), (BEGIN, INSIDE), (INSIDE, INSIDE), (INSIDE, END), (END, 0)
    )
    assert decode_names(whole_line, "哈特 (Hart", 0.5)[0][:2] == (0, 2)


def test_units_split_mixed_scripts_gives_words_and_characters():
    lines = ["北京Xi'an 3D\u200b！", "", "été"]
    units, text = Units.split(lines), "\n".join(lines)
    texts = [text[start:end] for start, end in zip(units.starts, units.ends, strict=True)]
    assert texts == ["北", "京", "Xi", "'", "an", "3D", "！", "été"]
    assert units.offsets.tolist() == [0, 7, 7, 8]


def test_remove_common_words_keeps_listed_and_confident_names():
    units = Units.split(["五角星", "长城"])
    hashes = compute_prefix_hashes(Ragged(units.compute_keys(), units.offsets))
    gazetteer = LookupTable.from_flags(hashes[[2, 4]], np.array([COMMON, COMMON | 2]))
    names = [Name(0, 3, "LOC", 0.6), Name(3, 5, "LOC", 0.3), Name(5, 8, "ORG", 0.95)]
    assert remove_common_words(["五角星长城五角星"], [names], gazetteer) == [names[1:]]


@pytest.mark.parametrize("key_limit", [50, 2**63 - 1])
@pytest.mark.parametrize("key_count", [0, 1, 3000])
def test_lookup_table_get_values_matches_dictionary(key_count, key_limit):
    rng = np.random.default_rng(1)
    keys = np.unique(rng.integers(-key_limit, key_limit, key_count))
    flags = rng.integers(1, 99, len(keys))
    queries = np.concatenate([keys, keys + 1, [-(2**63), 2**63 - 1]])
    expected = dict(zip(keys.tolist(), flags.tolist(), strict=True))
    values = LookupTable.from_flags(keys, flags).get_values(queries)
    assert values.tolist() == [expected.get(key, 0) for key in queries.tolist()]
