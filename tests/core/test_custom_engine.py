"""A third-party engine, in a config without aligner, decoder, grammar or language models."""

import pytest
import yaml

from namt_core import NamtError, Translator

PLUGIN = '''
import json

import numpy as np

from namt_core import Component, hookimpl
from namt_core.hypotheses import Hypotheses
from namt_core.ragged import Ragged
from namt_core.text import Word
from namt_core.weights import Weights


class LookupEngine:
    """Memorizes the training pairs."""

    required_stages = ()

    def train(self, data, output_directory):
        source, target = data.text.source, data.text.target
        table = {source.line(row): target.line(row).split() for row in range(len(data.text))}
        (output_directory / "table.json").write_text(json.dumps(table))

    def load(self, model_directory, model):
        self.table = json.loads((model_directory / "table.json").read_text())

    def get_initial_weights(self):
        return {"length": 1.0}

    def has_word(self, word):
        return True

    def create_searcher(self, weights):
        return LookupSearcher(self.table, Weights(self.get_initial_weights() | weights.dense))


class LookupSearcher:
    def __init__(self, table, weights):
        self.table, self.weights = table, weights

    def search(self, document, sentence, size=1, explain=True):
        words = [Word(word) for word in self.table.get(sentence.line, ["unknown"])]
        features = np.array([[float(len(words))]])
        return Hypotheses(
            words,
            Ragged.from_rows([range(len(words))]),
            Ragged(np.zeros((0, 2), np.int32), np.zeros(2, np.int64)),
            features[:, 0] * self.weights.dense["length"],
            ("length",),
            features,
        )


@hookimpl
def namt_components():
    return [Component("engine", "lookup", LookupEngine, trains_on=["text"])]
'''
SOURCE, TARGET = ["eins zwei", "drei vier"], ["One two", "Three four"]


@pytest.mark.parametrize("is_tuned", [False, True])
def test_custom_engine_trains_saves_loads_and_translates(run_namt, tmp_path, is_tuned):
    (plugin := tmp_path / "lookup.py").write_text(PLUGIN)
    for name, lines in {"de": SOURCE, "en": TARGET, "tune.de": ["eins drei"]}.items():
        (tmp_path / name).write_text("\n".join(lines))
    tree = {
        "plugins": [plugin.name],
        "source": {"language": "de", "tokenizer": "latin"},
        "target": {"language": "en", "tokenizer": "latin", "writer": "truecase"},
        "data": {"train": {"toy": {"source": "de", "target": "en"}}},
        "engine": "lookup",
    }
    if is_tuned:
        (tmp_path / "tune.en").write_text("One three")
        tree["data"]["tune"] = {"source": "tune.de", "references": ["tune.en"]}
        tree["tuning"] = {"tuner": "mert", "metrics": ["bleu"], "iterations": 1}
    (config := tmp_path / "config.yaml").write_text(yaml.safe_dump(tree))
    outcome = run_namt("train", config, "--out", tmp_path / "model", "--threads", 1)
    assert outcome.status == 0, outcome.err
    assert ("tune.dense: done" in outcome.err) == is_tuned

    translator = Translator.load(tmp_path / "model", plugins=[plugin])
    assert translator.translate(SOURCE) == TARGET
    [[translation]] = translator.stream(SOURCE[:1])
    assert translation.features == {"length": 2}
    for attribute in ("decoder", "rules", "lexicon"):
        with pytest.raises(NamtError, match=f"has no '{attribute}'"):
            getattr(translator.model, attribute)
