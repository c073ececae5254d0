from itertools import combinations

import numpy as np
import pytest

from namt_core import NamtError, Translator
from namt_core.config.loading import load_config
from namt_core.preprocessing import prepare_document
from namt_plugins.feature_functions.word_order.columns import FAR, NEAR
from namt_plugins.feature_functions.word_order.sentence_scores import sum_crossing_pairs

pytestmark = pytest.mark.slow

PHRASES = {"他": "he", "她": "she", "不": "not", "去": "go", "看": "see", "书": "book"}
GAP_RULES = ["[X][X] 看 [X][X] [X] ||| [X][X] see [X][X] [X] ||| 1 ||| 0-2 1-1 2-0"]
INVERTING = ["decoder.beam=1000", "features.word_order.inversions_per_token=100"]


@pytest.fixture(scope="module")
def model(train_tiny, tmp_path_factory):
    lines = [f"{source} [X] ||| {target} [X] ||| 1 ||| 0-0" for source, target in PHRASES.items()]
    table = tmp_path_factory.mktemp("table") / "table"
    table.write_text("\n".join(lines + GAP_RULES), "utf-8")
    grammar = {"use": "moses", "table": str(table), "scores": {"direct": 1}}
    # An almost untrained network rules out no inversion.
    feature = "features=[{use: word_order, dimension: 8, training_tokens: 100}]"
    return train_tiny("data.tune=null", f"grammar={grammar}", feature)


def list_translations(model, line, *overrides, **options):
    translator = Translator.load(model, overrides=[*INVERTING, *overrides])
    (results,) = translator.stream([line], nbest=200, pretokenized=True, **options)
    return [result.text.lower() for result in results]


def test_search_with_bracketing_rules_reorders_words_without_a_stored_rule(model):
    assert len(set(list_translations(model, "他 去 书"))) == 6
    no_inversions = "features.word_order.inversions_per_token=0"
    assert list_translations(model, "他 去 书", no_inversions) == ["he go book"]


def test_inversion_with_negator_is_rejected(model):
    assert set(list_translations(model, "他 不 去 书")) == {"he not go book", "he not book go"}
    assert "he go not book" in list_translations(
        model, "他 不 去 书", "engine.preserve_facts=false"
    )


def test_inversion_across_clause_punctuation_is_rejected(model):
    texts = list_translations(model, "他 去 ， 书")
    assert {text.replace(" ", "") for text in texts} == {"hego,book", "gohe,book"}


def test_inversion_with_brackets_keeps_their_content(model):
    texts = list_translations(model, "他 ( 去 ) 书")
    assert len(texts) > 1
    assert all("(go)" in text.replace(" ", "") for text in texts)


def test_inversion_across_inline_tag_is_rejected(model):
    texts = list_translations(model, "他 去 <br/> 书")
    assert len(texts) == 2
    assert all(text.endswith("book") for text in texts)


def test_inversion_around_glossary_entry_keeps_it_whole(model):
    texts = list_translations(model, "他 去 书", glossary={"去 书": "red tape"})
    assert set(texts) == {"he red tape", "red tape he"}


def test_features_for_any_derivation_sum_over_the_swapped_token_pairs(model):
    translator = Translator.load(model, overrides=INVERTING)
    words = ("他", "去", "看", "她", "书")
    document = prepare_document(translator.model, [" ".join(words)], pretokenized=True)
    hypotheses = translator.searcher.search(document, document.sentences[0], 200)
    sums = translator.model.get_component("feature.word_order")._score_words(words).pair_sums
    weights = [translator.searcher.weights.dense[name] for name in hypotheses.feature_names]
    assert hypotheses.features @ weights == pytest.approx(hypotheses.scores, abs=1e-3)
    assert len(hypotheses) > 20
    for links, values in zip(hypotheses.links.rows(), hypotheses.features, strict=True):
        positions = dict(links.tolist())
        swaps = [(i, j) for i, j in combinations(range(5), 2) if positions[i] > positions[j]]
        for name, column in (("order.near", NEAR), ("order.far", FAR)):
            sum_pairs = getattr(sum_crossing_pairs, "py_func", sum_crossing_pairs)
            expected = sum(sum_pairs(sums, i, i + 1, j, j + 1, column) for i, j in swaps)
            assert values[hypotheses.feature_names.index(name)] == pytest.approx(expected, abs=1e-4)


def test_select_matches_with_low_limit_keeps_all_without_gaps(train_tiny):
    model = train_tiny("data.tune=null", "features=[{use: word_order, dimension: 8}]")
    translator = Translator.load(model, overrides=["features.word_order.matches_per_token=1"])
    feature, calls = translator.model.get_component("feature.word_order"), []
    select_matches = feature.select_matches

    def record_selection(sentence, matches):
        is_kept = select_matches(sentence, matches)
        calls.append((len(sentence.tokens), matches["gaps"][:, 0, 0] >= 0, is_kept))
        return is_kept

    feature.select_matches = record_selection
    assert translator.translate("美国代表约翰·史密斯在会议上发表了讲话。")
    token_count, has_gaps, is_kept = calls[0]
    assert is_kept[~has_gaps].all()
    assert token_count <= np.count_nonzero(is_kept & has_gaps) < np.count_nonzero(has_gaps)


def test_search_with_phrase_decoder_scores_word_choice_without_bracketing_rules(train_tiny):
    feature = "features=[{use: word_order, dimension: 8}]"
    translator = Translator.load(train_tiny("data.tune=null", "decoder=phrase", feature))
    document = prepare_document(translator.model, ["市长访问了一所学校。"])
    hypotheses = translator.searcher.search(document, document.sentences[0], 20)
    values = dict(zip(hypotheses.feature_names, hypotheses.features.T, strict=True))
    assert values["context.word"].any()
    assert not values["order.inverted"].any()


def test_config_with_unknown_in_domain_corpus_raises(tiny_config):
    with pytest.raises(NamtError, match="no corpus 'tyo'"):
        load_config(tiny_config, ["features=[{use: word_order, in_domain: [tyo]}]"])
