from types import SimpleNamespace

import pytest

from namt_core.errors import NamtError
from namt_core.text import Name
from namt_toolkit.engines.enforcement import TermEnforcer
from namt_toolkit.engines.term_matching import locate_terms
from namt_toolkit.engines.terms import Term, is_well_evidenced
from namt_toolkit.facts.word_classes import find_language
from namt_toolkit.names.ranking import RankedCandidate


def translate_line(line, terms, *answers):
    remaining = list(answers)
    backend = SimpleNamespace(translate_text=lambda *arguments: remaining.pop(0))
    return TermEnforcer(backend, None, " ").translate_span(line, (0, len(line)), terms, 1)[0]


@pytest.mark.parametrize(
    ("evidence", "probability", "expected"),
    [("list", 0.9, True), ("rule", 0.6, True), ("list", 0.3, False), ("guess", 0.99, False)],
)
def test_is_well_evidenced_by_evidence_and_probability(evidence, probability, expected):
    candidate = RankedCandidate("Li Ming", evidence, probability, "dictionary")
    assert is_well_evidenced(Name(0, 2, "PER"), candidate) == expected


@pytest.mark.parametrize(("is_enforced", "expected"), [(True, "Li came"), (False, "Lee came")])
def test_translate_other_spelling_is_rejected_only_if_enforced(is_enforced, expected):
    terms = [Term(0, 1, "李", "Li", is_enforced)]
    assert translate_line("李来了", terms, ["Lee came", "Li came"]) == expected


def test_translate_swapped_tags_are_rejected():
    terms = [Term(i, i + 1, tag, tag, is_barrier=True) for i, tag in ((0, "["), (2, "]"))]
    assert translate_line("[好]", terms, ["QZ2XgoodQZ1X", "QZ1XfineQZ2X"]) == "[fine]"


def test_translate_without_target_parser_compares_digits():
    line = "It cost 3.5 million euros"
    [quantity] = find_language("en").find_quantities(line)
    terms = [Term(8, 25, line[8:], line[8:], quantities=(quantity,))]
    answers = ["Es kostete 4,5 Millionen Euro", "Es kostete 3,5 Millionen Euro"]
    assert translate_line(line, terms, answers) == answers[1]


@pytest.mark.parametrize(
    ("target", "text", "expected"),
    [
        ("5", "3.5", False),
        ("5", "5,000", False),
        ("5", "at 5.", True),
        ("Li", "Lin", False),
        ("Li", "Lin and Li", True),
        ("5", "5", True),
        ("IBM", "在IBM工作", True),
        ("拜登", "和拜登说", True),
    ],
)
def test_locate_terms_matches_only_whole_words(target, text, expected):
    assert bool(locate_terms(text, [Term(0, 1, "x", target)])) == expected


def translate_with_facts(line, answers, terms=()):
    backend = SimpleNamespace(translate_text=lambda text, *arguments: answers[text])
    languages = find_language("zh"), find_language("en")
    enforcer = TermEnforcer(backend, languages[1], " ", str.lower, languages)
    return enforcer.translate_span(line, (0, len(line)), terms, 5)


@pytest.mark.parametrize("changed", ["He came.", "He did not come for 3 days.", "He paid no $."])
def test_translate_changed_fact_prefers_lower_hypothesis(changed):
    answers = {"他没有来。": [changed, "He did not come."]}
    assert translate_with_facts("他没有来。", answers) == ["He did not come."]


def test_translate_negation_lost_in_all_hypotheses_splits_at_clause():
    answers = {
        "她来了，他没有来。": ["She came."],
        "她来了": ["She came."],
        "他没有来。": ["He did not come."],
    }
    assert translate_with_facts("她来了，他没有来。", answers) == ["She came, he did not come."]


def test_translate_hint_after_placeholder_has_offsets_in_masked_text():
    calls = []

    def translate_text(text, terms, placeholders):
        calls.append([text[term.start : term.end] for term in terms])
        return ["QZ1X Li came"]

    terms = [Term(2, 3, "[", "[", is_barrier=True), Term(3, 4, "李", "Li")]
    enforcer = TermEnforcer(SimpleNamespace(translate_text=translate_text), None, " ")
    assert enforcer.translate_span("好。[李来了", (2, 6), terms, 1) == ["[ Li came"]
    assert calls == [["李"]]


def test_translate_untranslated_answer_raises():
    with pytest.raises(NamtError, match="untranslated"):
        translate_with_facts("他去北京。", {"他去北京。": ["他去Beijing。"]})
