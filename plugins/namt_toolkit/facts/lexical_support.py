"""Decides from the lexicon whether a source side accounts for a target word."""

import numpy as np
from numpy.typing import NDArray

from namt_core.lexicon import Lexicon, pack_pair_keys
from namt_core.ragged import Ragged
from namt_core.search.rule_table import RuleTable
from namt_core.vocabulary import FIRST_WORD, UNKNOWN, Vocabulary

# A pair that is linked repeatedly needs a moderate probability in either direction (中, China).
_MIN_REPEATED_COUNT = 2.5
_MIN_REPEATED_FORWARD, _MIN_REPEATED_BACKWARD = 0.05, 0.01
# A rare pair may be an alignment error, so it needs both directions.
_MIN_RARE_FORWARD, _MIN_RARE_PRODUCT = 0.05, 0.004
# A rare name that is spelled by several source words divides p(source | target) among them.
_MIN_SHARED_BACKWARD = 0.5
_MAX_SUBSTRING_LENGTH = 4


class LexicalSupport:
    """Looks the words of a rule table up in a lexicon, whose vocabularies may differ."""

    def __init__(self, rules: RuleTable, lexicon: Lexicon) -> None:
        self._rules, self._lexicon = rules, lexicon
        self._source_ids = _map_word_ids(rules.source_vocabulary, lexicon.source_vocabulary)
        self._target_ids = _map_word_ids(rules.target_vocabulary, lexicon.target_vocabulary)
        # The lexicon stores no counts. A word's least probable pair is assumed to have one link.
        self._min_forward = np.ones(len(lexicon.source_vocabulary), lexicon.forward.dtype)
        self._min_backward = np.ones(len(lexicon.target_vocabulary), lexicon.backward.dtype)
        np.minimum.at(self._min_forward, lexicon.pairs >> 32, lexicon.forward)
        np.minimum.at(self._min_backward, lexicon.pairs & 0xFFFFFFFF, lexicon.backward)

    def find_supported(self, sources: Ragged, target_words: NDArray) -> NDArray:
        """Return bool[len(target_words)]: whether row i of `sources` accounts for word i.

        It does if it contains the target word or is a likely translation of it, or if the lexicon
        has no evidence because it lacks one of the words.
        """
        rules, row_count = self._rules, len(target_words)
        is_word = sources.values >= FIRST_WORD
        rows = sources.row_of_value[is_word]
        source, target = sources.values[is_word], target_words[rows]
        is_copied = rules.source_vocabulary.keys[source] == rules.target_vocabulary.keys[target]
        source, target = self._source_ids[source], self._target_ids[target]
        forward, backward, is_likely = self._look_up_pairs(source, target)
        is_supported = is_likely | is_copied | (source == UNKNOWN) | (target == UNKNOWN)
        is_shared = (np.bincount(rows, forward > 0, row_count) > 1) & (
            np.bincount(rows, backward, row_count) >= _MIN_SHARED_BACKWARD
        )
        result = is_shared | (np.bincount(rows, is_supported, row_count) > 0)
        if len(doubtful := np.flatnonzero(~result[rows] & (forward >= _MIN_RARE_FORWARD))):
            is_confirmed = self._check_substrings(source[doubtful], target[doubtful])
            result[rows[doubtful[is_confirmed]]] = True
        return result

    def _look_up_pairs(self, source: NDArray, target: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """Return both probabilities of each pair of lexicon ids, and whether the pair is likely."""
        lexicon, keys = self._lexicon, pack_pair_keys(source, target)
        indices = np.minimum(np.searchsorted(lexicon.pairs, keys), len(lexicon.pairs) - 1)
        is_linked = lexicon.pairs[indices] == keys
        forward, backward = (
            lexicon.forward[indices] * is_linked,
            lexicon.backward[indices] * is_linked,
        )
        is_repeated = (forward > _MIN_REPEATED_COUNT * self._min_forward[source]) | (
            backward > _MIN_REPEATED_COUNT * self._min_backward[target]
        )
        is_likely = (
            (is_repeated & (forward >= _MIN_REPEATED_FORWARD))
            | (is_repeated & (backward >= _MIN_REPEATED_BACKWARD))
            | ((forward >= _MIN_RARE_FORWARD) & (forward * backward >= _MIN_RARE_PRODUCT))
        )
        return forward, backward, is_likely

    def _check_substrings(self, source: NDArray, target: NDArray) -> NDArray:
        """Return whether a part of each source word is likely for its target, as 英 in 英航."""
        vocabulary = self._lexicon.source_vocabulary
        parts = Ragged.from_rows(
            [
                [vocabulary.ids[part] for part in _list_substrings(word) if part in vocabulary]
                for word in vocabulary.decode(source)
            ]
        )
        rows = parts.row_of_value
        _, _, is_likely = self._look_up_pairs(parts.values, target[rows])
        return np.bincount(rows, is_likely, len(source)) > 0


def _list_substrings(word: str) -> list[str]:
    lengths = range(1, min(len(word), _MAX_SUBSTRING_LENGTH + 1))
    return [word[i : i + length] for length in lengths for i in range(len(word) - length + 1)]


def _map_word_ids(vocabulary: Vocabulary, other: Vocabulary) -> NDArray:
    """Return the id in `other` of each word of `vocabulary`."""
    if np.array_equal(vocabulary.keys, other.keys):
        return np.arange(len(vocabulary), dtype=np.int32)
    return other.encode(vocabulary.words)
