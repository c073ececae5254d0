"""Small random systems, and a reference scorer to test search against."""

import math
from functools import cache
from types import SimpleNamespace

import numpy as np

from namt_core.jit import kernel, no_allocation_kernel
from namt_core.ragged import Ragged, compute_offsets
from namt_core.search.compiled_lm import CompiledLm
from namt_core.search.hashing import extend_hash
from namt_core.search.ngram_table import EXTENDS_LEFT, EXTENDS_RIGHT, NgramTable
from namt_core.search.rule_table import RuleTable
from namt_core.text import Document, Sentence, Token
from namt_core.vocabulary import END_WORD, START_WORD, UNKNOWN_WORD, Vocabulary, hash_word
from namt_toolkit.lm.levels import insert_ngrams

SOURCE_WORDS, TARGET_WORDS = list("abc"), list("uvwxy")
LM_SETUPS = ["one", "two", "mixture", "compiled", "compiled_and_ngram", "compiled_mixture"]


@kernel
def hash_keys(keys):
    hashed = 0
    for key in keys:
        hashed = extend_hash(hashed, key)
    return hashed


class RandomLm:
    """Backoff n-grams with arbitrary values. It lacks one target word."""

    def __init__(self, rng, order, unknown_in_ngrams=False):
        self.order = order
        words = rng.sample(TARGET_WORDS, len(TARGET_WORDS) - 1)
        ngrams = {(word,) for word in (*words, UNKNOWN_WORD, START_WORD, END_WORD)}
        words += [UNKNOWN_WORD] * unknown_in_ngrams
        for _ in range(12):
            line = (START_WORD, *rng.choices(words, k=rng.randint(1, 6)), END_WORD)
            ngrams |= {line[i : i + n] for n in range(1, order + 1) for i in range(len(line))}
        prefixes, suffixes = {ngram[:-1] for ngram in ngrams}, {ngram[1:] for ngram in ngrams}
        self.entries = {
            ngram: (-rng.uniform(0.1, 4), -rng.uniform(-0.3, 2) if ngram in prefixes else 0.0)
            for ngram in sorted(ngrams)
        }
        self.table = NgramTable.empty(len(ngrams), order, unknown_in_ngrams)
        values = np.array(list(self.entries.values()), np.float32)
        hashes = [
            hash_keys(np.array([hash_word(word) for word in ngram])) for ngram in self.entries
        ]
        flags = [
            EXTENDS_LEFT * (g in suffixes) + EXTENDS_RIGHT * (g in prefixes) for g in self.entries
        ]
        columns = (np.array(hashes), values[:, 0].copy(), values[:, 1].copy(), np.uint8(flags))
        insert_ngrams(self.table.entries, *columns)

    def score_word(self, words):
        ngram = tuple(w if (w,) in self.entries else UNKNOWN_WORD for w in words)[-self.order :]
        score = 0.0
        while ngram not in self.entries:
            score += self.entries.get(ngram[:-1], (0, 0))[1]
            ngram = ngram[1:]
        return score + self.entries[ngram][0]


@no_allocation_kernel
def score_hashed_ngram(parameters, context_keys, context_length, word_key):
    index = word_key % len(parameters)
    for position in range(context_length):
        index = (31 * index + context_keys[position] % len(parameters)) % len(parameters)
    return parameters[index]


class RandomCompiledLm:
    """A `CompiledLm` whose score depends on every context word and on their order."""

    def __init__(self, rng, order):
        self.order = order
        parameters = np.float32([-rng.uniform(0.1, 4) for _ in range(101)])
        self.table = CompiledLm(score_hashed_ngram, parameters, order)

    def score_word(self, words):
        *context, word = map(hash_word, words[-self.order :])
        return float(score_hashed_ngram.py_func(self.table.parameters, context, len(context), word))


class InterpolatedLm:
    """A language model component over random tables."""

    adaptive = False

    def __init__(self, *members):
        self.members = members
        self._order = max(lm.order for lm, _ in members)
        self._score_word = cache(self._score_word)

    def mixture(self, document):
        return tuple((lm.table, weight) for lm, weight in self.members)

    def score(self, words):
        line = (START_WORD, *words, END_WORD)
        ends = range(2, len(line) + 1)
        return sum(self._score_word(line[max(end - self._order, 0) : end]) for end in ends)

    def _score_word(self, words):
        return math.log(sum(weight * math.exp(lm.score_word(words)) for lm, weight in self.members))


