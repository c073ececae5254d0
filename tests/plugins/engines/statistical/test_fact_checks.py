import numpy as np

from namt_core.model import Model
from namt_core.storage.model_directory import load_model
from namt_toolkit.facts.rule_filter import RuleFilter


def test_stored_checks_agree_with_checks_at_query_time(tiny_model):
    model = load_model(tiny_model)
    directories = dict(model.directories)
    del directories["fact_checks"]
    stored, computed = map(RuleFilter.from_model, (model, Model(model.config, directories)))
    groups = np.arange(model.rules.sources.size)[::-1].copy()
    expected = computed.find_rejected(groups)
    assert expected.any()
    assert stored.find_rejected(groups).tolist() == expected.tolist()
    words = [*model.rules.source_vocabulary.words, "unseen"]
    assert list(map(stored.has_word, words)) == list(map(computed.has_word, words))
