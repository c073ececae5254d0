"""Sets up the stacks for one sentence, runs the search and counts its features."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from namt_core.errors import NamtError
from namt_core.search.hypergraph import EDGE, Derivations, Forest
from namt_core.search.task import NONE, SearchTask, TranslationOptions
from namt_plugins.decoders.phrase import PhraseSettings
from namt_plugins.decoders.phrase.candidates import CANDIDATE, QUEUE, SETTINGS, SearchState
from namt_plugins.decoders.phrase.coverage import (
    DISCONTINUOUS,
    FORWARD_OFFSET,
    MONOTONE,
    SWAP,
    compute_future_costs,
)
from namt_plugins.decoders.phrase.forced import ForcedSearch
from namt_plugins.decoders.phrase.search import fill_stacks
from namt_plugins.decoders.phrase.stacks import (
    COUNTS,
    HYPOTHESIS,
    RECOMBINATION_ENTRY,
    STACK,
    StackStorage,
)
from namt_toolkit.kernels.bucket_queue import create_bucket_queue
from namt_toolkit.kernels.buffers import Buffers
from namt_toolkit.lm.state import LmState
from namt_toolkit.search.cells import sort_matches_by_cell
from namt_toolkit.search.forced import ForcedOption

_ORIENTATIONS = 2 * FORWARD_OFFSET
_CORNERS_PER_POP = 64


class PhraseDecoder:
    """A stack decoder with cube pruning, distortion and lexicalized reordering."""

    def __init__(self, settings: PhraseSettings) -> None:
        self.settings = settings
        self.max_span = settings.max_span
        self.rules_per_match = settings.rules_per_match
        self.weights = {"distortion": 0.3} | ({"deletion": -5.0} if settings.max_deleted else {})
        self._buffers = Buffers()

    def search(self, task: SearchTask, lm: LmState) -> Forest:
        """Decode one sentence. This thread's next call overwrites the forest."""
        if (task.option_table.matches["gaps"] != NONE).any():
            raise NamtError("The phrase decoder takes no rules with gaps. Use the phrase grammar.")
        storage = self._create_storage(task.option_table)
        root = lm.run(fill_stacks, task.option_table, self._create_search_state(task), storage)
        return Forest(storage.edges[: storage.counts[0]["edges"]], root)

    def search_forced(
        self, task: SearchTask, options: Sequence[ForcedOption], start: int, end: int | None
    ) -> Forest:
        """Return all derivations of a given translation. See `ForcedDecoder`."""
        state = self._create_search_state(task)
        search = ForcedSearch(self.settings, task, state.transitions, state.wall_limits)
        return search.search_target(options, start, end)

    def _create_storage(self, option_table: TranslationOptions) -> StackStorage:
        pop_limit, get_buffer = self.settings.pop_limit, self._buffers.get
        stack_count = 2 * len(option_table.tokens) + 1
        return StackStorage(
            np.zeros(1, COUNTS),
            np.zeros(stack_count, STACK),
            get_buffer("groups", stack_count * pop_limit, np.int32),
            get_buffer("hypotheses", stack_count * pop_limit, HYPOTHESIS),
            get_buffer("edges", 2 * stack_count * pop_limit + len(option_table.options), EDGE),
            get_buffer("leaves", len(option_table.options), np.int32),
            get_buffer("new_hypotheses", pop_limit + 1, HYPOTHESIS),
            get_buffer("recombination_table", 2 << pop_limit.bit_length(), RECOMBINATION_ENTRY),
            get_buffer("heap", pop_limit, np.int64),
        )

    def _create_search_state(self, task: SearchTask) -> SearchState:
        settings, option_table, get_buffer = self.settings, task.option_table, self._buffers.get
        matches, length = option_table.matches, len(option_table.tokens)
        order, cell_offsets, width = sort_matches_by_cell(matches, length)
        weighted = task.transitions * task.transition_weights
        transitions = weighted.reshape(len(weighted), -1, _ORIENTATIONS).sum(axis=1)
        first = matches["first_option"]
        best_transitions = transitions[first].reshape(-1, 2, FORWARD_OFFSET).max(axis=2).sum(axis=1)
        best = option_table.options["estimate"][first] + best_transitions
        deletion = task.weights[1] if settings.max_deleted else 0.0
        limits = (settings.pop_limit, settings.distortion_limit, settings.max_deleted, width)
        capacity = _CORNERS_PER_POP * settings.pop_limit + len(matches)
        return SearchState(
            np.array([(settings.beam, task.weights[0], deletion, *limits)], SETTINGS),
            order,
            cell_offsets,
            np.flatnonzero(matches["start"] == matches["end"]),
            _compute_wall_limits(option_table.tokens["is_wall"], matches),
            *compute_future_costs(matches, order, best, length, settings.distortion_limit),
            transitions,
            _compute_reordering_states(task),
            np.zeros(1, QUEUE),
            get_buffer("candidates", capacity, CANDIDATE),
            create_bucket_queue(self._buffers, capacity),
        )

    def features(self, task: SearchTask, derivations: Derivations) -> NDArray:
        """Return float64[derivation, feature]: distortion, deletion if enabled, transitions."""
        option_table, derivation_count = task.option_table, derivations.options.size
        matches = option_table.matches[option_table.options["match"][derivations.options.values]]
        covers = matches["start"] < matches["end"]
        options, rows = derivations.options.values[covers], derivations.options.row_of_value[covers]
        start, end = matches["start"][covers], matches["end"][covers]
        follows = np.r_[False, rows[1:] == rows[:-1]]
        previous_start = np.where(follows, np.roll(start, 1), NONE)
        previous_end = np.where(follows, np.roll(end, 1), 0)
        columns = [-np.bincount(rows, np.abs(start - previous_end), derivation_count)]
        if self.settings.max_deleted:
            columns.append(
                len(option_table.tokens) - np.bincount(rows, end - start, derivation_count)
            )
        orientation = np.select(
            [previous_end == start, previous_start == end], [MONOTONE, SWAP], DISCONTINUOUS
        )
        for column in range(task.transitions.shape[1]):
            is_forward, column_orientation = divmod(column % _ORIENTATIONS, FORWARD_OFFSET)
            values = task.transitions[options, column]
            values = np.roll(values, 1) * follows if is_forward else values
            columns.append(
                np.bincount(rows, values * (orientation == column_orientation), derivation_count)
            )
        return np.stack(columns, axis=1)


def _compute_wall_limits(is_wall: NDArray, matches: NDArray) -> NDArray:
    """Return the maximum phrase end per token. A wall is translated alone and in order.

    A match that contains a wall, such as a number with a tag inside, is a wall as a whole.
    """
    positions, wall_counts = np.arange(len(is_wall)), np.r_[0, np.cumsum(is_wall)]
    wall_matches = matches[wall_counts[matches["end"]] > wall_counts[matches["start"]]]
    wall_ends = np.where(is_wall, positions + 1, 0)
    wall_ends[wall_matches["start"]] = wall_matches["end"]
    next_wall = np.minimum.accumulate(np.where(wall_ends, positions, len(is_wall))[::-1])[::-1]
    return np.where(wall_ends, wall_ends, next_wall)


def _compute_reordering_states(task: SearchTask) -> NDArray:
    """Return a state per option. The last phrase blocks recombination only with transitions."""
    options = len(task.transitions)
    return np.arange(1, options + 1) if task.transitions.shape[1] else np.zeros(options, np.int64)
