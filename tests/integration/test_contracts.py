"""Built-in components pass the contract checks, and invalid components fail them."""

from pathlib import Path

import pytest

from namt_core.config.loading import load_config
from namt_core.errors import NamtError
from namt_core.registry import load_installed_registry
from namt_core.testing import check_component, slots_of
from namt_core.testing.component_fixture import get_checkable_uses

DATA = Path(__file__).parents[2] / "plugins" / "namt_plugins" / "commands" / "demo" / "data"
LABELS = f"source_labels: [{DATA / 'labels.zh.jsonl'}], target_labels: [{DATA / 'labels.en.jsonl'}]"
NETWORK = "hidden: 8, classes: 4, epochs: 1, bfloat16: false"
TRANSFORMER = "width: 32, encoder_layers: 1, decoder_layers: 1, epochs: 1, bfloat16: false"
ARPA = "\\data\\\nngram 1=4\n\n\\1-grams:\n-1\t<unk>\n0\t<s>\n-1\t</s>\n-1\tthe\n\n\\end\\\n"

FULL_SYSTEM = [
    f"names={{tagger: {{use: bilingual, {LABELS}}}, pairer: joint}}",
    "names.translators=[mined, user_lists, dictionary, copy, pinyin, romanization,"
    " transliteration, org_chunks]",
    "proposers=[chinese_numbers, name_spans, name_memory, org_template]",
    "topics={use: cluto, k: 3}",
    "language_models={selected: topic_selected, mixture: topic_mixture, similar: similar}",
    "features=[word_order, paired_marks, sparse, name_sparse]",
    "rerankers=[names, mbr]",
    "tuning={sparse: {tuner: pro}, metrics: [bleu, chrf, ter, nist, name_accuracy, name_bleu,"
    " name_precision, name_f1, fidelity]}",
]
SYSTEMS = {
    "everything": FULL_SYSTEM,
    "phrase": [
        "decoder=phrase",
        "features=[lexical_reordering]",
        "proposers=[zero_fertility]",
        "topics={use: lda, k: 3}",
        "tuning.tuner=mira",
        "aligner=joint_hmm",
        f"names={{tagger: {{use: hybrid, {LABELS}}}}}",
    ],
    "rerankers": [
        "topics={use: random, k: 2}",
        "language_models.compact={use: bloom, lm: {use: ngram, order: 3}}",
        "language_models.classes={use: word_classes, classes: 16, order: 3}",
        "language_models.imported={use: kenlm, file: ARPA}",
        f"rerankers=[{{use: birnn, {NETWORK}}}, {{use: joint_lstm, {NETWORK}}},"
        " {use: birnn_adapted, self_adapt: true, rates: [0.001, 0.01]},"
        " {use: language_models, models: {short: {use: ngram, order: 2}}}]",
    ],
    "related": [
        "language_models.adapted={use: related, terms: words}",
        "features=[sparse]",
        "tuning.sparse.tuner=ridge",
    ],
    "transformer": [
        f"engine={{use: transformer, beam_size: 2, {TRANSFORMER}}}",
        "data.tune=null",
    ],
    "transformer_rerankers": [
        f"rerankers=[{{use: transformer, {TRANSFORMER}}}, {{use: transformer_r2l, {TRANSFORMER}}},"
        f" {{use: transformer_reverse, {TRANSFORMER}}}]",
    ],
    "english_to_chinese": [
        "source={language: en, tokenizer: latin}",
        "target={language: zh, tokenizer: chinese, writer: chinese}",
        f"data.train.toy={{source: {DATA / 'train.en'}, target: {DATA / 'train.zh'}}}",
        f"data.tune={{source: {DATA / 'tune.en'}, references: [{DATA / 'tune.zh'}]}}",
        "names={tagger: gazetteer, pairer: joint, translators: [mined, name_parts]}",
        "proposers=[english_numbers]",
    ],
    "imported": ["aligner={use: pharaoh, file: LINKS}", "grammar={use: moses, table: TABLE}"],
}
NEEDS_EXTERNAL_MODEL = {
    ("engine", "ctranslate2"),
    ("engine", "openai"),
    ("reranker", "causal_lm"),
    ("tagger", "huggingface"),
    ("tagger", "spacy"),
}


