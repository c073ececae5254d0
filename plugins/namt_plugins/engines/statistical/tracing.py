"""The statistical engine's `Tracer`: derivations, forced decoding and rule estimates."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from namt_core.batches import Firings
from namt_core.contracts import Decoder, LmRunner
from namt_core.errors import NamtError
from namt_core.hypotheses import Hypotheses
from namt_core.model import Model
from namt_core.ragged import Ragged
from namt_core.search.hypergraph import Derivations, Forest
from namt_core.search.task import MATCH, NONE, SearchTask
from namt_core.text import Document, Sentence
from namt_core.weights import Weights
from namt_plugins.engines.statistical.derivation_tree import SentenceRules
from namt_plugins.engines.statistical.sentence_decoder import SentenceDecoder
from namt_toolkit.explanation.features import list_features
from namt_toolkit.explanation.tracing import (
    ForcedTrace,
    RuleApplication,
    Trace,
    split_text,
    split_tokens,
)
from namt_toolkit.search.forced import ForcedDecoder, ForcedOption, find_forced_options
from namt_toolkit.search.lattice import Lattice

_FORCED_LIST_SIZE = 200
"""Word sequences that give the same text, such as a name as one word or two, differ in LM score.
This many of them are scored."""


class _UnreachableError(Exception):
    """The target has no derivation."""


class _SubstituteDecoder:
    """A `Decoder` without a table limit, whose search is `search_task`."""

    rules_per_match = 1 << 30
    search_task: Callable[[SearchTask], Forest]

    def __init__(self, decoder: Decoder) -> None:
        self.weights, self.max_span = decoder.weights, decoder.max_span
        self._decoder = decoder

    def search(self, task: SearchTask, lm: LmRunner) -> Forest:
        return self.search_task(task)

    def features(self, task: SearchTask, derivations: Derivations) -> NDArray:
        return self._decoder.features(task, derivations)


class _RecordingSearcher(SentenceDecoder):
    """A searcher that keeps the derivations of its last search."""

    lattice: Lattice

    def trace_search(self, document: Document, sentence: Sentence, size: int) -> Trace:
        hypotheses, derivations = self.search(document, sentence, size), self._derivations
        score_options = partial(self._score_options, document, sentence, self.lattice, self._task)
        rules = SentenceRules(self.model, self.weights, sentence, self.lattice, self._task)

        def get_rules(row: int) -> list[RuleApplication]:
            options = derivations.options.row(row).astype(np.int64)
            return rules.build_tree(options, score_options(options))

        return Trace(hypotheses, get_rules)

    def _compute_features(
        self,
        document: Document,
        sentence: Sentence,
        lattice: Lattice,
        task: SearchTask,
        derivations: Derivations,
    ) -> tuple[NDArray, dict[str, Firings]]:
        self.lattice, self._task, self._derivations = lattice, task, derivations
        return super()._compute_features(document, sentence, lattice, task, derivations)

    def _score_options(
        self,
        document: Document,
        sentence: Sentence,
        lattice: Lattice,
        task: SearchTask,
        options: NDArray,
    ) -> Hypotheses:
        """Return a wordless hypothesis for each of `options`, with only its own features."""
        zeros = np.zeros(len(options))
        empty = Ragged(np.zeros(0, np.int32), np.zeros(len(options) + 1, np.int64))
        rows = Ragged(options, np.arange(len(options) + 1))
        derivations = Derivations(zeros, empty, empty, rows, empty, zeros)
        dense, sparse = super()._compute_features(document, sentence, lattice, task, derivations)
        dense[:, self._decoder_columns + self.features.transition_columns] = 0
        return Hypotheses([], empty, empty, zeros, self.features.names, dense, sparse)

    def estimate_rules(self, groups: NDArray) -> dict[int, float]:
        matches, ranking = np.zeros(len(groups), MATCH), self._ranking
        matches["group"] = groups
        with self._language_models.acquire_workspace() as workspace:
            self._rank_new_rules(matches, workspace.background)
        return {
            int(ranked["rule"]): float(ranked["estimate"])
            for group in ranking.groups[ranking.group_indices[groups]]
            for ranked in ranking.rules[group["first"] : group["end"]]
        }


class StatisticalTracer:
    """Implements `Tracer` with the searcher that translation uses."""

    def __init__(self, model: Model, weights: Weights) -> None:
        self._model, self._substitute = model, _SubstituteDecoder(model.decoder)
        self._searcher = _RecordingSearcher(model, weights)
        self._forced_searcher = _RecordingSearcher(model, weights, self._substitute)

    def trace_search(self, document: Document, sentence: Sentence, size: int) -> Trace:
        """See `Tracer.trace_search`."""
        return self._searcher.trace_search(document, sentence, size)

    def estimate_rules(self, groups: NDArray) -> dict[int, float]:
        """See `Tracer.estimate_rules`."""
        return self._searcher.estimate_rules(groups)

    def force_target(
        self, document: Document, sentence: Sentence, target: list[str], start: int, end: int | None
    ) -> ForcedTrace:
        """See `Tracer.force_target`."""
        model, searcher = self._model, self._forced_searcher
        if not isinstance(decoder := model.decoder, ForcedDecoder):
            raise NamtError(
                f"The decoder '{model.config.require_use('decoder').name}' has no method "
                "search_forced, so it cannot decode a given translation. Omit the translation."
            )
        self._searcher.search(document, sentence)
        words, local_words = model.rules.target_vocabulary.words, self._searcher.lattice.local_words
        options: list[ForcedOption] = []

        def get_units(word: int) -> list[str]:
            if word < len(words):
                return split_tokens([words[word]])
            return split_text(local_words[word - len(words)].text, model.target_tokenizer)

        def search_task(task: SearchTask) -> Forest:
            options.extend(find_forced_options(task.option_table, target, get_units))
            if (forest := decoder.search_forced(task, options, start, end)).root == NONE:
                raise _UnreachableError
            return forest

        self._substitute.search_task = search_task
        try:
            hypotheses, get_rules = searcher.trace_search(document, sentence, _FORCED_LIST_SIZE)
        except _UnreachableError:
            return ForcedTrace(None, *_find_coverage(options))
        scores = [
            sum(f.score for f in list_features(model, searcher.weights, hypotheses, row).values())
            for row in range(len(hypotheses))
        ]
        trace = Trace(replace(hypotheses, scores=np.array(scores)), get_rules)
        return ForcedTrace(trace, *_find_coverage(options))


def _find_coverage(options: list[ForcedOption]) -> tuple[set[int], set[int]]:
    source_positions, target_positions = set[int](), set[int]()
    for option in options:
        gaps = (range(*gap) for gap in option.gaps)
        source_positions |= set(range(option.start, option.end)).difference(*gaps)
    # Options with the same words share a segment.
    for segment in {id(s): s for option in options for s in option.segments}.values():
        target_positions.update(*(range(start, max(ends)) for start, ends in segment.items()))
    return source_positions, target_positions
