"""Builds training data from aligned pairs, and converts rule tables to dictionaries."""

from types import SimpleNamespace

import numpy as np

from namt_core.corpus import NAME_PAIR, CorpusPart, ParallelText
from namt_core.ragged import Ragged
from namt_core.text import Token
from namt_core.training_data import TrainingData
from namt_toolkit.alignment.lexicon_estimation import estimate_lexicon
from namt_toolkit.corpora.text_building import build_text_from_tokens
from namt_toolkit.executors.local import LocalExecutor


def build_training_data(weights=None, workers=1, names=None, config=None, **corpora):
    """Each corpus lists (source, target, links). One named `lexicon` is a lexicon."""
    pairs, parts = [], []
    for name, corpus in corpora.items():
        parts.append(CorpusPart(name, len(pairs), len(pairs) + len(corpus), name == "lexicon"))
        pairs += corpus
    *sides, links = zip(*pairs, strict=True)
    source, target = (
        build_text_from_tokens(
            lines, [[Token(word, 0, 0) for word in line.split()] for line in lines]
        )
        for lines in sides
    )
    links = Ragged.from_rows(links, np.int16)
    links = Ragged(links.values.reshape(-1, 2), links.offsets)
    text = ParallelText(source, target, np.full(len(pairs), -1), tuple(parts))
    config = SimpleNamespace(**{"memory": 8e9, "names": None} | (vars(config) if config else {}))
    data = TrainingData(config, executor=LocalExecutor(workers))
    vars(data).update(
        text=text,
        links=links,
        lexicon=estimate_lexicon(source, target, links),
        names=None if names is None else np.array([(*name, 1) for name in names], NAME_PAIR),
        pair_weights=text.expand_per_pair([(weights or {}).get(n, 1) for n in corpora]).astype(
            np.float32
        ),
    )
    return data


def get_rules_by_text(table):
    """Each rule's features, count, links, name types and extras, by its two sides as text."""

    def format_symbols(symbols, vocabulary):
        return " ".join(vocabulary.words[s].strip() if s >= 0 else f"X{-s}" for s in symbols)

    rules = {}
    for group, source in enumerate(table.sources.rows()):
        for rule in range(*table.group_offsets[group : group + 2]):
            symbols = slice(*table.targets.offsets[rule : rule + 2])
            masks = table.links[symbols].tolist()
            target = format_symbols(table.targets.row(rule), table.target_vocabulary)
            rules[format_symbols(source, table.source_vocabulary), target] = {
                **dict(zip(table.weights, table.features[rule].tolist(), strict=True)),
                **{name: array[rule].tolist() for name, array in table.extras.items()},
                "count": float(table.counts[rule]),
                "links": [(i, j) for i in range(16) for j, m in enumerate(masks) if m >> i & 1],
                "name_types": table.name_types[symbols].tolist(),
            }

    return rules