def create_random_lms(rng, setup):
    def create_standalone_lm(order, unknown_in_ngrams=False):
        return InterpolatedLm((RandomLm(rng, order, unknown_in_ngrams), 1.0))

    if setup == "compiled":
        return {"main": InterpolatedLm((RandomCompiledLm(rng, rng.randint(1, 6)), 1.0))}
    if setup == "compiled_and_ngram":
        return {
            "main": create_standalone_lm(3),
            "other": InterpolatedLm((RandomCompiledLm(rng, rng.randint(1, 4)), 1.0)),
        }
    if setup == "compiled_mixture":
        compiled = RandomCompiledLm(rng, rng.randint(1, 4))
        return {"main": InterpolatedLm((compiled, 0.4), (RandomLm(rng, 3), 0.6))}
    if setup == "one":
        return {"main": create_standalone_lm(rng.randint(1, 5))}
    if setup == "two":
        return {
            "main": create_standalone_lm(4),
            "other": create_standalone_lm(rng.randint(2, 3), unknown_in_ngrams=True),
        }
    return {
        "main": create_standalone_lm(2),
        "other": InterpolatedLm((RandomLm(rng, 3), 0.3), (RandomLm(rng, 4), 0.7)),
    }


def create_random_rules(rng, gaps):
    """Return {source: {target: feature value}}, where gaps are -1 and -2."""
    shapes = ["w", "ww", "www"] + ["wX", "Xw", "wXw", "XwX", "wXwX"] * gaps
    sources = [(word,) for word in SOURCE_WORDS]
    for shape in rng.choices(shapes, k=14):
        numbers = iter((-1, -2))
        sources.append(
            tuple(next(numbers) if s == "X" else rng.choice(SOURCE_WORDS) for s in shape)
        )
    rules = {}
    for source in sources:
        for _ in range(rng.randint(1, 2)):
            target = rng.choices(TARGET_WORDS, k=rng.randint(0 if len(source) > 1 else 1, 3))
            target += [symbol for symbol in source if symbol in (-1, -2)]
            rng.shuffle(target)
            rules.setdefault(source, {})[tuple(target)] = -rng.uniform(0, 3)
    return rules


def build_rule_table(rules, links=lambda source, target, symbol: 0):
    vocabularies = Vocabulary(SOURCE_WORDS), Vocabulary(TARGET_WORDS)

    def encode(sides, vocabulary):
        return Ragged.from_rows([[vocabulary.ids.get(s, s) for s in side] for side in sides])

    pairs = [(source, target) for source, group in rules.items() for target in group]
    targets = encode([target for _, target in pairs], vocabularies[1])
    values = [[value] for group in rules.values() for value in group.values()]
    return RuleTable(
        *vocabularies,
        encode(rules, vocabularies[0]),
        compute_offsets([len(group) for group in rules.values()]),
        targets,
        np.array([links(s, t, symbol) for s, t in pairs for symbol in t], np.uint16),
        np.zeros(len(targets.values), np.uint8),
        np.ones(targets.size, np.float32),
        np.array(values, np.float32),
        {"rule": 1.0},
    )


def create_fake_model(rules, decoder, lms, features=None):
    """Return an object with the attributes of `Model` that `SentenceDecoder` reads."""
    parts = {"language_model": lms, "feature": features or {}}
    config = SimpleNamespace(weights={})
    return SimpleNamespace(
        rules=rules,
        decoder=decoder,
        get_components=parts.get,
        proposers=[],
        config=config,
        engine=None,
    )


def create_sentence(words, proposals=()):
    tokens = [Token(word, 2 * index, 2 * index + 1) for index, word in enumerate(words)]
    sentence = Sentence(" ".join(words), 0, tokens, proposals=list(proposals))
    return Document([sentence.line], [sentence]), sentence


def assert_equals_exhaustive(hypotheses, scores, lms, weights, size):
    """Compare an n-best list with `scores`: each translation's best score without LM and length."""
    expected = {
        words: score
        + weights["length"] * len(words)
        + sum(weights[f"lm.{name}"] * lm.score(words) for name, lm in lms.items())
        for words, score in scores.items()
    }
    outputs = [
        tuple(word.text for word in hypotheses.words(rank)) for rank in range(len(hypotheses))
    ]
    assert len(set(outputs)) == len(outputs) == min(size, len(expected))
    np.testing.assert_allclose(hypotheses.scores, sorted(expected.values())[::-1][:size], atol=1e-3)
    np.testing.assert_allclose(hypotheses.scores, [expected[words] for words in outputs], atol=1e-3)
    vector = [weights[name] for name in hypotheses.feature_names]
    np.testing.assert_allclose(hypotheses.features @ vector, hypotheses.scores, atol=1e-3)
