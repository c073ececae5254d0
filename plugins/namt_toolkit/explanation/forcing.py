"""Forced decoding of a line, whose translation is divided among its sentences."""

from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from namt_core.batches import Firings
from namt_core.hypotheses import Hypotheses
from namt_core.model import Model
from namt_core.ragged import Ragged
from namt_core.text import Document, Sentence
from namt_toolkit.explanation.results import ForcedResult
from namt_toolkit.explanation.tracing import Trace, Tracer, split_text

SCORE_TOLERANCE = 1e-3
"""Search sums float32 scores, so a smaller difference is rounding."""


class Choice(NamedTuple):
    """A row of a trace."""

    trace: Trace
    row: int

    @property
    def score(self) -> float:
        """The search score."""
        return float(self.trace.hypotheses.scores[self.row])


def force_line(
    model: Model,
    tracer: Tracer,
    document: Document,
    searched: list[tuple[Sentence, Trace]],
    text: str,
) -> list[Choice] | ForcedResult:
    """Return the best derivation of `text` for each of a line's sentences, or why there is none.

    `searched` has each sentence with its n-best list, from which equally good rows are preferred.
    """
    target = split_text(text, model.target_tokenizer)
    paths: dict[int, tuple[float, list[Choice]]] = {0: (0.0, [])}
    produced_positions, untranslated_tokens = set[int](), []
    for index, (sentence, nbest) in enumerate(searched):
        end = len(target) if index == len(searched) - 1 else None
        extended: dict[int, tuple[float, list[Choice]]] = {}
        for start in paths or [0]:  # After a failure, only the coverage is needed.
            forced = tracer.force_target(document, sentence, target, start, end)
            for trace in filter(None, [nbest, forced.trace] if paths else []):
                for row in range(len(trace.hypotheses)):
                    output = trace.hypotheses.get_text(row, model.writer)
                    units, choice = split_text(output, model.target_tokenizer), Choice(trace, row)
                    stop, score = start + len(units), paths[start][0] + choice.score
                    best_score = (
                        extended[stop][0] + SCORE_TOLERANCE if stop in extended else -np.inf
                    )
                    if target[start:stop] == units and score > best_score:
                        extended[stop] = score, [*paths[start][1], choice]
        paths = extended
        produced_positions |= forced.target_positions
        untranslated_tokens += [
            token.word
            for i, token in enumerate(sentence.tokens)
            if i not in forced.source_positions
        ]
    if len(target) in paths:
        return paths[len(target)][1]
    runs = groupby(range(len(target)), produced_positions.__contains__)
    missing = [" ".join(target[i] for i in run) for is_produced, run in runs if not is_produced]
    return ForcedResult(text, "unreachable", [], {}, missing, untranslated_tokens)


def append_hypothesis(hypotheses: Hypotheses, addition: Hypotheses) -> Hypotheses:
    """Return the rows of `hypotheses` and then those of `addition`, without sorting them."""
    word_list = list(dict.fromkeys([*hypotheses.word_list, *addition.word_list]))
    ids = {word: index for index, word in enumerate(word_list)}
    word_ids = []
    for part in (hypotheses, addition):
        new_ids = np.array([ids[word] for word in part.word_list], np.int64)
        word_ids.append(Ragged(new_ids[part.word_ids.values], part.word_ids.offsets))
    sparse = dict(hypotheses.sparse)
    for name, firings in addition.sparse.items():
        parts = [sparse[name]] if name in sparse else []
        parts.append(firings._replace(rows=firings.rows + len(hypotheses)))
        sparse[name] = Firings(*map(np.concatenate, zip(*parts, strict=True)))
    assert hypotheses.proposals is not None and addition.proposals is not None
    return replace(
        hypotheses,
        word_list=word_list,
        word_ids=Ragged.concatenate(word_ids),
        links=Ragged.concatenate([hypotheses.links, addition.links]),
        scores=np.concatenate([hypotheses.scores, addition.scores]),
        features=np.vstack([hypotheses.features, addition.features]),
        sparse=sparse,
        proposals=Ragged.concatenate([hypotheses.proposals, addition.proposals]),
    )
