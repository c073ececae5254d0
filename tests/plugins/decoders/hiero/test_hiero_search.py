import random
from functools import cache
from itertools import product

import numpy as np
import pytest

from namt_core.errors import NamtError
from namt_core.text import Name, Proposal, TokenKind, Word
from namt_core.vocabulary import TYPE_WORDS
from namt_core.weights import Weights
from namt_plugins.decoders.hiero import HieroSettings
from namt_plugins.decoders.hiero.decoder import HieroDecoder
from namt_plugins.engines.statistical.sentence_decoder import SentenceDecoder
from support.random_models import (
    LM_SETUPS,
    SOURCE_WORDS,
    assert_equals_exhaustive,
    build_rule_table,
    create_fake_model,
    create_random_lms,
    create_random_rules,
    create_sentence,
)

MAX_SPAN = 4
UNPRUNED = HieroSettings(
    max_span=MAX_SPAN, beam=1e4, outside_weight=0, pop_limit=50_000, glue_pop_limit=100_000
)


def match_source(source, words):
    """Return each match of `source` on exactly `words`, as a tuple of the words in its gaps."""
    if not source or not words:
        return [()] if not source and not words else []
    if isinstance(source[0], str):
        return match_source(source[1:], words[1:]) if source[0] == words[0] else []
    ends = range(1, len(words) + 1)
    return [(words[:end], *rest) for end in ends for rest in match_source(source[1:], words[end:])]


def update_best_score(scores, words, score):
    scores[words] = max(score, scores.get(words, -np.inf))


def search_exhaustively(rules, sentence, glue):
    @cache
    def translate_span(words):
        scores = {}
        for source, targets in rules.items():
            for gaps in match_source(source, words):
                for (target, value), *parts in product(
                    targets.items(), *(translate_span(gap).items() for gap in gaps)
                ):
                    segments = [(s,) if isinstance(s, str) else parts[-1 - s][0] for s in target]
                    update_best_score(
                        scores, sum(segments, ()), value + sum(part[1] for part in parts)
                    )
        return scores

    prefixes = [{(): 0.0}]
    for end in range(1, len(sentence) + 1):
        prefixes.append({})
        for start in range(max(0, end - MAX_SPAN), end):
            pairs = product(prefixes[start].items(), translate_span(sentence[start:end]).items())
            for (before, score), (after, span_score) in pairs:
                update_best_score(prefixes[end], before + after, score + span_score + glue)
    return prefixes[-1]


@pytest.mark.parametrize("setup", LM_SETUPS)
@pytest.mark.parametrize("seed", range(12))
def test_search_without_pruning_equals_exhaustive_search(setup, seed):
    rng = random.Random(seed)
    rules, lms = create_random_rules(rng, gaps=True), create_random_lms(rng, setup)
    model = create_fake_model(build_rule_table(rules), HieroDecoder(UNPRUNED), lms)
    searcher = SentenceDecoder(model, Weights({"glue": rng.uniform(-1, 1), "lm.other": 0.3}))
    weights = searcher.weights.dense
    for length in (1, 3, 5):
        words = tuple(rng.choices(SOURCE_WORDS, k=length))
        scores = search_exhaustively(rules, words, weights["glue"])
        for size in (1, 2000):
            hypotheses = searcher.search(*create_sentence(words), size)
            assert_equals_exhaustive(hypotheses, scores, lms, weights, size)


def create_searcher(rules, links=lambda *_: 0, features=None, **settings):
    lms = create_random_lms(random.Random(0), "one")
    model = create_fake_model(
        build_rule_table(rules, links), HieroDecoder(HieroSettings(**settings)), lms, features
    )
    return SentenceDecoder(model, Weights({"lm.main": 0.0, "length": 0.0}))


def get_texts(hypotheses):
    return [
        " ".join(word.text for word in hypotheses.words(rank)) for rank in range(len(hypotheses))
    ]


WORDS = {("a",): {("u",): 0.0}, ("b",): {("v",): 0.0}, ("c",): {("w",): 0.0}}


def test_search_with_reordering_rule_reorders_links():
    rules = WORDS | {(-1, "b", -2): {(-2, "x", -1): 1.0}}
    searcher = create_searcher(
        rules, lambda source, target, s: (len(source) + 1) // 2 * (s not in (-1, -2))
    )
    hypotheses = searcher.search(*create_sentence("abc"))
    assert get_texts(hypotheses) == ["w x u"]
    assert sorted(hypotheses.links.row(0).tolist()) == [[0, 2], [1, 1], [2, 0]]


