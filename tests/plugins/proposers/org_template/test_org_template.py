import pytest

from namt_core import NamtError
from namt_core.config.loading import load_config
from namt_core.preprocessing import prepare_document
from namt_core.vocabulary import TYPE_WORDS
from support.named_system import NAMED, get_translated_names, load_translator

NAMES = {"德国作家协会": "ORG", "法国地质学会": "ORG", "单晓峰": "PER"}
LINE = "单晓峰说，德国作家协会与法国地质学会讨论了ORG问题。"


@pytest.mark.parametrize("decoder", ["hiero", "phrase"])
@pytest.mark.slow
def test_template_every_hypothesis_has_each_organization_once(train_tiny, decoder):
    directory = train_tiny(*NAMED, *(["decoder=phrase"] if decoder == "phrase" else []))
    # These weights would make search avoid the name translators, if it could.
    settings = "proposers=[org_template]", "weights={name.ORG: -1000}"
    (translations,) = load_translator(directory, NAMES, *settings).stream([LINE], nbest=50)
    assert len(translations) > 10
    for translation in translations:
        _, writers, geologists = get_translated_names(translation)
        assert "Writers" in writers
        assert "Geolog" in geologists
        assert [translation.text.count(word) for word in ("Writers", "Geolog", "ORG")] == [1, 1, 1]


@pytest.mark.parametrize("types", [["ORG"], ["PER", "ORG"]])
def test_template_types_setting_selects_variables(train_tiny, types):
    setting = f"proposers=[{{use: org_template, types: {types}}}]"
    model = load_translator(train_tiny(*NAMED), NAMES, setting).model
    variables = [
        p for p in prepare_document(model, [LINE]).sentences[0].proposals if p.forced and p.name
    ]
    assert {word.lm_token for p in variables for word in p.words} == {TYPE_WORDS[t] for t in types}


def test_template_without_names_section_raises(tiny_config):
    with pytest.raises(NamtError, match="names section"):
        load_config(tiny_config, ["proposers=[org_template]"])
