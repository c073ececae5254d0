"""A sentence and its proposals as the arrays that search reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from namt_core.errors import NamtError
from namt_core.ragged import Ragged
from namt_core.search.rule_table import RuleTable
from namt_core.search.task import NONE
from namt_core.text import NAME_TYPES, Proposal, Sentence, TokenKind, Word
from namt_core.vocabulary import FIRST_TYPE, hash_word
from namt_core.weights import LENGTH
from namt_toolkit.search.matching import NAME_SLOT, TOKEN

FILLERS_PER_NAME = 3

PROPOSAL = np.dtype(
    [("start", np.int32), ("end", np.int32), ("score", np.float64), ("key", np.int64)]
)


@dataclass(frozen=True, eq=False)
class Lattice:
    """The search input for one sentence.

    `tokens` is TOKEN[token_count], `slots` is NAME_SLOT[name_count], and `proposal_features` is
    float64[proposal, dense feature].
    """

    tokens: NDArray
    slots: NDArray
    fillers: NDArray
    """int32 proposal indices, by descending score within each name slot."""
    proposals: NDArray
    """The PROPOSAL records that forced spans allow. `key` is a hash of their LM words."""
    origins: NDArray
    """int64: the index of each proposal in `Sentence.proposals`."""
    proposal_words: Ragged
    proposal_features: NDArray
    local_words: list[Word]
    """Words outside the target vocabulary. Their ids start at the vocabulary size."""
    local_keys: NDArray
    bracket_middles: NDArray
    """int32: the split point of each bracketing rule. These rules are the last of `proposals`."""


def filter_proposals(proposals: Sequence[Proposal], length: int) -> tuple[list[int], list[bool]]:
    """Return the indices of the proposals that forced spans allow, and a forced flag per token.

    Of two overlapping forced proposals, the earlier in `proposals` takes precedence.
    """
    forced_spans: list[tuple[int, int] | None] = [None] * length
    for proposal in proposals:
        start, end = proposal.start, proposal.end
        if not 0 <= start <= end <= length:
            raise NamtError(f"A proposal from '{proposal.origin}' lies outside its sentence.")
        if proposal.forced and not any(forced_spans[start:end]):
            forced_spans[start:end] = [(start, end)] * (end - start)
    retained_indices = [
        index
        for index, p in enumerate(proposals)
        if not any(forced_spans[p.start : p.end])
        or (p.forced and forced_spans[p.start] == (p.start, p.end))
    ]
    return retained_indices, [span is not None for span in forced_spans]


def build_lattice(
    sentence: Sentence,
    rules: RuleTable,
    columns: Mapping[str, int],
    weights: NDArray,
    max_span: int,
    sparse_scores: NDArray | None = None,
) -> Lattice:
    """Encode a sentence and score its proposals.

    Args:
        sentence: A tokenized sentence with its proposals.
        rules: The table whose vocabularies define the word ids.
        columns: The index in `weights` of each dense feature.
        weights: float64[dense feature].
        max_span: The maximum number of tokens per match.
        sparse_scores: float64[len(sentence.proposals)], added to the dense scores.

    Raises:
        NamtError: A proposal is out of range or has an undeclared feature.
    """
    retained_indices, forced = filter_proposals(sentence.proposals, len(sentence.tokens))
    proposals = [sentence.proposals[index] for index in retained_indices]
    features = np.zeros((len(proposals), len(weights)))
    for row, proposal in zip(features, proposals, strict=True):
        row[columns[LENGTH]] = sum(len(word.text.split()) for word in proposal.words)
        for name, value in proposal.features.items():
            if name not in columns:
                raise NamtError(f"'{proposal.origin}' must list '{name}' among its weights.")
            row[columns[name]] += value
    added = 0 if sparse_scores is None else sparse_scores[retained_indices]
    scores = (features @ weights + added).tolist()

    vocabulary_ids = rules.target_vocabulary.ids
    local_ids: dict[Word, int] = {}

    def get_word_id(word: Word) -> int:
        if word == Word(word.text) and word.text in vocabulary_ids:
            return vocabulary_ids[word.text]
        return local_ids.setdefault(word, len(vocabulary_ids) + len(local_ids))

    words = Ragged.from_rows([[get_word_id(word) for word in p.words] for p in proposals])
    records = [
        (p.start, p.end, score, hash_word("\n".join(word.lm_token for word in p.words)))
        for p, score in zip(proposals, scores, strict=True)
    ]
    tokens = _build_tokens(sentence, rules, forced, max_span)
    slots, fillers = _build_name_slots(proposals, scores, tokens)
    return Lattice(
        tokens,
        slots,
        fillers,
        np.array(records, PROPOSAL),
        np.array(retained_indices, np.int64),
        words,
        features,
        list(local_ids),
        np.array([hash_word(word.lm_token) for word in local_ids], np.int64),
        np.zeros(0, np.int32),
    )


def _build_tokens(
    sentence: Sentence, rules: RuleTable, forced: list[bool], max_span: int
) -> NDArray:
    ids, rows = rules.source_vocabulary.ids, []
    next_wall = len(sentence.tokens)
    for position in reversed(range(next_wall)):
        token = sentence.tokens[position]
        is_wall = token.kind == TokenKind.TAG
        next_wall = position if is_wall else next_wall
        word = NONE if forced[position] else ids.get(token.word, NONE)
        rows.append((word, min(next_wall, position + max_span), NONE, is_wall, forced[position]))
    tokens = np.array(rows[::-1], TOKEN)
    for name in sentence.names:
        tokens["is_required"][slice(*sentence.find_token_span(name.start, name.end))] = True
    return tokens


def _build_name_slots(
    proposals: Sequence[Proposal], scores: Sequence[float], tokens: NDArray
) -> tuple[NDArray, NDArray]:
    by_start: dict[int, tuple[int, int, list[int]]] = {}
    for index in sorted(range(len(proposals)), key=lambda index: -scores[index]):
        proposal = proposals[index]
        if proposal.name and proposal.start < proposal.end:
            symbol = FIRST_TYPE + NAME_TYPES.index(proposal.name.type)
            slot = by_start.setdefault(proposal.start, (proposal.end, symbol, []))
            if slot[:2] == (proposal.end, symbol) and len(slot[2]) < FILLERS_PER_NAME:
                slot[2].append(index)
    slots: list[tuple[int, int, int, int]] = []
    fillers: list[int] = []
    for start, (end, symbol, slot_fillers) in by_start.items():
        tokens["slot"][start] = len(slots)
        slots.append((end, symbol, len(fillers), len(fillers) + len(slot_fillers)))
        fillers += slot_fillers
    return np.array(slots, NAME_SLOT), np.array(fillers, np.int32)
