import logging
from collections import Counter, defaultdict
from math import log

import numpy as np
import pytest

from namt_core.errors import NamtError
from namt_plugins.language_models.ngram import NgramSettings
from namt_plugins.language_models.ngram.model import NgramModel
from namt_toolkit.lm import levels as ngram_levels
from support.lm_helpers import (
    encode_sentences,
    make_mixture,
    make_random_text,
    score_words,
    sum_probabilities,
)


def estimate_mixture(sentences, **settings):
    return make_mixture(
        NgramModel(NgramSettings(**settings)).estimate(*encode_sentences(sentences))
    )


class ReferenceModel:
    """Equation 3 and those before it in Heafield et al. 2013, with dictionaries."""

    def __init__(self, sentences, order, prune):
        self.order = order
        padded = [("<s>", *words, "</s>") for words in sentences]
        raw = Counter(
            line[position : position + n]
            for line in padded
            for n in range(1, order + 1)
            for position in range(len(line) - n + 1)
        )
        del raw["<s>",]
        preceding = Counter(ngram[1:] for ngram in raw)
        counts = {g: raw[g] if len(g) == order or g[0] == "<s>" else preceding[g] for g in raw}
        self.retained = {g for g in raw if raw[g] > prune[min(len(g), len(prune)) - 1]}
        self.discounts = {
            n: self._compute_discounts(Counter(count for g, count in counts.items() if len(g) == n))
            for n in range(1, order + 1)
        }
        self.counts_by_context = defaultdict(dict)
        for ngram, count in counts.items():
            self.counts_by_context[ngram[:-1]][ngram] = count
        self.uniform = 1 / (1 + sum(len(ngram) == 1 for ngram in self.retained))

    @staticmethod
    def _compute_discounts(n):
        if n[1] and n[2] and n[3]:
            y = n[1] / (n[1] + 2 * n[2])
            discounts = [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
            if min(discounts) > 0:
                return discounts
        return [0.5, 1, 1.5]

    def compute_probability(self, context, word):
        lower = self.compute_probability(context[1:], word) if context else self.uniform
        counts = self.counts_by_context[context]
        if not counts:
            return lower
        discounts = self.discounts[len(context) + 1]
        discounted = {
            g: c - discounts[min(c, 3) - 1] for g, c in counts.items() if g in self.retained
        }
        total = sum(counts.values())
        return (
            discounted.get((*context, word), 0) + (total - sum(discounted.values())) * lower
        ) / total

    def score_sentence(self, words):
        line = ("<s>", *words, "</s>")
        return [
            log(
                self.compute_probability(
                    line[max(0, position - self.order + 1) : position], line[position]
                )
            )
            for position in range(1, len(line))
        ]


CASES = [*((order, [0]) for order in range(1, 7)), (3, [0, 1]), (4, [0, 0, 1, 2]), (3, [4])]


@pytest.mark.parametrize(("order", "prune"), CASES)
def test_scores_match_reference_implementation(order, prune):
    text, unseen = make_random_text(1), make_random_text(2, 30, words=70)
    reference = ReferenceModel(text, order, prune)
    actual = score_words(
        estimate_mixture(text, order=order, prune=prune), unseen + text[:10]
    ).values
    expected = [score for words in unseen + text[:10] for score in reference.score_sentence(words)]
    np.testing.assert_allclose(actual, expected, atol=2e-5)


@pytest.mark.parametrize(("order", "prune"), CASES[:-1])
def test_probabilities_sum_to_one(order, prune):
    text = make_random_text(1)
    mixture = estimate_mixture(text, order=order, prune=prune)
    words = [*{word for line in text for word in line}, "unseen"]
    for context in [[], ["unseen"], *text[:8]]:
        assert sum_probabilities(mixture, context, words) == pytest.approx(1, abs=1e-5)


def test_estimate_on_subset_normalizes_over_whole_vocabulary():
    sentences, vocabulary = encode_sentences(make_random_text(1))
    table = NgramModel(NgramSettings()).estimate(sentences.take(np.arange(3)), vocabulary)
    words = [word for word in vocabulary.words if not word.startswith(" ")]
    assert sum_probabilities(make_mixture(table), ["w1"], [*words, "unseen"]) == pytest.approx(
        1, abs=1e-5
    )


@pytest.mark.parametrize("text", [[[]], [["a"]], [["a", "b"]] * 5])
def test_estimate_on_tiny_text_logs_fallback_discounts_once(text, caplog):
    with caplog.at_level(logging.INFO, "namt"):
        mixture = estimate_mixture(text, order=6)
    assert caplog.text.count("0.5, 1 and 1.5") == 1
    assert sum_probabilities(mixture, ["a"], [*set(text[0]), "?"]) == pytest.approx(1, abs=1e-5)


def test_estimate_without_text_raises():
    with pytest.raises(NamtError, match="no text"):
        estimate_mixture([])


def test_build_table_spooled_to_disk_is_identical(monkeypatch):
    [(in_memory, _)] = estimate_mixture(make_random_text(1))
    monkeypatch.setattr(ngram_levels, "_BYTES_IN_MEMORY", 1000)
    monkeypatch.setattr(ngram_levels, "_BATCH_SIZE", 100)
    [(spilled, _)] = estimate_mixture(make_random_text(1))
    assert np.array_equal(spilled.entries, in_memory.entries)
