"""Without document ids, a name keeps its first translation through the input."""

from dataclasses import replace

import pytest

from namt_plugins.proposers.name_memory import input_memory
from namt_toolkit.names.candidates import make_name_word
from support.named_system import NAMED, ListedTagger, get_translated_names, load_translator

VISIT, SPEECH = "托尼洛访问了中国。", "托尼洛说，两国将加强合作。"


class ContextProposer:
    """Makes search prefer `Tonnilow` for the name in a line with 访问."""

    def __init__(self):
        self.weights = {}

    def propose(self, document):
        for sentence in document.sentences:
            if "托尼洛访问" in sentence.line:
                best = next(p for p in sentence.proposals if p.name)
                words = (make_name_word("Tonnilow", "PER"),)
                sentence.proposals.append(replace(best, words=words, features={"length": 50.0}))


class VisitTagger(ListedTagger):
    """Misses every name in a line without 访问."""

    def tag(self, lines, side):
        tagged = zip(lines, super().tag(lines, side), strict=True)
        return [names if "访问" in line else [] for line, names in tagged]


@pytest.fixture
def create_translator(train_tiny):
    def create_translator(tagger):
        translator = load_translator(train_tiny(*NAMED), tagger)
        vars(translator.model)["proposers"] = [*translator.model.proposers, ContextProposer()]
        return translator

    return create_translator


def translate_names(translator, lines, **options):
    results = translator.stream(lines, **options)
    return [name for (best,) in results for name in get_translated_names(best)]


@pytest.mark.parametrize("threads", [1, 3])
def test_stream_without_docs_keeps_first_translation(create_translator, threads):
    translator = create_translator({"托尼洛": "PER"})
    lines = [VISIT, "", SPEECH] * 10
    assert translate_names(translator, lines, threads=threads) == ["Tonnilow"] * 20
    assert translate_names(translator, lines[::-1], threads=threads) == ["Tonilo"] * 20


def test_stream_with_docs_keeps_documents_independent(create_translator):
    translator = create_translator({"托尼洛": "PER"})
    assert translate_names(translator, [VISIT, SPEECH], docs=[0, 1]) == ["Tonnilow", "Tonilo"]


def test_stream_yields_each_line_before_reading_next(create_translator):
    lines = iter([VISIT, SPEECH, "end"])
    results = create_translator({"托尼洛": "PER"}).stream(lines)
    assert ["Tonnilow" in next(results)[0].text for _ in range(2)] == [True, True]
    assert list(lines) == ["end"]


def test_untagged_mention_gets_first_translation(create_translator):
    translator = create_translator(VisitTagger({"托尼洛": "PER"}))
    assert translate_names(translator, [VISIT, SPEECH]) == ["Tonnilow"] * 2


def test_untagged_common_word_is_not_translated_as_name(create_translator):
    translator = create_translator(VisitTagger({"合作": "PER"}))
    assert translator.translate(["合作访问了中国。", SPEECH])[1] == translator.translate(SPEECH)


def test_short_form_follows_markup_of_full_name(create_translator):
    translator = create_translator({"马克·托尼洛": "PER", "托尼洛": "PER"})
    lines = [SPEECH, '<n translation="Marc Tonnylo">马克·托尼洛</n>说。', SPEECH]
    names = translate_names(translator, lines, markup=True)
    assert names == ["Tonilo", "Marc Tonnylo", "Tonnylo"]


def test_full_name_follows_earlier_short_form(create_translator):
    translator = create_translator({"马克·托尼洛": "PER", "托尼洛": "PER"})
    names = translate_names(translator, [VISIT, f"马克·{SPEECH}"])
    assert [name.split()[-1] for name in names] == ["Tonnilow"] * 2


def test_least_recent_name_is_evicted_at_limit(create_translator, monkeypatch):
    monkeypatch.setattr(input_memory, "MAX_NAMES", 1)
    translator = create_translator({"托尼洛": "ORG", "洛托马": "ORG"})
    names = translate_names(translator, [VISIT, "洛托马说。", SPEECH])
    assert names[0] == "Tonnilow" != names[-1]