def test_search_with_type_symbols_fills_linked_names():
    person, location = TYPE_WORDS["PER"], TYPE_WORDS["LOC"]
    rules = WORDS | {(person, "b", location): {(location, "x", person): 5.0}}
    searcher = create_searcher(
        rules, lambda source, target, s: {person: 1, "x": 2, location: 4}.get(s, 1)
    )
    proposals = [
        Proposal(0, 2, (Word("Li Na"),), name=Name(0, 3, "PER")),
        Proposal(0, 2, (Word("Lina"),), {"unknown": 1}, name=Name(0, 3, "PER")),
        Proposal(3, 4, (Word("Wuhan"),), name=Name(6, 7, "LOC")),
    ]
    hypotheses = searcher.search(*create_sentence("aabc", proposals), 2)
    assert get_texts(hypotheses) == ["Wuhan x Li Na", "Wuhan x Lina"]
    assert hypotheses.proposals.row(0).tolist() == [[2, 0, 1], [0, 2, 3]]
    assert sorted(hypotheses.links.row(0).tolist()) == [[0, 2], [1, 2], [2, 1], [3, 0]]
    assert hypotheses.features[:, hypotheses.feature_names.index("length")].tolist() == [4, 3]


def test_search_with_forced_proposal_excludes_overlapping_options():
    rules = WORDS | {("a", "b"): {("x",): 9.0}}
    forced = [
        Proposal(1, 3, (Word("one"),), forced=True),
        Proposal(0, 2, (Word("two"),), forced=True),
    ]
    assert get_texts(create_searcher(rules).search(*create_sentence("abc", forced), 10)) == [
        "u one"
    ]


def test_search_with_tag_blocks_reordering():
    rules = WORDS | {("a", -1): {(-1, "u"): 9.0}}
    document, sentence = create_sentence("abc", [Proposal(1, 2, (Word("<b>"),), forced=True)])
    sentence.tokens[1] = sentence.tokens[1]._replace(kind=TokenKind.TAG)
    assert get_texts(create_searcher(rules).search(document, sentence, 10)) == ["u <b> w"]


def test_search_with_span_feature_scores_before_pruning():
    class NonInitialYFeature:
        def __init__(self):
            self.weights = {"late_y": 3.0}

        def score_matches(self, matches):
            y = matches.rules.table.target_vocabulary.ids["y"]
            return ((matches.rules.target.values == y) & (matches.start > 0))[:, None]

    rules = {("a",): {("u",): 0.0, ("v",): -1.0, ("y",): -2.0}}
    searcher = create_searcher(rules, features={"late": NonInitialYFeature()}, rules_per_match=1)
    hypotheses = searcher.search(*create_sentence("aa"), 10)
    assert get_texts(hypotheses) == ["u y"]
    assert hypotheses.features[0, hypotheses.feature_names.index("late_y")] == 1


def test_search_with_nan_score_raises():
    broken = [Proposal(0, 1, (Word("one"),), {"unknown": np.nan}, forced=True)]
    with pytest.raises(NamtError, match="finite score"):
        create_searcher(WORDS).search(*create_sentence("abc", broken))


@pytest.mark.parametrize("glue_pop_limit", [1, 2, 3, 20])
def test_search_with_warm_cache_equals_cold_cache(glue_pop_limit):
    rng = random.Random(glue_pop_limit)
    rules, lms = create_random_rules(rng, gaps=True), create_random_lms(rng, "two")
    settings = HieroSettings(max_span=MAX_SPAN, glue_pop_limit=glue_pop_limit, beam=20)
    model = create_fake_model(build_rule_table(rules), HieroDecoder(settings), lms)
    used, fresh = (SentenceDecoder(model, Weights({"lm.other": 0.3})) for _ in range(2))
    other, words = (tuple(rng.choices(SOURCE_WORDS, k=300)) for _ in range(2))
    used.search(*create_sentence(other))
    first, second = (searcher.search(*create_sentence(words), 5) for searcher in (used, fresh))
    assert first.words(0) == second.words(0)
    assert first.scores.tolist() == second.scores.tolist()
    assert first.features @ used.features.vector == pytest.approx(first.scores, abs=1e-2)


@pytest.mark.parametrize("setup", LM_SETUPS)
def test_search_with_pruning_is_independent_of_earlier_sentences(setup):
    rng = random.Random(0)
    rules, lms = create_random_rules(rng, gaps=True), create_random_lms(rng, setup)
    decoder = HieroDecoder(HieroSettings(pop_limit=6, glue_pop_limit=8, beam=2))
    model = create_fake_model(build_rule_table(rules), decoder, lms)
    shared_searcher = SentenceDecoder(model, Weights({"lm.other": 0.3}))
    for length in (12, 3, 9, 12, 1, 7):
        sentence = create_sentence(rng.choices(SOURCE_WORDS, k=length))
        expected = SentenceDecoder(model, shared_searcher.weights).search(*sentence, 5)
        shared_searcher.search(*create_sentence(rng.choices(SOURCE_WORDS, k=length)))
        hypotheses = shared_searcher.search(*sentence, 5)
        assert get_texts(hypotheses) == get_texts(expected)
        weights = [shared_searcher.weights.dense[name] for name in hypotheses.feature_names]
        assert hypotheses.scores == pytest.approx(hypotheses.features @ weights, abs=1e-3)
