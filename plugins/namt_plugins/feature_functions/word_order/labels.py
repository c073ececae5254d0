"""The training targets that a word alignment implies."""

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import kernel
from namt_core.ragged import Ragged
from namt_plugins.feature_functions.word_order.network import PHRASE, SWAP
from namt_plugins.feature_functions.word_order.word_tables import OTHER, UNLINKED

NO_LABEL = -1


@kernel
def compute_pair_labels(links: Ragged, length: int, token_pairs: NDArray) -> NDArray:
    """Return float32[sentence, pair, 2]: 1, 0 or `NO_LABEL` for `SWAP` and for `PHRASE`.

    Two tokens swap if the mean positions of their links are in reverse order. A span is a phrase if
    no other token links into the range of its links. Unlinked tokens and spans have no label.

    Args:
        links: The links of sentences with `length` source tokens each.
        length: The token count.
        token_pairs: The result of `list_token_pairs(length)`.
    """
    labels = np.full((len(links.offsets) - 1, len(token_pairs), 2), NO_LABEL, np.float32)
    for sentence in range(len(labels)):
        rows = links.values[links.offsets[sentence] : links.offsets[sentence + 1]]
        target_length = 0
        for row in rows:
            target_length = max(target_length, row[1] + 1)
        counts, sums = np.zeros(length, np.int64), np.zeros(length, np.int64)
        lows, highs = np.full(length, target_length), np.full(length, -1)
        links_before = np.zeros(target_length + 1, np.int64)
        for row in rows:
            token, position = row[0], row[1]
            counts[token] += 1
            sums[token] += position
            lows[token], highs[token] = min(lows[token], position), max(highs[token], position)
            links_before[position + 1] += 1
        for position in range(target_length):
            links_before[position + 1] += links_before[position]
        low = high = link_count = 0
        for pair in range(len(token_pairs)):
            first, last = token_pairs[pair, 0], token_pairs[pair, 1]
            if first == last:
                low, high, link_count = target_length, -1, 0
            low, high = min(low, lows[last]), max(high, highs[last])
            link_count += counts[last]
            if link_count:
                is_phrase = links_before[high + 1] - links_before[low] == link_count
                labels[sentence, pair, PHRASE] = is_phrase
            if first < last and counts[first] and counts[last]:
                is_swapped = sums[first] * counts[last] > sums[last] * counts[first]
                labels[sentence, pair, SWAP] = is_swapped
    return labels


def compute_candidate_labels(links: Ragged, targets: Ragged, candidates: NDArray) -> NDArray:
    """Return float32[token, candidate]: the fraction of each token's links to each candidate.

    Args:
        links: The links of sentences of equal source length.
        targets: Their target words, as ids of the same vocabulary as `candidates`.
        candidates: int[token, candidate], for the tokens of all sentences.
    """
    rows = links.row_of_value
    tokens = rows * (len(candidates) // links.size) + links.values[:, 0]
    words = targets.values[targets.offsets[rows] + links.values[:, 1]]
    columns = np.maximum((candidates[tokens] == words[:, None]).argmax(axis=1), OTHER)
    counts = np.bincount(tokens * candidates.shape[1] + columns, minlength=candidates.size)
    labels = counts.reshape(candidates.shape).astype(np.float32)
    labels[:, UNLINKED] = ~labels.any(axis=1)
    return labels / labels.sum(axis=1, keepdims=True)
