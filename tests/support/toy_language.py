"""A synthetic language with one-to-one word translations, for tiny networks."""

from types import SimpleNamespace

import numpy as np

from namt_core.hypotheses import Hypotheses
from namt_core.ragged import Ragged
from namt_core.registry import load_installed_registry
from namt_core.text import Document, Sentence, Token, Word
from support.aligned_text import build_training_data


def create_component(kind, name, **settings):
    component = load_installed_registry().get(kind, name)
    return component.resolve()(component.settings(**settings))


class ToyLanguage:
    """Source word `fN` is target word `eN`, in the same order."""

    model = SimpleNamespace(target_tokenizer=create_component("tokenizer", "latin"))

    @staticmethod
    def generate_pairs(count, seed=0, words=range(12)):
        rng = np.random.default_rng(seed)
        rows = [rng.choice(words, rng.integers(2, 7)) for _ in range(count)]
        return [
            (
                *(" ".join(f"{side}{n}" for n in row) for side in "fe"),
                [(i, i) for i in range(len(row))],
            )
            for row in rows
        ]

    @classmethod
    def build_data(cls, **corpora):
        return build_training_data(
            config=SimpleNamespace(seed=1), **(corpora or {"a": cls.generate_pairs(300)})
        )

    @staticmethod
    def build_document(*lines):
        tokens = ([Token(word, 0, 0) for word in line.split()] for line in lines)
        sentences = [Sentence(lines[index], index, row) for index, row in enumerate(tokens)]
        return Document(list(lines), sentences)

    @staticmethod
    def build_hypotheses(*entries):
        """Build an n-best list. An entry is a monotonically aligned text, or (words, links)."""
        rows, links = [], []
        for entry in entries:
            if isinstance(entry, str):
                entry = entry.split(), [(i, i) for i in range(len(entry.split()))]
            rows.append([Word(word) if isinstance(word, str) else word for word in entry[0]])
            links.append(entry[1])
        words = list(dict.fromkeys(word for row in rows for word in row))
        links = Ragged.from_rows(links)
        return Hypotheses(
            words,
            Ragged.from_rows([[words.index(word) for word in row] for row in rows]),
            Ragged(links.values.reshape(-1, 2), links.offsets),
            np.zeros(len(rows)),
            (),
            np.zeros((len(rows), 0)),
        )