@pytest.fixture(scope="module")
def configs(tiny_config, tmp_path_factory):
    directory = tmp_path_factory.mktemp("imports")
    pair_count = len((DATA / "train.zh").read_bytes().splitlines())
    table = "双方 [X] ||| both sides [X] ||| 0.5 0.5 0.5 0.5 ||| 0-0 0-1 ||| 1 1 1\n"
    for name, content in {"ARPA": ARPA, "LINKS": "0-0\n" * pair_count, "TABLE": table}.items():
        (directory / name).write_text(content, "utf-8")

    def substitute_paths(override):
        for file in directory.iterdir():
            override = override.replace(file.name, str(file))
        return override

    return {
        name: load_config(tiny_config, map(substitute_paths, overrides))
        for name, overrides in SYSTEMS.items()
    }


UNCHECKED_KINDS = {
    "command",
    "checker",
    "executor",
    "model",
    "stage",
    "language",
    "glossary_format",
    "glossary_matcher",
    "document_format",
}
BUILT_INS = sorted(
    {
        (registration.component.kind, registration.component.name)
        for registration in load_installed_registry()
        if registration.package.startswith("namt ")
    }
    - NEEDS_EXTERNAL_MODEL
    - {("engine", "names_only")}  # It translates no sentence, by design.
    - {("proposer", "names")}  # It has no slot: the `names` section enables it.
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "name"), [pair for pair in BUILT_INS if pair[0] not in UNCHECKED_KINDS]
)
def test_check_component_accepts_built_in(configs, kind, name):
    usages = [
        (config, slot)
        for config in configs.values()
        for slot, use in get_checkable_uses(config).items()
        if (use.component.kind, use.name) == (kind, name)
    ]
    assert usages, "Enable the component in one of SYSTEMS."
    check_component(*usages[0])


PLUGIN_TEMPLATE = """
import pickle, random
import numpy as np
from namt_core import Component, hookimpl
from namt_core.text import Candidate, Name

class ValidComponent:
    weights = {{"mine": 1.0}}
    size = 2
    def train(self, data, directory): np.save(directory / "n.npy", len(data.text))
    def load(self, directory, model): self.pairs = int(np.load(directory / "n.npy"))
    def score_rules(self, rules): return rules.counts[:, None]
    def training_topics(self): return np.zeros(self.pairs, int)

class Mine(ValidComponent):
    {member}

@hookimpl
def namt_components():
    return [Component("{kind}", "mine", Mine, trains_on=["text"])]
"""
SLOT_AND_OVERRIDE_BY_KIND = {
    "feature": ("feature.mine", "features=[mine]"),
    "topic_analyzer": ("topics", "topics=mine"),
    "reranker": ("reranker.mine", "rerankers=[mine]"),
    "tagger": ("tagger", "names.tagger=mine"),
}


@pytest.mark.parametrize(
    ("kind", "member", "expected_message"),
    [
        ("feature", "def score_rules(s, r): return r.counts", "array of shape"),
        ("feature", "def score_rules(s, r): return r.counts[:, None] * np.inf", "not finite"),
        (
            "feature",
            "def score_rules(s, r): return r.counts[:, None] / len(r)",
            "rows independently",
        ),
        (
            "feature",
            "def load(s, f, m): s.n = random.random()\n"
            "    def score_rules(s, r): return r.counts[:, None] * s.n",
            "is not reproducible",
        ),
        (
            "feature",
            "def train(s, d, f): super().train(d, f); (f / 'x').write_bytes(pickle.dumps([1]))",
            "wrote a pickle",
        ),
        ("feature", "def load(s, f, m): (f / 'log').touch()", "modified its directory"),
        ("topic_analyzer", "pass", "lacks a member"),
        (
            "topic_analyzer",
            "def analyze(s, d): return np.ones(2) if d.sentences else None",
            "sum to 1",
        ),
        (
            "reranker",
            "def score(s, d, lists): return [np.arange(len(h))[:, None] for h in lists]",
            "rest of its list",
        ),
        (
            "tagger",
            "def tag(s, lines, side): return [[Name(0, 1, 'PER')] for _ in lines]",
            "inside",
        ),
    ],
)
def test_check_component_reports_contract_violation(
    tiny_config, tmp_path, kind, member, expected_message
):
    plugin = tmp_path / "mine.py"
    plugin.write_text(PLUGIN_TEMPLATE.format(kind=kind, member=member))
    slot, override = SLOT_AND_OVERRIDE_BY_KIND[kind]
    with pytest.raises(AssertionError, match=expected_message):
        check_component(tiny_config, slot, overrides=[f"plugins=[{plugin}]", override])


def test_slots_of_lists_ids_and_unknown_slot_raises(tiny_config):
    assert {"aligner", "language_model.main", "metric.bleu"} < set(slots_of(tiny_config))
    with pytest.raises(NamtError, match=r"language_model\.main"):
        check_component(tiny_config, "language_model.mian")
