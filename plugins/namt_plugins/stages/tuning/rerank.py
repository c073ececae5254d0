"""Tuning step 4: the weights of the reranker features, relative to the search score."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from namt_core.executor import map_in_threads
from namt_core.hypotheses import Hypotheses
from namt_core.reranking import Reranking, ScoredDocument
from namt_core.weights import SEARCH_SCORE, Weights
from namt_plugins.stages.tuning.nbest_accumulator import NbestAccumulator
from namt_plugins.stages.tuning.session import Trial, TuningSession
from namt_toolkit.stage_sharing.records import NBEST_SLOT, iter_records

_MIN_NBEST_SIZE = 50
_WEIGHT_SAMPLE_COUNT = 500


def tune(session: TuningSession, weights: Weights) -> Weights:
    """Return `weights` with reranker weights, tuned again after adaptation if a reranker adapts."""
    reranking = Reranking(session.model, weights)
    scored = _search_and_score(session, reranking, weights)
    if not reranking.is_adaptive:
        return _fit_weights(session, reranking, weights, scored)
    first_pass = list(scored)
    weights = _fit_weights(session, reranking, weights, first_pass)
    reranking = Reranking(session.model, weights)
    return _fit_weights(session, reranking, weights, reranking.adapt(first_pass))


def _search_and_score(
    session: TuningSession, reranking: Reranking, weights: Weights
) -> Iterator[ScoredDocument]:
    model, indices = session.model, range(len(session.items))
    nbest_lists: Iterator[Hypotheses] = (
        iter_records(model.directories[NBEST_SLOT])
        if NBEST_SLOT in model.directories
        else session.search(weights, model.config.rerank_size, indices, explain=False)
    )
    searched = (
        (document, list(islice(nbest_lists, len(document.sentences))))
        for document in session.documents
    )
    threads = 1 if session.executor.is_cluster else session.executor.workers
    return map_in_threads(lambda item: reranking.score(*item), searched, threads, prefetch=2)


def _fit_weights(
    session: TuningSession,
    reranking: Reranking,
    weights: Weights,
    documents: Iterable[ScoredDocument],
) -> Weights:
    names = tuple(reranking.weights)
    session.accumulator = NbestAccumulator(len(session.items))
    sentences = (
        pair
        for document in documents
        for pair in zip(document.lists, document.features, strict=True)
    )
    for index, (hypotheses, features) in enumerate(sentences):
        session.add_nbest(
            index, _prune_nbest(replace(hypotheses, feature_names=names, features=features))
        )
    free_names = [name for name in names if name != SEARCH_SCORE]
    lists = session.accumulator.build_lists(session.objective, reranking.weights, free_names)

    def evaluate_weights(rerank: dict[str, float]) -> Trial:
        totals = lists.totals(np.array([rerank[name] for name in free_names]))
        return Trial(replace(weights, rerank=rerank), totals)

    def run_initial_trial() -> Trial:
        baseline = evaluate_weights(reranking.weights | dict.fromkeys(free_names, 0.0))
        session.log_trial("without rerankers", baseline)
        return max(baseline, evaluate_weights(reranking.weights), key=session.score)

    def run_trial(best: Weights, rng: Generator) -> Trial:
        return evaluate_weights(session.propose_weights(lists, best.rerank, free_names, rng))

    return session.optimize_weights(
        run_initial_trial, run_trial, session.settings.iterations, resumable=False
    )


def _prune_nbest(hypotheses: Hypotheses) -> Hypotheses:
    """Keep the top hypotheses and those that rank first under any of many random weights.

    With so few features, most of a long list never ranks first and needs no metric statistics.
    """
    if len(hypotheses) <= 2 * _MIN_NBEST_SIZE:
        return hypotheses
    features: NDArray = hypotheses.features - hypotheses.features.mean(axis=0)
    features /= np.maximum(features.std(axis=0), 1e-9)
    weight_samples = np.random.default_rng(0).standard_normal(
        (_WEIGHT_SAMPLE_COUNT, features.shape[1])
    )
    weight_samples[:, 0] = np.abs(weight_samples[:, 0])
    # Half of the samples weight every reranker positively, as tuned weights usually do.
    weight_samples[::2, 2:] = np.abs(weight_samples[::2, 2:])
    return hypotheses.take(
        np.union1d(np.arange(_MIN_NBEST_SIZE), (weight_samples @ features.T).argmax(axis=1))
    )
