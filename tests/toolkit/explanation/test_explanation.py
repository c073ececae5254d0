import pytest

from conftest import ROOT, TOY_DATA
from namt_core import NamtError, Translator
from namt_core.lines import read_lines
from namt_core.preprocessing import prepare_document
from namt_toolkit.explanation.lines import explain_lines
from namt_toolkit.explanation.rules import find_rules
from namt_toolkit.explanation.tracing import split_text
from namt_toolkit.search import forced
from support.named_system import NAMED, load_translator

LINES = read_lines(TOY_DATA / "test.zh")[:6]
LINE = "市长访问了一所学校。"
UNTUNED = "data.tune=null"
SYSTEMS = {
    "hiero": (),
    "bracketing": (UNTUNED, "features=[{use: word_order, dimension: 8}]"),
    "phrase": ("decoder=phrase", UNTUNED),
    "reordering": (
        "decoder={use: phrase, max_deleted: 1, distortion_limit: 3}",
        "features=[lexical_reordering]",
        "proposers=[chinese_numbers, zero_fertility]",
        UNTUNED,
    ),
}
pytestmark = pytest.mark.slow


@pytest.fixture(params=SYSTEMS)
def model_directory(request, train_tiny):
    return train_tiny(*SYSTEMS[request.param])


def explain_line(translator, *arguments, **options):
    (explanation,) = explain_lines(translator, *arguments, **options)
    return explanation


def iter_rules(rules):
    for rule in rules:
        yield rule
        yield from iter_rules(rule.children)


def test_explain_lines_derivations_reproduce_text_and_score(model_directory):
    translator = Translator.load(model_directory)
    model, lines = translator.model, [*LINES, "", LINE + LINES[0]]
    explanations = list(explain_lines(translator, lines, nbest=3))
    assert [explanation.text for explanation in explanations] == translator.translate(lines)
    for sentence in (sentence for item in explanations for sentence in item.sentences):
        for derivation in sentence.derivations:
            scores = {name: feature.score for name, feature in derivation.features.items()}
            assert sum(scores.values()) == pytest.approx(derivation.score, abs=1e-3)
            rules = list(iter_rules(derivation.rules))
            rule_features = {name for rule in rules for name in rule.features}
            assert sum(rule.score for rule in rules) == pytest.approx(
                sum(scores.get(name, 0) for name in rule_features), abs=1e-3
            )
            words = " ".join(rule.text for rule in derivation.rules)
            tokenizer = model.target_tokenizer
            assert split_text(words, tokenizer) == split_text(derivation.text, tokenizer)


def test_force_target_reaches_each_hypothesis_with_its_score(model_directory):
    overrides = ["decoder.beam=40", "decoder.pop_limit=20000", "decoder.rules_per_match=1000"]
    if Translator.load(model_directory).model.config.decoder.name == "hiero":
        overrides.append("decoder.glue_pop_limit=20000")
    model = Translator.load(model_directory, overrides=overrides).model
    tracer = model.engine.create_tracer(model.weights)
    document = prepare_document(model, [LINE, LINES[3], LINES[4]])
    for sentence in document.sentences:
        nbest = tracer.trace_search(document, sentence, 30).hypotheses
        for row in range(0, len(nbest), 3):
            target = split_text(nbest.get_text(row, model.writer), model.target_tokenizer)
            found = tracer.force_target(document, sentence, target, 0, len(target)).trace.hypotheses
            scores = {tuple(found.words(i)): found.scores[i] for i in range(len(found))}
            assert scores[tuple(nbest.words(row))] == pytest.approx(nbest.scores[row], abs=1e-3)


def test_explain_lines_given_translations_get_verdicts(model_directory):
    translator = Translator.load(model_directory)
    best, *_, worse = next(translator.stream([LINE], nbest=5))
    texts = [best.text.upper(), worse.text, "The mayor visited a zoo.", " "]
    same, lower, unreachable, skipped = (
        explanation.forced for explanation in explain_lines(translator, [LINE] * 4, texts)
    )
    assert (same.verdict, lower.verdict, skipped) == ("same", "model_error", None)
    assert lower.score_difference == pytest.approx(worse.score - best.score, abs=1e-3)
    assert unreachable.verdict == "unreachable"
    assert unreachable.missing_words == ["zoo"]
    assert "学校" in unreachable.untranslated_tokens


