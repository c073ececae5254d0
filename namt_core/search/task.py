"""The input of a decoder: rule matches and translation options for one sentence."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.ragged import Ragged

NONE = -1

MATCH = np.dtype(
    [
        ("start", np.int32),
        ("end", np.int32),
        ("gaps", np.int32, (2, 2)),  # start and end of each, or NONE
        ("slots", np.int32, 2),  # name slots matched by its type symbols, or NONE
        ("group", np.int32),  # NONE for a proposal
        ("first_option", np.int32),
        ("end_option", np.int32),
    ]
)
"""A source side applied to the tokens [start, end), with its range of options."""


OPTION = np.dtype(
    [
        ("score", np.float32),  # weighted, without LM and decoder features
        ("estimate", np.float32),  # `score` plus the LM score without context
        ("rule", np.int32),  # NONE for a standalone proposal, stored in `first_filler`
        ("match", np.int32),
        ("first_filler", np.int32),
        ("second_filler", np.int32),
    ]
)
"""A translation option: a rule at a match, with the proposals that fill its type symbols."""


class TranslationOptions(NamedTuple):
    """The translation options of a sentence, and the arrays that define their target sides.

    Attributes:
        tokens: TOKEN[token_count]; see `namt_toolkit.search.matching`.
        slots: NAME_SLOT[name_count], from the same module.
        matches: MATCH[match_count]. Each has at least one option, sorted by descending estimate.
        options: OPTION[option_count + 1]. The last record is scratch space.
        proposals: PROPOSAL[proposal_count]; see `namt_toolkit.search.lattice`.
        proposal_words: The target word ids of each proposal.
        local_keys: int64 LM keys of the words whose ids start at `len(keys)`.
        sources: `RuleTable.sources`.
        targets: `RuleTable.targets`.
        links: `RuleTable.links`.
        keys: int64 LM keys of the target vocabulary.
        symbols: The output buffer of `write_target_symbols`.
    """

    tokens: NDArray
    slots: NDArray
    matches: NDArray
    options: NDArray
    proposals: NDArray
    proposal_words: Ragged
    local_keys: NDArray
    sources: Ragged
    targets: Ragged
    links: NDArray
    keys: NDArray
    symbols: NDArray


@dataclass(frozen=True, eq=False)
class SearchTask:
    """The input of `Decoder.search`."""

    option_table: TranslationOptions
    weights: NDArray
    """float64 weights of the decoder's features, in the order of `Decoder.weights`."""
    transitions: NDArray
    """float32[option, feature]: transition feature values, six columns per component."""
    transition_weights: NDArray
