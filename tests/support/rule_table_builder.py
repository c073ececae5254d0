"""Builders for handwritten rule tables, for testing sparse features."""

from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from namt_core.batches import MatchBatch, RuleBatch
from namt_core.ragged import Ragged
from namt_core.search.rule_table import FIRST_GAP, SECOND_GAP, RuleTable
from namt_core.search.task import MATCH
from namt_core.text import NAME_TYPES, Document, Sentence, Token
from namt_core.vocabulary import TYPE_WORDS, Vocabulary

GAPS = {"X0": FIRST_GAP, "X1": SECOND_GAP}


def build_rule_table(*rules, count=1.0):
    """Build a table with one group per (source, target, links) rule. "li/PER" marks a name."""
    vocabularies, sides, links, types = (Vocabulary(), Vocabulary()), ([], []), [], []
    for *texts, pairs in rules:
        for vocabulary, rows, text in zip(vocabularies, sides, texts, strict=True):
            words = [word.partition("/")[0] for word in text.split()]
            rows.append([GAPS.get(w) or vocabulary.add(TYPE_WORDS.get(w, w)) for w in words])
        linked = [tuple(map(int, pair.split("-"))) for pair in pairs.split()]
        for target_index, word in enumerate(texts[1].split()):
            links.append(sum(1 << source for source, target in linked if target == target_index))
            types.append(("", *NAME_TYPES).index(word.partition("/")[2]))
    return RuleTable(
        *vocabularies,
        Ragged.from_rows(sides[0]),
        np.arange(len(rules) + 1),
        Ragged.from_rows(sides[1]),
        np.array(links, np.uint16),
        np.array(types, np.uint8),
        np.full(len(rules), count, np.float32),
        np.zeros((len(rules), 0), np.float32),
        {},
    )


def load_feature(feature, table, lexicon=None):
    """Load `feature` with a fake model that has `table` and `lexicon`, and return it."""
    feature.load(Path(), SimpleNamespace(rules=table, lexicon=lexicon))
    return feature


def build_rule_batch(table):
    """Return a batch of every rule in `table`."""
    return RuleBatch(table, np.arange(len(table)))


def match_first_rule(table, line, names=(), gap=(-1, -1), topics=None):
    """Return a match of the table's first rule over all of `line`, one token per character."""
    tokens = [Token(character, index, index + 1) for index, character in enumerate(line)]
    sentence = Sentence(line, 0, tokens, list(names))
    matches = np.zeros(1, MATCH)
    matches["end"], matches["gaps"] = len(line), [gap, (-1, -1)]
    first = np.zeros(1, np.int64)
    document = Document([line], [sentence], topics)
    return MatchBatch(RuleBatch(table, first), matches, first, sentence, document)


def count_features(feature, firings):
    """Count `firings` by feature name, asserting that each has the value 1."""
    assert (firings.values == 1).all()
    return Counter(feature.describe(key) for key in firings.keys)
