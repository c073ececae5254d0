"""Everything that release 0.2.0 documented still exists. Add to the snapshot; never remove."""

import json
from pkgutil import resolve_name

import pytest

from namt_core import Translator
from support.public_interface import collect_config_keys, collect_flags, collect_output_fields
from support.released_models import RELEASED_DIRECTORY, extract_released_model

SNAPSHOT = json.loads((RELEASED_DIRECTORY / "interface-0.2.0.json").read_bytes())
DOCUMENTED_NAMES = {
    "": "Component Glossary.read Glossary.from_rows NamtError Settings Translator.load hookimpl",
    ".batches": "Firings MatchBatch.start RuleBatch.source RuleBatch.target RuleBatch.links",
    ".config.fields": "InputFile Of Use.create",
    ".config.loading": "load_config",
    ".contracts": "Aligner Decoder Grammar LanguageModel Metric NamePairer NameTranslator Proposer "
    "Reranker RuleFeature SpanFeature SparseRuleFeature SparseSpanFeature Tagger Tokenizer "
    "TopicAnalyzer Trainable TransitionFeature Writer",
    ".errors": "NamtError",
    ".executor": "open_executor Executor.map Executor.map_threads "
    "Executor.at_most Executor.scratch",
    ".hypotheses": "Hypotheses.words",
    ".jit": "kernel",
    ".metrics": "create_metric line_statistics",
    ".model": "Model.name_table Model.rules",
    ".ragged": "Ragged.row Ragged.row_of_value Ragged.size Ragged.take",
    ".search.ngram_table": "Mixture NgramTable.load NgramTable.save",
    ".significance": "compare estimate",
    ".sparse": "__name__",
    ".testing": "check_component slots_of",
    ".text": "Candidate Document LanguageSide Name NameType Sentence",
    ".training": "train",
    ".training_data": "TrainingData.seed TrainingData.tagger TrainingData.text",
    ".tuning.lists": "Lists.gains Lists.quality Tuner",
    ".verbatim": "tokenize_line",
    ".vocabulary": "Vocabulary.encode",
}


@pytest.fixture
def get_output(run_namt):
    def get_output(*arguments):
        status, stdout, stderr = run_namt(*arguments)
        assert status == 0, stderr
        return stdout

    return get_output


@pytest.mark.parametrize("module", DOCUMENTED_NAMES)
def test_documented_names_resolve(module):
    for name in DOCUMENTED_NAMES[module].split():
        assert resolve_name(f"namt_core{module}:{name}") is not None


def test_released_flags_exist(get_output):
    assert not set(SNAPSHOT["flags"]) - set(collect_flags(get_output))


def test_released_config_keys_exist(get_output):
    assert not set(SNAPSHOT["config_keys"]) - set(collect_config_keys(get_output))


def test_released_output_fields_exist(get_output, tmp_path):
    model = extract_released_model("names-0.2.0", tmp_path)
    fields = set(collect_output_fields(get_output, model, tmp_path))
    assert not set(SNAPSHOT["output_fields"]) - fields


def test_released_endpoints_exist(tmp_path):
    from namt_plugins.commands.serve.app import create_app
    from namt_plugins.commands.serve.service import Limits

    translator = Translator.load(extract_released_model("names-0.2.0", tmp_path))
    api = create_app(translator, Limits(), "").openapi()
    endpoints = {f"{method} {path}" for path, methods in api["paths"].items() for method in methods}
    schemas = api["components"]["schemas"].values()
    fields = {field for schema in schemas for field in schema.get("properties", ())}
    assert not set(SNAPSHOT["endpoints"]) - endpoints
    assert not set(SNAPSHOT["http_fields"]) - fields
