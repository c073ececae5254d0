import numpy as np
import pytest

from namt_core.errors import NamtError
from namt_core.memory import MemoryBudget
from namt_core.search.ngram_table import NgramTable
from namt_plugins.language_models.ngram import shards
from namt_plugins.language_models.ngram.kneser_ney import KneserNey
from namt_plugins.language_models.ngram.ngram_words import iter_levels
from namt_plugins.language_models.ngram.sharded import estimate_table_on_disk
from namt_toolkit.executors.local import LocalExecutor
from namt_toolkit.lm.levels import build_table
from namt_toolkit.lm.quantization import VALUE_STEP, quantize_table
from support.lm_helpers import encode_sentences, make_mixture, make_random_text, score_words

LARGE_BUDGET = MemoryBudget(8 * 10**9)


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(shards, "MIN_SHARD_POSITIONS", 50)


def estimate_on_disk(directory, smoothing, text, workers=1, budget=LARGE_BUDGET, quantize=False):
    sentences, vocabulary = encode_sentences(text)
    directory.mkdir(exist_ok=True)
    estimate_table_on_disk(
        directory, smoothing, sentences, vocabulary.keys, LocalExecutor(workers), budget, quantize
    )
    return NgramTable.load(directory)


def get_sorted_entries(table):
    return np.sort(table.entries[table.entries["key"] != 0], order="key").tolist()


@pytest.mark.parametrize(
    ("order", "prune"), [(1, [0]), (2, [0]), (6, [0]), (4, [0, 0, 1]), (3, [1, 2, 2])]
)
@pytest.mark.parametrize("sentences", [1, 3, 400])
def test_sharded_estimation_matches_in_memory_estimation(tmp_path, order, prune, sentences):
    text, smoothing = make_random_text(1, sentences), KneserNey(order, prune)
    ids, vocabulary = encode_sentences(text)
    expected = build_table(smoothing.estimate_levels(ids, vocabulary), vocabulary)
    actual = estimate_on_disk(tmp_path, smoothing, text)
    assert get_sorted_entries(actual) == get_sorted_entries(expected)
    scores = [
        score_words(make_mixture(table), text).values.tolist() for table in (actual, expected)
    ]
    assert scores[0] == scores[1]


@pytest.mark.parametrize("seed", range(12))
def test_quantized_table_scores_and_exports_like_exact_table(tmp_path, seed):
    text, smoothing = make_random_text(seed, 1 + seed**2), KneserNey(3, [0, 0, seed % 2])
    ids, vocabulary = encode_sentences(text)
    exact = estimate_on_disk(tmp_path / "exact", smoothing, text)
    quantized = estimate_on_disk(tmp_path / "quantized", smoothing, text, quantize=True)
    assert 2 * quantized.entries.nbytes == exact.entries.nbytes
    in_memory = build_table(smoothing.estimate_levels(ids, vocabulary), vocabulary)
    assert quantize_table(in_memory).entries.tolist() == quantized.entries.tolist()
    queries = text + make_random_text(100 + seed, 20)
    expected, actual = (score_words(make_mixture(t), queries).values for t in (exact, quantized))
    assert actual == pytest.approx(expected, abs=3 * VALUE_STEP / 2)
    for expected, actual in zip(
        iter_levels(exact, tmp_path / "exact", vocabulary.keys),
        iter_levels(quantized, tmp_path / "quantized", vocabulary.keys),
        strict=True,
    ):
        assert actual.words.tolist() == expected.words.tolist()
        assert actual.prefixes.tolist() == expected.prefixes.tolist()
        assert actual.probabilities == pytest.approx(expected.probabilities, abs=VALUE_STEP / 2)
        assert actual.backoffs == pytest.approx(expected.backoffs, abs=VALUE_STEP / 2)


def test_table_bytes_are_independent_of_worker_count(tmp_path):
    serial, parallel = (
        estimate_on_disk(tmp_path / str(n), KneserNey(4), make_random_text(1), n) for n in (1, 3)
    )
    assert serial.entries.tobytes() == parallel.entries.tobytes()


def test_shard_over_memory_budget_raises(tmp_path):
    with pytest.raises(NamtError, match="--set memory=1GB"):
        estimate_on_disk(tmp_path, KneserNey(4), make_random_text(1), budget=MemoryBudget(1000))
