"""Contract checks for the component kinds that train on the whole corpus.

Each check returns the component's output, so that the caller can compare runs.
"""

from typing import Any

import numpy as np

from namt_core.contracts import Aligner, Grammar, LanguageModel, NamePairer, TopicAnalyzer
from namt_core.corpus import NAME_PAIR
from namt_core.search.compiled_lm import CompiledLm
from namt_core.search.ngram_table import NgramTable
from namt_core.testing.component_fixture import Check, ComponentFixture, require


def _require_distribution(weights: Any, method_name: str) -> None:
    is_valid = np.min(weights) >= 0 and np.isclose(np.sum(weights), 1)
    require(
        is_valid, f"The weights from {method_name} must sum to 1, with none below 0: {weights}."
    )


def check_aligner(fixture: ComponentFixture) -> Any:
    """Check that links are int16, in range, sorted and distinct."""
    source, target = fixture.data.text.source.words, fixture.data.text.target.words
    links = fixture.require_protocol(Aligner).align(source, target, fixture.data)
    require(links.size == source.size, "align must return one row for each pair.")
    require(links.values.dtype == np.int16, "Links must be int16.")
    lengths = np.column_stack([source.lengths, target.lengths])[links.row_of_value]
    require(((links.values >= 0) & (links.values < lengths)).all(), "A link is outside its pair.")
    rows = np.column_stack([links.row_of_value, links.values])
    require(np.array_equal(rows, np.unique(rows, axis=0)), "Links must be sorted and distinct.")
    return rows


def check_grammar(fixture: ComponentFixture) -> Any:
    """Check that the extracted rule table is consistent."""
    table = fixture.require_protocol(Grammar).extract(fixture.data)
    require(table.group_offsets[-1] == len(table), "group_offsets must end at the last rule.")
    features = table.features[:]
    require(features.shape == (len(table), len(table.weights)), "A feature has no weight.")
    require(np.isfinite(features).all(), "A rule has a feature that is not finite.")
    sides = (table.sources, table.source_vocabulary), (table.targets, table.target_vocabulary)
    for symbols, vocabulary in sides:
        require((symbols.values < len(vocabulary)).all(), "A symbol is outside its vocabulary.")
    distinct = {row.tobytes() for row in table.sources.rows()}
    require(len(distinct) == table.sources.size, "Two groups have the same source side.")
    return table.sources, table.targets, features


def check_name_pairer(fixture: ComponentFixture) -> Any:
    """Check that name pairs are in range, ordered and disjoint."""
    pairs = fixture.require_protocol(NamePairer).pair(fixture.data)
    require(pairs.dtype == NAME_PAIR, "pair must return NAME_PAIR records.")
    for side in ("source", "target"):
        words = getattr(fixture.data.text, side).words
        start, end = pairs[f"{side}_start"], pairs[f"{side}_end"]
        inside = (start >= 0) & (start < end) & (end <= words.lengths[pairs["pair"]])
        require(inside.all(), f"A name is outside its {side} sentence.")
        spans = words.offsets[pairs["pair"], None] + np.column_stack([start, end])
        boundaries = (spans if side == "source" else np.sort(spans, axis=0)).ravel()
        require(
            (np.diff(boundaries) >= 0).all(), f"Names overlap in the {side}, or are out of order."
        )
    return pairs.tolist()


def check_language_model(fixture: ComponentFixture) -> Any:
    """Check the mixtures, the `adaptive` flag and the scores that search computes."""
    model: LanguageModel = fixture.require_protocol(LanguageModel)
    mixtures = []
    for document in (None, *fixture.build_documents()):
        mixture = model.mixture(document)
        if not mixture:
            require(model.adaptive, "Only an adaptive model may return an empty mixture.")
            continue
        require(
            all(isinstance(table, NgramTable | CompiledLm) for table, _ in mixture),
            "A mixture must be pairs of an NgramTable or a CompiledLm and its weight.",
        )
        _require_distribution([weight for _, weight in mixture], "mixture")
        mixtures.append(tuple(mixture))
    require(
        model.adaptive or len(set(mixtures)) == 1,
        "A model that depends on the document must be adaptive.",
    )
    feature_name = fixture.slot.replace("language_model.", "lm.", 1)
    nbest_lists = fixture.search(fixture.build_documents()[0])
    scores = np.concatenate(
        [nbest.features[:, nbest.feature_names.index(feature_name)] for nbest in nbest_lists]
    )
    require((np.isfinite(scores) & (scores <= 0)).all(), "Tables must hold log-probabilities.")
    return scores


def check_topic_analyzer(fixture: ComponentFixture) -> Any:
    """Check the training topics and the topic distribution of each document."""
    analyzer: TopicAnalyzer = fixture.require_protocol(TopicAnalyzer)
    topics = analyzer.training_topics()
    require(
        topics.shape == (len(fixture.data.text),)
        and np.isin(topics, range(-1, analyzer.size)).all(),
        "training_topics must return a topic below size, or -1, per training pair.",
    )
    distributions = [analyzer.analyze(document) for document in fixture.build_documents()]
    require(distributions[-1] is None, "analyze must return None for a document without words.")
    for weights in distributions:
        if weights is not None:
            require(
                np.shape(weights) == (analyzer.size,), "analyze must return one weight per topic."
            )
            _require_distribution(weights, "analyze")
    return topics, distributions


CHECKS: dict[str, Check] = {
    "aligner": check_aligner,
    "grammar": check_grammar,
    "name_pairer": check_name_pairer,
    "language_model": check_language_model,
    "topic_analyzer": check_topic_analyzer,
}
