from types import SimpleNamespace

import numpy as np
import pytest

from namt_core.errors import NamtError
from namt_plugins.language_models.ngram import BloomSettings, NgramSettings
from namt_plugins.language_models.ngram.bloom import BloomModel
from namt_plugins.language_models.ngram.model import NgramModel
from namt_plugins.language_models.ngram.packing import pack_table
from namt_toolkit.lm.levels import Level, build_table
from namt_toolkit.lm.membership import has_words
from namt_toolkit.lm.ngram_filter import NgramFilter
from support.lm_helpers import encode_sentences, make_mixture, make_random_text, score_words


def build_unigram_table(keys):
    """Of the words with these keys."""
    words, values = np.arange(len(keys), dtype=np.int32), -np.ones(len(keys), np.float32)
    level = Level(words, 0 * words, 0 * words, values, values)
    return build_table([level], SimpleNamespace(keys=keys))


def has_keys(table, keys):
    return has_words(make_mixture(table), keys)


def make_random_keys(seed, count):
    return np.random.default_rng(seed).integers(-(2**63), 2**63, count)


@pytest.mark.parametrize("sentences", [1, 30, 2000])
def test_packed_scores_approximate_exact_scores(sentences, tmp_path):
    exact = NgramModel(NgramSettings()).estimate(*encode_sentences(make_random_text(1, sentences)))
    pack_table(exact).save(tmp_path)
    text = make_random_text(2, 100, words=70)
    actual, expected = (
        score_words(make_mixture(t), text).values for t in (NgramFilter.load(tmp_path), exact)
    )
    assert np.abs(actual - expected).max() < 0.06


def test_pack_is_compact_complete_and_has_few_false_positives():
    stored = make_random_keys(1, 200_000)
    packed = pack_table(build_unigram_table(stored))
    assert packed.entries.nbytes / len(stored) < 5
    assert has_keys(packed, stored).all()
    assert has_keys(packed, make_random_keys(2, 2_000_000)).mean() == pytest.approx(2**-15, rel=0.5)


def test_pack_small_tables_with_duplicate_keys_succeeds():
    for count in range(1, 80):
        stored = make_random_keys(count, count).repeat(2)
        assert has_keys(pack_table(build_unigram_table(stored)), stored).all()


def test_filter_with_truncated_entries_raises():
    with pytest.raises(NamtError, match=r"damaged|corrupt"):
        NgramFilter(pack_table(build_unigram_table(make_random_keys(1, 100))).entries[:-1], 1)


def test_bloom_with_adaptive_model_raises():
    with pytest.raises(NamtError, match="cannot pack 'similar'"):
        BloomModel(BloomSettings(lm="similar"))


@pytest.mark.slow
def test_system_with_bloom_matches_exact_translation(train_tiny, run_namt):
    untuned = "data.tune=null"
    exact = train_tiny(untuned)
    packed = train_tiny(untuned, "language_models.main={use: bloom, lm: {use: ngram, order: 3}}")
    text = "他在北京。\n我们今天去上海。\n"
    outputs = [run_namt("translate", directory, stdin=text) for directory in (exact, packed)]
    assert outputs[0].status == 0 and outputs[0].out == outputs[1].out
