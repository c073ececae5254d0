from dataclasses import replace

import pytest

from namt_core.forced_spans import COPY
from namt_core.preprocessing import prepare_document
from namt_core.text import Name, Proposal, Sentence, Word
from namt_plugins.languages.latin import LatinSettings
from namt_plugins.languages.latin.tokenizer import LatinTokenizer
from namt_plugins.proposers.name_memory.mentions import (
    derive_short_translation,
    generate_short_forms,
)
from namt_plugins.proposers.name_memory.parenthetical_names import apply_parenthetical_spellings
from namt_toolkit.names.candidates import make_name_word
from support.named_system import NAMED, ListedTagger, get_translated_names, load_translator


@pytest.fixture(scope="module")
def directory(train_tiny):
    return train_tiny(*NAMED)


def translate_names(translator, lines, **options):
    translations = translator.stream(lines, docs=[0] * len(lines), **options)
    return [get_translated_names(best) for (best,) in translations]


def test_revise_forces_majority_translation(directory):
    translator = load_translator(directory, {"托尼洛": "PER"})

    def decode_first_words(revisers):
        document = prepare_document(translator.model, ["托尼洛访问了中国。"] * 3)
        best = next(p for p in document.sentences[0].proposals if p.name)
        alternative = replace(
            best, words=(make_name_word("Tonnilow", "PER"),), features={"length": 50.0}
        )
        document.sentences[0].proposals.append(alternative)
        translator._revisers = revisers
        [(_, lists)] = translator.search([document], 1)
        return [hypotheses.words(0)[0].text for hypotheses in lists]

    assert decode_first_words(translator._revisers) == ["Tonilo"] * 3
    assert decode_first_words([]) == ["Tonnilow", "Tonilo", "Tonilo"]


def test_propose_untagged_mention_gets_same_translation(directory):
    translator = load_translator(directory, ListedTagger({"仇晓峰": "PER"}, skip=[1]))
    lines = ["仇晓峰访问了中国。", "仇晓峰说，两国将加强合作。"]
    assert translate_names(translator, lines) == [["Qiu Xiaofeng"]] * 2
    assert "Qiu Xiaofeng" not in load_translator(directory, {}).translate(lines[1])


@pytest.mark.parametrize("skip", [[], [1]])
def test_surname_follows_glossary_full_name(directory, skip):
    tagger = ListedTagger({"马克·洛托马": "PER", "洛托马": "PER"}, skip=skip)
    lines = ["马克·洛托马访问了中国。", "洛托马说，两国将加强合作。"]
    glossary = {"马克·洛托马": "Marc de Lauthomas"}
    names = translate_names(load_translator(directory, tagger), lines, glossary=glossary)
    assert names == [["Marc de Lauthomas"], ["de Lauthomas"]]


@pytest.mark.parametrize("skip", [[], [1]])
def test_chinese_surname_follows_full_name(directory, skip):
    translator = load_translator(directory, ListedTagger({"单晓峰": "PER", "单": "PER"}, skip=skip))
    lines = ["单晓峰访问了中国。", "单说，两国将加强合作。"]
    assert translate_names(translator, lines) == [["Shan Xiaofeng"], ["Shan"]]


@pytest.mark.parametrize("tagged_text", ["洛托马说", "洛托"])
def test_mention_with_boundary_error_is_replaced(directory, tagged_text):
    class Tagger:
        def tag(self, lines, side):
            return [[Name(0, 3, "PER", 0.9)], [Name(0, len(tagged_text), "PER", 0.6)]]

    translator = load_translator(directory, Tagger())
    lines = ["洛托马访问了中国。", "洛托马说，两国将加强合作。"]
    assert translate_names(translator, lines) == [["Lotoma"]] * 2


def test_parenthetical_spelling_is_output_once_and_reused(directory):
    translator = load_translator(directory, {"马克·洛托马": "PER", "洛托马": "PER"})
    lines = ["马克·洛托马（Marc Lauthomas）访问了中国。", "洛托马说，两国将加强合作。"]
    first, second = translator.translate(lines, docs=[0, 0])
    assert first.startswith("Marc Lauthomas visited")
    assert second.startswith("Lauthomas said")


def test_parenthetical_abbreviation_is_preserved(directory):
    output = load_translator(directory, {"德国作家协会": "ORG"}).translate("德国作家协会（VS）说")
    assert "German Writers Association (VS)" in output


def test_parenthetical_in_same_script_does_not_replace_name():
    line = "Samuel Mwamkinga (Joune)"
    tokens = LatinTokenizer(LatinSettings(language="sw")).tokenize(line)
    copy = Proposal(3, 4, (Word("Joune"),), forced=True, origin=COPY)
    sentence = Sentence(line, 0, tokens, [Name(0, 16, "PER")], [copy])
    apply_parenthetical_spellings(sentence)
    assert sentence.proposals == [copy]


def test_derive_short_translation_handles_either_name_order():
    surname = generate_short_forms("山田太郎")[0]
    assert derive_short_translation("Taro Yamada", surname, candidates=["Yamada"]) == "Yamada"
    assert derive_short_translation("Yamada Taro", surname, candidates=[]) == "Yamada"


def test_revise_doubtful_name_that_rules_mostly_translate_is_not_spread(directory):
    translator = load_translator(directory, ListedTagger({"两国": "ORG"}, confidence=0.6))
    document = prepare_document(translator.model, ["两国将加强合作。"] * 3)
    for sentence, score in zip(document.sentences, (50.0, -50.0, -50.0), strict=True):
        word = make_name_word("Twin States", "ORG")
        span = sentence.find_token_span(*sentence.names[0][:2])
        sentence.proposals = [
            Proposal(*span, (word,), {"length": score}, name=sentence.names[0], origin="pinyin")
        ]
    [(_, lists)] = translator.search([document], 1)
    assert [h.words(0)[0].text == "Twin States" for h in lists] == [True, False, False]
