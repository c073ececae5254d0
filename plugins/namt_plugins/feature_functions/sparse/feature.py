"""The `sparse` feature function."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.batches import Firings, MatchBatch, RuleBatch
from namt_core.model import Model
from namt_core.sparse.keys import unpack_key
from namt_core.vocabulary import UNKNOWN
from namt_plugins.feature_functions.sparse import SparseSettings, kernels
from namt_toolkit.sparse.firings import build_template_mask, collect_firings
from namt_toolkit.sparse.rules import (
    RuleArrays,
    decode_shape,
    describe_frequency,
    describe_rule_type,
    get_main_topic,
)

_TEMPLATES = {
    "lexical": kernels.LEXICAL,
    "fertility": kernels.FERTILITY,
    "rule_type": kernels.RULE_TYPE,
    "reorder": kernels.REORDER,
    "spontaneous": kernels.SPONTANEOUS,
    "bigram": kernels.BIGRAM,
    "frequency": kernels.FREQUENCY,
    "word": kernels.WORD,
}


class SparseFeatures:
    """Sparse features that depend only on the rule."""

    def __init__(self, settings: SparseSettings) -> None:
        self._settings = settings
        self._templates = build_template_mask(_TEMPLATES[kind] for kind in settings.kinds)

    def load(self, model_directory: Path, model: Model) -> None:
        """Bind the model's rule table and select the spontaneous words."""
        self._table = model.rules
        self._rules = RuleArrays.from_table(model.rules)
        self._is_spontaneous = np.zeros(len(model.rules.target_vocabulary), np.bool_)
        self._is_spontaneous[self._select_spontaneous_words(model)] = True

    def _select_spontaneous_words(self, model: Model) -> NDArray:
        words_or_count, vocabulary = self._settings.spontaneous_words, model.rules.target_vocabulary
        if isinstance(words_or_count, list):
            return vocabulary.encode([word.lower() for word in words_or_count])
        # Pairs are sorted by source id, so those of `UNKNOWN` (the NULL word) come first.
        lexicon = model.lexicon
        unaligned_count = np.searchsorted(lexicon.pairs, (UNKNOWN + 1) << 32)
        most_frequent = np.argsort(-lexicon.forward[:unaligned_count], kind="stable")[
            : max(words_or_count, 0)
        ]
        return vocabulary.encode(lexicon.target_vocabulary.decode(lexicon.pairs[most_frequent]))

    def fire_rules(self, rules: RuleBatch) -> Firings:
        """Return the firings of the enabled kinds for each rule."""
        arguments = self._rules, rules.ids, self._is_spontaneous
        return collect_firings(
            kernels.emit_rule_features, self._templates, 24 * len(rules), *arguments
        )

    def describe(self, key: int) -> str:
        """Return the human-readable name of the feature `key`."""
        template, first_field, second_field, small_field = unpack_key(key)
        source, target = self._table.source_vocabulary.words, self._table.target_vocabulary.words
        match template:
            case kernels.LEXICAL:
                return f"lexical {source[first_field].strip()} -> {target[second_field].strip()}"
            case kernels.FERTILITY:
                side = "source" if first_field == kernels.SOURCE_SIDE else "target"
                return (
                    f"fertility {side} {small_field}{'+' * (small_field == kernels.MAX_FERTILITY)}"
                )
            case kernels.RULE_TYPE:
                return f"rule_type {describe_rule_type(first_field, second_field)}"
            case kernels.REORDER:
                return f"reorder {''.join(decode_shape(first_field, ['W', 'X0', 'X1']))}"
            case kernels.SPONTANEOUS:
                return f"spontaneous {target[first_field]}"
            case kernels.BIGRAM:
                return f"bigram {target[first_field].strip()} {target[second_field].strip()}"
            case kernels.FREQUENCY:
                return f"frequency {describe_frequency(small_field)}"
            case kernels.WORD:
                return f"word {target[first_field].strip()}"
            case kernels.TOPIC_WORD:
                return f"word {target[second_field].strip()} & topic {first_field}"
        return f"frequency {describe_frequency(small_field)} & topic {first_field}"


class TopicalSparseFeatures(SparseFeatures):
    """Adds topic conjunctions. A separate class, because any span feature slows the search."""

    def fire_matches(self, matches: MatchBatch) -> Firings:
        """Return the topic conjunctions, or no firings if the document has no topic."""
        topic = get_main_topic(matches.document)
        templates = build_template_mask(
            [kernels.TOPIC_WORD, kernels.TOPIC_FREQUENCY] if topic >= 0 else []
        )
        arguments = self._rules, matches.rules.ids, topic
        return collect_firings(kernels.emit_topic_features, templates, 6 * len(matches), *arguments)


def create(settings: SparseSettings) -> SparseFeatures:
    """Create the feature function, as a span feature only if `settings.with_topic` is set."""
    return (TopicalSparseFeatures if settings.with_topic else SparseFeatures)(settings)
