"""Fills one stack after another by cube pruning: a group of hypotheses by a span's options."""

from typing import Any

from namt_core.jit import inline, internal_kernel, no_allocation_kernel
from namt_core.search.task import NONE, TranslationOptions
from namt_plugins.decoders.phrase.candidates import (
    SearchState,
    add_candidate,
    enqueue_insertions,
    enqueue_phrases,
    estimate_future_cost,
    score_reordering,
)
from namt_plugins.decoders.phrase.coverage import (
    extend_coverage,
    is_uncovered,
)
from namt_plugins.decoders.phrase.stacks import (
    StackStorage,
    add_edge,
    add_hypothesis,
    finalize_stack,
    get_scratch_hypothesis,
)
from namt_toolkit.kernels.bucket_queue import pop_candidate, push_candidate, reset_queue
from namt_toolkit.lm.chart_state import LEFT_STATE_FULL, join_states, prefetch_first_word
from namt_toolkit.lm.query_cache import LmQueryCache
from namt_toolkit.lm.word_scoring import END_KEY, get_start_context, score_word
from namt_toolkit.search.cells import MIN_SCORE
from namt_toolkit.search.edges import recombine_edge
from namt_toolkit.search.options import get_rule_states

# Fraction of the parent's LM residual (exact score minus estimate) added to the estimate of a
# neighbor with the same phrase.
_RESIDUAL_DECAY = 0.6


@no_allocation_kernel
def fill_stacks(
    lm: LmQueryCache, option_table: TranslationOptions, search: SearchState, storage: StackStorage
) -> int:
    """Decode a sentence, and return the root node of `storage.edges`."""
    _init_stacks(lm, storage)
    length = len(option_table.tokens)
    for stack in range(1, 2 * length + 1):
        queue, covered = search.queue[0], stack // 2
        queue.candidate_count, queue.best = 0, MIN_SCORE
        if stack % 2:
            enqueue_insertions(option_table, search, storage, stack - 1)
        else:
            for source_stack in range(
                stack - 1, 2 * max(covered - search.settings[0].width, 0) - 1, -1
            ):
                enqueue_phrases(
                    option_table, search, storage, source_stack, covered - source_stack // 2
                )
        finalize_stack(storage, stack, _pop_candidates(lm, option_table, search, storage))
    return _build_root(lm, option_table, search, storage)


@inline
def _init_stacks(lm: LmQueryCache, storage: StackStorage) -> None:
    counts = storage.counts[0]
    counts.hypotheses, counts.groups, counts.edges, counts.new_count, counts.generation = (
        1,
        1,
        0,
        0,
        0,
    )
    for entry in storage.recombination_table:
        entry.generation = NONE
    for option in range(len(storage.leaves)):
        storage.leaves[option] = NONE
    empty = storage.hypotheses[0]
    empty.score, empty.future, empty.gap, empty.bits = 0.0, 0.0, 0, 0
    empty.start, empty.end, empty.option, empty.next = NONE, 0, NONE, NONE
    empty.context, empty.node = get_start_context(lm), add_edge(storage, 0.0, NONE, NONE, NONE)
    storage.groups[0], storage.stacks[0].first, storage.stacks[0].end = 0, 0, 1


