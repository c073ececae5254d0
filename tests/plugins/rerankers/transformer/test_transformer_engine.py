"""These tests use CUDA if there is a GPU."""

import pytest

from namt_core import Translator
from support.toy_language import ToyLanguage

pytestmark = pytest.mark.slow

CONFIG = """\
source: {language: xx, tokenizer: latin}
target: {language: en, tokenizer: latin, writer: truecase}
data: {train: {toy: {source: train.0, target: train.1}}}
aligner: {use: pharaoh, file: train.links}
engine: {use: transformer, width: 64, encoder_layers: 1, decoder_layers: 1, batch_size: 300,
  dropout: 0, epochs: 12, learning_rate: 0.005}
"""


@pytest.fixture(scope="module")
def model_directory(tmp_path_factory):
    pytest.importorskip("torch")
    from namt_core.cli import run

    directory = tmp_path_factory.mktemp("engine")
    letters = str.maketrans("0123456789", "abcdefghij")
    pairs = ToyLanguage.generate_pairs(1000, words=range(10))
    for side in (0, 1):
        text = "".join(f"{pair[side].translate(letters)}\n" for pair in pairs)
        (directory / f"train.{side}").write_text(text, "utf-8")
    links = "".join(" ".join(f"{i}-{j}" for i, j in pair[2]) + "\n" for pair in pairs)
    (directory / "train.links").write_text(links, "utf-8")
    (directory / "config.yaml").write_text(CONFIG, "utf-8")
    arguments = ["train", directory / "config.yaml", "--out", directory / "model", "--threads", 1]
    assert run(list(map(str, arguments))) == 0
    return directory / "model"


def test_translate_seen_words_gives_their_translations(model_directory):
    assert Translator.load(model_directory).translate("fb fc fd").lower() == "eb ec ed"


def test_stream_nbest_gives_distinct_translations(model_directory):
    [translations] = Translator.load(model_directory).stream(["fb fc fd"], nbest=3)
    assert len({translation.text for translation in translations}) == 3


@pytest.mark.parametrize("terms", ["hints", "constraints", "placeholders", "hints, constraints"])
def test_translate_glossary_entry_holds_with_its_case(model_directory, terms):
    translator = Translator.load(model_directory, overrides=[f"engine.terms=[{terms}]"])
    output = translator.translate("fb fc fd", glossary={"fc": "McZorb 龙"})
    assert output.count("McZorb 龙") == 1


def test_search_beam_constraints_are_in_every_result(model_directory):
    from namt_plugins.rerankers.transformer.beam_search import search_beam
    from namt_plugins.rerankers.transformer.network import Transformer

    settings = Translator.load(model_directory).model.config.engine.settings
    network = Transformer.load(settings, model_directory / "engine")
    source = network.input_subwords.encode_words(["fb", "fc", "fd"]).values.tolist()
    phrases = ["ej eh", "ea"]
    rows = network.output_subwords.encode_words(phrases).rows()
    outputs = search_beam(network, source, 4, [tuple(row.tolist()) for row in rows])
    texts = [" ".join(network.output_subwords.decode_words(output)) for output in outputs]
    assert texts
    assert all(phrase in text for phrase in phrases for text in texts)