def test_explain_lines_pruned_translation_is_search_error(model_directory):
    weights = ["weights.length=6"]
    limits = ["decoder.pop_limit=1", "decoder.rules_per_match=1", "decoder.beam=0.01"]
    pruned = Translator.load(model_directory, overrides=weights + limits)
    texts = Translator.load(model_directory, overrides=weights).translate(LINES)
    verdicts = {item.forced.verdict for item in explain_lines(pruned, LINES, texts)}
    assert verdicts - {"same"} == {"search_error"}


def test_explain_lines_translation_of_two_sentences_is_divided(tiny_translator):
    texts = [nbest[-1].text for nbest in tiny_translator.stream([LINE, LINES[3]], nbest=3)]
    result = explain_line(tiny_translator, LINE + LINES[3], " ".join(texts)).forced
    assert [derivation.text for derivation in result.derivations] == texts
    swapped = explain_line(tiny_translator, LINE + LINES[3], " ".join(texts[::-1])).forced
    assert swapped.verdict == "unreachable"


@pytest.mark.parametrize("reranker", ["crossings", "echo", "mbr"])
def test_explain_lines_with_reranker_matches_translate(tiny_model, reranker):
    plugins, overrides = [ROOT / "tests/support/toy_rerankers.py"], [f"rerankers=[{reranker}]"]
    translator = Translator.load(tiny_model, plugins, [*overrides, "rerank_size=10"])
    lists = list(translator.stream(LINES, nbest=10))
    explanations = list(explain_lines(translator, LINES, [nbest[-1].text for nbest in lists]))
    for explanation, nbest in zip(explanations, lists, strict=True):
        (derivation,) = explanation.sentences[0].derivations
        assert (explanation.text, derivation.score) == (
            nbest[0].text,
            pytest.approx(nbest[0].score),
        )
        total = sum(feature.score for feature in derivation.features.values())
        assert total == pytest.approx(derivation.score, abs=1e-3)
        assert explanation.forced.derivations[0].text == nbest[-1].text


def test_explain_lines_reranker_favorite_outside_list_is_search_error(tiny_model):
    plugins = [ROOT / "tests/support/toy_rerankers.py"]
    overrides = ["rerankers=[crossings]", "weights.off_diagonal=1000"]
    favorites = Translator.load(tiny_model, plugins, overrides).translate(LINES)
    translator = Translator.load(tiny_model, plugins, [*overrides, "rerank_size=1"])
    results = [item.forced for item in explain_lines(translator, LINES, favorites)]
    result = max(results, key=lambda result: result.score_difference)
    assert (result.verdict, next(iter(result.differences))) == ("search_error", "off_diagonal")
    assert result.derivations[0].search_rank is None


def test_explain_lines_names_list_candidates_and_obey_glossary(train_tiny):
    translator = load_translator(train_tiny(*NAMED), {"崔明远": "PER"})
    (mention,) = explain_line(translator, LINES[1]).sentences[0].names
    assert (mention.text, mention.type, mention.start) == ("崔明远", "PER", 0)
    assert [candidate.text for candidate in mention.candidates if candidate.is_used] == [
        "Cui Mingyuan"
    ]
    text, glossary = translator.translate(LINES[1]), {"崔明远": "Ming Tsui"}
    assert explain_line(translator, LINES[1], text, glossary=glossary).forced.missing_words == [
        "cui mingyuan"
    ]


def test_explain_lines_invalid_input_raises(tiny_translator, monkeypatch):
    with pytest.raises(NamtError, match="the translations"):
        explain_lines(tiny_translator, LINES, ["one"])
    text = tiny_translator.translate(LINE)
    monkeypatch.setattr(forced, "MAX_EDGES", 2)
    with pytest.raises(NamtError, match="exceeded 2 edges"):
        explain_line(tiny_translator, LINE, text)


def test_find_rules_lists_any_segmentation_by_score(tiny_translator):
    model = tiny_translator.model
    rules = find_rules(model, "訪問了")
    assert rules == find_rules(model, " 访 问了")
    assert {rule.source for rule in rules} == {"访问 了"}
    assert rules[0].target == "visited" and rules[0].count >= 1
    assert [rule.score for rule in rules] == sorted((rule.score for rule in rules), reverse=True)
    assert "访问 了 [X1]" in {rule.source for rule in find_rules(model, "访问了", gaps=True)}
    assert find_rules(model, "恐龙") == []
