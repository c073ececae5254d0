"""Forced decoding by a left-to-right search without pruning."""

from collections import defaultdict
from collections.abc import Sequence
from inspect import unwrap
from typing import NamedTuple

from numpy.typing import NDArray

from namt_core.search.hypergraph import Forest
from namt_core.search.task import NONE, SearchTask
from namt_plugins.decoders.phrase import PhraseSettings
from namt_plugins.decoders.phrase.coverage import FORWARD_OFFSET, classify_orientation
from namt_toolkit.search.forced import Edge, ForcedOption, ForestBuilder


class _State(NamedTuple):
    """`coverage` has a bit per source token. The other fields describe the last phrase."""

    target_end: int
    coverage: int = 0
    start: int = NONE
    end: int = 0
    option: int = NONE


class ForcedSearch(NamedTuple):
    """The inputs of one search. `transitions` and `wall_limits` are as in `SearchState`."""

    settings: PhraseSettings
    task: SearchTask
    transitions: NDArray
    wall_limits: NDArray

    def search_target(self, options: Sequence[ForcedOption], start: int, end: int | None) -> Forest:
        """Return all derivations. See `ForcedDecoder.search_forced`."""
        builder, length = ForestBuilder(), len(self.task.option_table.tokens)
        phrases: dict[int, list[tuple[ForcedOption, int, int]]] = defaultdict(list)
        for option in options:
            leaf = builder.add_node([(option.score, option.option, NONE, NONE)])
            for target_start, target_ends in option.segments[0].items():
                phrases[target_start] += [(option, leaf, position) for position in target_ends]
        # Stack 2n has n covered tokens. Stack 2n + 1 also has an inserted word after them.
        stacks: list[dict[_State, list[Edge]]] = [defaultdict(list) for _ in range(2 * length + 1)]
        stacks[0][_State(start)].append((0.0, NONE, NONE, NONE))
        root_edges: list[Edge] = []
        for index, stack in enumerate(stacks):
            for state, incoming in stack.items():
                node, covered_count = builder.add_node(incoming), index // 2
                if index % 2 == 0 and end in (None, state.target_end) and self._can_finish(state):
                    deleted_count = length - covered_count
                    score = self.task.weights[1] * deleted_count if deleted_count else 0.0
                    root_edges.append((score, NONE, node, NONE))
                for option, leaf, target_end in phrases[state.target_end]:
                    width = option.end - option.start
                    if width and self._can_extend(state, option):
                        coverage = state.coverage | ((1 << width) - 1) << option.start
                        last = option.option if self.task.transitions.shape[1] else NONE
                        extended = _State(target_end, coverage, option.start, option.end, last)
                        edge = self._score_reordering(state, option), NONE, node, leaf
                        builder.add_edge(stacks[2 * (covered_count + width)][extended], edge)
                    elif not width and index % 2 == 0 and covered_count < length:
                        extended = state._replace(target_end=target_end)
                        builder.add_edge(stacks[index + 1][extended], (0.0, NONE, node, leaf))
        return builder.build_forest(root_edges)

    def _can_extend(self, state: _State, option: ForcedOption) -> bool:
        limit, width = self.settings.distortion_limit, option.end - option.start
        gap = (~state.coverage & (state.coverage + 1)).bit_length() - 1
        return (
            not state.coverage >> option.start & ((1 << width) - 1)
            and abs(option.start - state.end) <= limit
            and option.end <= min(gap + max(limit, width), self.wall_limits[gap])
        )

    def _can_finish(self, state: _State) -> bool:
        tokens = self.task.option_table.tokens
        if len(tokens) - state.coverage.bit_count() > min(
            self.settings.max_deleted, len(tokens) - 1
        ):
            return False
        required = tokens["is_required"].nonzero()[0].tolist()
        return all(state.coverage >> position & 1 for position in required)

    def _score_reordering(self, state: _State, option: ForcedOption) -> float:
        # An inlined kernel cannot be called from Python, but its source function can.
        orientation = unwrap(classify_orientation)(state.start, state.end, option.start, option.end)
        score = self.transitions[option.option, orientation]
        if state.option != NONE:
            score += self.transitions[state.option, FORWARD_OFFSET + orientation]
        return float(score - self.task.weights[0] * abs(option.start - state.end))
