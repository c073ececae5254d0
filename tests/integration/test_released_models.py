"""Models of formats 1 and 2 open whole in every later release.

Fix the reader if one of these fails, and never replace a file. `hiero` and `phrase` learnt from 32
pairs of the demo's model-written corpus, and between them hold every kind of trained component.
To keep them small, the pinyin readings (from pypinyin, MIT) are those of the demo's characters, and
the sparse weights are random. Those and `one-pair` are from 0.1.0, and `names-0.2.0` is from 0.2.0.
`format-2` has quantized rules, n-gram tables and tagger weights, and a class LM.
`expected.json` in each archive is the output of the release that wrote it.
"""

import json

import pytest

from namt_core import Translator
from namt_core.storage.model_directory import load_model
from namt_toolkit.lm.arpa.reading import read_arpa
from namt_toolkit.lm.levels import build_table
from support.lm_helpers import make_mixture, score_words
from support.released_models import extract_released_model


def test_released_model_with_one_pair_translates_it(tmp_path):
    translator = Translator.load(extract_released_model("one-pair", tmp_path))
    assert translator.translate("市长访问了一所学校。") == "The mayor visited a school."


@pytest.mark.parametrize(
    "name",
    [
        "names-0.2.0",
        "format-2",
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("hiero", "phrase")),
    ],
)
def test_released_model_reproduces_recorded_output(tmp_path, name):
    # Those releases used every rule, including the ones that invent a word such as "Monday".
    overrides = ["engine.preserve_facts=false"]
    translator = Translator.load(extract_released_model(name, tmp_path), overrides=overrides)
    expected = json.loads((tmp_path / "expected.json").read_bytes())
    lines = [line["source"] for line in expected["lines"]]
    results = translator.stream(lines, docs=[0] * len(lines))
    for (best,), line in zip(results, expected["lines"], strict=True):
        assert best.text == line["text"]
        assert best.score == pytest.approx(line["score"], abs=0.01)
        actual = {feature: best.features.get(feature) for feature in line["features"]}
        assert actual == pytest.approx(line["features"], abs=0.01)
    for origin, name_translator in translator.model.get_components("name_translator").items():
        for source, name_type, texts in expected["names"][origin]:
            assert [
                candidate.text for candidate in name_translator.translate(source, name_type, 1)
            ] == texts


def test_released_model_exports_arpa_from_its_stored_text(tmp_path):
    model = Translator.load(extract_released_model("one-pair", tmp_path)).model
    model.get_component("language_model.main").write_arpa(tmp_path / "lm.arpa")
    assert "\tmayor visited" in (tmp_path / "lm.arpa").read_text()


def test_format_2_model_exports_arpa_with_the_scores_of_its_table(tmp_path):
    lm = load_model(extract_released_model("format-2", tmp_path)).get_component(
        "language_model.main"
    )
    lm.write_arpa(tmp_path / "lm.arpa")
    exported = make_mixture(build_table(*read_arpa(tmp_path / "lm.arpa", "utf-8")))
    sentences = [["the", "president", "visited", "a", "school", "."], ["unseen", "said", "the"]]
    expected = score_words(lm.mixture(None), sentences).values
    assert score_words(exported, sentences).values == pytest.approx(expected, abs=1e-4)