@internal_kernel
def _pop_candidates(
    lm: LmQueryCache, option_table: TranslationOptions, search: SearchState, storage: StackStorage
) -> float:
    """Build the best candidates, and return the threshold of the beam."""
    queue, beam, pop_limit = search.queue[0], search.settings[0].beam, search.settings[0].pop_limit
    top_score = MIN_SCORE
    for corner in search.candidates[: queue.candidate_count]:
        top_score = max(top_score, corner.estimate)
    reset_queue(search.bucket_queue, top_score)
    for index, corner in enumerate(search.candidates[: queue.candidate_count]):
        push_candidate(search.bucket_queue, corner.estimate, index)
    for _ in range(pop_limit):
        index = pop_candidate(search.bucket_queue, queue.best - beam)
        if index == NONE:
            break
        candidate = search.candidates[index]
        rule_states = get_rule_states(lm, option_table, option_table.options[candidate.option])
        next_hypothesis = storage.hypotheses[candidate.hypothesis].next
        if next_hypothesis != NONE:
            prefetch_first_word(
                lm, storage.hypotheses[next_hypothesis].context, rule_states.left[0]
            )
        lm_residual = _extend_hypothesis(lm, option_table, search, storage, candidate, rule_states)
        # Options advance only from a group's best hypothesis, so no candidate comes twice.
        for axis in range(1 + (candidate.is_first and candidate.option + 1 < candidate.end_option)):
            if axis or next_hypothesis != NONE:
                search.candidates[queue.candidate_count] = candidate
                neighbor = search.candidates[queue.candidate_count]
                neighbor.hypothesis = candidate.hypothesis if axis else next_hypothesis
                neighbor.option, neighbor.is_first = candidate.option + axis, axis == 1
                if add_candidate(
                    option_table, search, storage, 0.0 if axis else _RESIDUAL_DECAY * lm_residual
                ):
                    push_candidate(
                        search.bucket_queue, neighbor.estimate, queue.candidate_count - 1
                    )
    return queue.best - beam


@inline
def _extend_hypothesis(
    lm: LmQueryCache,
    option_table: TranslationOptions,
    search: SearchState,
    storage: StackStorage,
    candidate: Any,
    rule_states: Any,
) -> float:
    """Build a candidate, and return its LM residual: the exact score minus the estimate."""
    previous, index = storage.hypotheses[candidate.hypothesis], candidate.option
    option, queue = option_table.options[index], search.queue[0]
    match = option_table.matches[option.match]
    phrase_state = rule_states.left[0], rule_states.right[0]
    score_delta, _, context = join_states(lm, LEFT_STATE_FULL, previous.context, *phrase_state)
    gain = float(option.score) + rule_states.score + score_delta
    storage.new_hypotheses[storage.counts[0].new_count] = previous
    hypothesis = get_scratch_hypothesis(storage)
    hypothesis.score += gain + score_reordering(option_table, search, previous, index)
    hypothesis.future, hypothesis.context = estimate_future_cost(search, candidate), context
    queue.best = max(queue.best, hypothesis.score + hypothesis.future)
    if hypothesis.score + hypothesis.future >= queue.best - search.settings[0].beam:
        if match.start < match.end:
            span = match.start, match.end
            hypothesis.gap, hypothesis.bits = extend_coverage(previous.gap, previous.bits, *span)
            hypothesis.start, hypothesis.end, hypothesis.option = match.start, match.end, index
        add_hypothesis(
            storage,
            previous,
            index,
            0 if hypothesis.option == NONE else search.states[hypothesis.option],
        )
    return gain - option.estimate


@inline
def _can_finish(option_table: TranslationOptions, hypothesis: Any) -> bool:
    for token in range(hypothesis.gap, len(option_table.tokens)):
        is_deleted = is_uncovered(hypothesis.gap, hypothesis.bits, token, token + 1)
        if is_deleted and option_table.tokens[token].is_required:
            return False
    return True


@inline
def _build_root(
    lm: LmQueryCache, option_table: TranslationOptions, search: SearchState, storage: StackStorage
) -> int:
    root, length, settings = NONE, len(option_table.tokens), search.settings[0]
    for deleted_count in range(min(settings.max_deleted, length - 1) + 1):
        stack = storage.stacks[2 * (length - deleted_count)]
        for best in storage.groups[stack.first : stack.end]:
            index = best if _can_finish(option_table, storage.hypotheses[best]) else NONE
            while index != NONE:
                last = storage.hypotheses[index]
                score = last.score + score_word(lm, last.context, END_KEY)[0]
                edge = add_edge(
                    storage, score + settings.deletion * deleted_count, NONE, last.node, NONE
                )
                root, index = recombine_edge(storage.edges, root, edge), last.next
    return root
