import random

import numpy as np
import pytest

from namt_core import Translator
from namt_core.text import Name, Proposal, TokenKind, Word
from namt_core.weights import Weights
from namt_plugins.decoders.phrase import PhraseSettings
from namt_plugins.decoders.phrase.decoder import PhraseDecoder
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

ORIENTATION_FEATURES = [f"turn{index}" for index in range(6)]


class RandomOrientations:
    def __init__(self, rng, rules):
        self.weights = {name: rng.uniform(0.1, 1) for name in ORIENTATION_FEATURES}
        pairs = [(source, target) for source, group in rules.items() for target in group]
        self.values = {pair: [-rng.uniform(0, 2) for _ in ORIENTATION_FEATURES] for pair in pairs}

    def score_orientations(self, rules):
        return np.array(list(self.values.values()))[rules.ids]


def search_exhaustively(rules, sentence, settings, weights, orientations, inserted, name_index):
    scores = {}

    def score_orientation(pair, orientation):
        return (
            weights[ORIENTATION_FEATURES[orientation]] * orientations.values[pair][orientation]
            if orientations and pair
            else 0.0
        )

    def extend(covered, span, last, words, score, may_insert):
        uncovered = [index for index in range(len(sentence)) if index not in covered]
        if (
            covered
            and may_insert
            and len(uncovered) <= settings.max_deleted
            and name_index not in uncovered
        ):
            total = score + weights.get("deletion", 0) * len(uncovered)
            scores[words] = max(total, scores.get(words, -np.inf))
        if uncovered and may_insert and inserted:
            extend(covered, span, last, (*words, inserted), score + weights["unknown"], False)
        for start in uncovered:
            for source, targets in rules.items():
                end, jump = start + len(source), abs(start - span[1])
                gap_unreachable = (
                    start > uncovered[0] and end - uncovered[0] > settings.distortion_limit
                )
                phrase_tokens = set(range(start, end))
                if sentence[start:end] != source or covered & phrase_tokens:
                    continue
                if gap_unreachable or jump > settings.distortion_limit:
                    continue
                orientation = 0 if span[1] == start else 1 if span[0] == end else 2
                for target, value in targets.items():
                    gain = value - weights["distortion"] * jump
                    gain += score_orientation((source, target), orientation) + score_orientation(
                        last, 3 + orientation
                    )
                    pair = (source, target)
                    extend(
                        covered | phrase_tokens,
                        (start, end),
                        pair,
                        words + target,
                        score + gain,
                        True,
                    )

    extend(set(), (-1, 0), None, (), 0.0, True)
    return scores


@pytest.mark.parametrize("setup", LM_SETUPS)
@pytest.mark.parametrize("seed", range(8))
def test_search_without_pruning_equals_exhaustive_search(setup, seed):
    rng = random.Random(seed)
    rules, lms = create_random_rules(rng, gaps=False), create_random_lms(rng, setup)
    orientations = RandomOrientations(rng, rules) if seed & 1 else None
    inserted = "u" if seed & 2 else None
    settings = PhraseSettings(
        beam=1e4, pop_limit=50_000, distortion_limit=rng.randint(0, 4), max_deleted=seed // 4 * 2
    )
    features = {"orientations": orientations} if orientations else {}
    model = create_fake_model(build_rule_table(rules), PhraseDecoder(settings), lms, features)
    searcher = SentenceDecoder(model, Weights({"deletion": -1.0, "lm.other": 0.3}))
    weights = searcher.weights.dense
    for length in (1, 3) if inserted else (2, 4):
        words = tuple(rng.choices(SOURCE_WORDS, k=length))
        proposals = [Proposal(0, 0, (Word(inserted),), {"unknown": 1})] if inserted else []
        document, sentence = create_sentence(words, proposals)
        name_index = rng.randrange(length)
        sentence.names.append(Name(2 * name_index, 2 * name_index + 1, "PER"))
        scores = search_exhaustively(
            rules, words, settings, weights, orientations, inserted, name_index
        )
        for size in (1, 2000):
            hypotheses = searcher.search(document, sentence, size)
            assert_equals_exhaustive(hypotheses, scores, lms, weights, size)


def decode_outputs(document, sentence, **settings):
    rules = {("a",): {("u",): 0.0}, ("b",): {("v",): 0.0}, ("c",): {("w",): 0.0}}
    lms = create_random_lms(random.Random(0), "one")
    model = create_fake_model(
        build_rule_table(rules), PhraseDecoder(PhraseSettings(**settings)), lms
    )
    hypotheses = SentenceDecoder(model, Weights()).search(document, sentence, 50)
    return {
        "".join(word.text for word in hypotheses.words(rank)) for rank in range(len(hypotheses))
    }


def test_search_with_tag_blocks_reordering():
    document, sentence = create_sentence("abbca", [Proposal(2, 3, (Word("|"),), forced=True)])
    sentence.tokens[2] = sentence.tokens[2]._replace(kind=TokenKind.TAG)
    assert decode_outputs(document, sentence, beam=1e4) == {"uv|wu", "vu|wu", "uv|uw", "vu|uw"}


def test_search_beyond_coverage_window_translates_every_token():
    proposal = Proposal(5, 105, (Word("|"),), forced=True)
    for output in decode_outputs(*create_sentence("a" * 5 + "b" * 100 + "c" * 100, [proposal])):
        assert output == "u" * 5 + "|" + "w" * 100


@pytest.mark.slow
def test_train_with_phrase_decoder_translates_with_its_features(train_tiny):
    model_directory = train_tiny("decoder=phrase", "proposers.zero_fertility={}")
    [[best]] = Translator.load(model_directory).stream(
        ["市长访问了一所学校。"], glossary={"市长": "MayoR"}
    )
    assert "MayoR" in best.text
    assert "school" in best.text
    assert {"distortion", "insertion"} <= best.features.keys()
