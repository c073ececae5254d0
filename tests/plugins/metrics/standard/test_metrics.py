import random

import numpy as np
import pytest
import sacrebleu
from nltk.translate.nist_score import corpus_nist

from namt_core.config.fields import Use
from namt_core.corpus import Reference
from namt_core.metrics import create_metric, line_statistics
from namt_core.registry import load_installed_registry
from namt_toolkit.evaluation.metric_reporting import get_signature

TOKENS = ["the", "The", "cat", "sat", "on", "3.5", "1,000", "9-", "a.b", ".", ",", "...", "it's"]
TOKENS += ["&amp;", "&quot;x", "<skipped>", "(é)", "ΟΔΟΣ", "北京", "5", "-", "U.S."]
SPACES = [" "] * 12 + ["", "  ", "\t", "\u00a0", "\u2028"]


def create_use(name, **settings):
    component = load_installed_registry().get("metric", name)
    return Use(component, component.settings(**settings))


def generate_corpus(seed, lines=12):
    """Return three noisy copies of random lines: an output and two references."""
    rng = random.Random(seed)
    originals = [rng.choices(TOKENS, k=rng.randrange(14)) for _ in range(lines)]

    def add_noise(words):
        return "".join(word + rng.choice(SPACES) for word in words if rng.random() < 0.85)

    return [[add_noise(words) for words in originals] for _ in range(3)]


def score(metric_use, output, streams):
    references = [Reference(texts) for texts in zip(*streams, strict=True)]
    metric = create_metric(metric_use, references)
    return metric.score(line_statistics(metric, output, references).sum(axis=0))


@pytest.mark.parametrize(
    ("name", "settings", "peer"),
    [
        ("bleu", {"tokenize": "13a"}, sacrebleu.BLEU()),
        ("bleu", {"lowercase": True, "tokenize": "13a"}, sacrebleu.BLEU(lowercase=True)),
        ("bleu", {"tokenize": "zh"}, sacrebleu.BLEU(tokenize="zh")),
        ("chrf", {}, sacrebleu.CHRF()),
        (
            "chrf",
            {"lowercase": True, "word_order": 2},
            sacrebleu.CHRF(lowercase=True, word_order=2),
        ),
        ("ter", {"asian_support": False}, sacrebleu.TER()),
        ("ter", {"asian_support": True}, sacrebleu.TER(normalized=True, asian_support=True)),
        ("ter", {"lowercase": False, "asian_support": False}, sacrebleu.TER(case_sensitive=True)),
    ],
)
def test_scores_and_signatures_equal_sacrebleu(name, settings, peer):
    for seed in range(30):
        output, *streams = generate_corpus(seed, lines=1 if seed % 3 else 8)
        expected = peer.corpus_score(output, streams).score
        assert score(create_use(name, **settings), output, streams) == pytest.approx(
            expected, abs=1e-9
        )
    assert get_signature(create_use(name, **settings), [Reference(("a", "b"))]) == str(
        peer.get_signature()
    )


@pytest.mark.parametrize("references", [1, 2])
def test_nist_equals_nltk(references):
    tokenize = sacrebleu.BLEU().tokenizer
    for seed in range(5):
        output, *streams = generate_corpus(seed)[: 1 + references]
        tokenized_references = [
            [tokenize(text).split() for text in texts] for texts in zip(*streams, strict=True)
        ]
        expected = corpus_nist(tokenized_references, [tokenize(text).split() for text in output])
        assert score(create_use("nist"), output, streams) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["bleu", "chrf", "ter", "nist"])
def test_statistics_batch_equals_per_line_and_empty_text_scores_zero(name):
    output, first, second = generate_corpus(1)
    reference = Reference((first[0], second[0]))
    metric = create_metric(create_use(name), [reference])
    batch_statistics = metric.statistics([*output, ""], reference)
    assert np.array_equal(
        batch_statistics, line_statistics(metric, [*output, ""], [reference] * 13)
    )
    assert metric.score(batch_statistics) == pytest.approx(
        [metric.score(row) for row in batch_statistics]
    )
    assert score(create_use(name), [""], [[""]]) == 0
