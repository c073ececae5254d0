import numpy as np

from namt_core.jit import no_allocation_kernel
from namt_core.search.task import NONE
from namt_toolkit.kernels.bucket_queue import (
    create_bucket_queue,
    pop_candidate,
    push_candidate,
    reset_queue,
)
from namt_toolkit.kernels.buffers import Buffers


@no_allocation_kernel
def drain_queue(queue, scores, top_score, min_score, order):
    reset_queue(queue, top_score)
    for index in range(len(scores)):
        push_candidate(queue, scores[index], index)
    for index in range(len(order)):
        order[index] = pop_candidate(queue, min_score)


def get_pop_order(queue, scores, top_score, min_score):
    order = np.empty(len(scores) + 1, np.int64)
    drain_queue(queue, scores, top_score, min_score, order)
    assert order[-1] == NONE
    return order[order != NONE]


def test_pop_candidate_with_min_score_returns_descending_scores():
    rng, queue = np.random.default_rng(0), create_bucket_queue(Buffers(), 500)
    for top_score in (-300.0, 5.0):  # The second iteration reuses a nonempty queue.
        scores = top_score - rng.permutation(2000)[:500] / 50
        order = get_pop_order(queue, scores, top_score, top_score - 20.01)
        assert scores[order].tolist() == sorted(scores[scores >= top_score - 20.01], reverse=True)


def test_pop_candidate_with_extreme_scores_returns_every_candidate():
    scores = np.array([0.0, 1e30, -1e30, np.inf, -np.inf, np.nan, -1.0])
    order = get_pop_order(create_bucket_queue(Buffers(), len(scores)), scores, 0.0, -np.inf)
    assert sorted(order) == list(range(len(scores)))
    assert order[2:4].tolist() == [0, 6]
