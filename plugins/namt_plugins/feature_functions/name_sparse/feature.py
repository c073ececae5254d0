"""The `name_sparse` feature function."""

from bisect import bisect_right
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.batches import Firings, MatchBatch, RuleBatch
from namt_core.model import Model
from namt_core.search.rule_table import MAX_SOURCE_SYMBOLS
from namt_core.sparse.keys import unpack_key
from namt_core.text import NAME_TYPES, Document, Sentence
from namt_plugins.feature_functions.name_sparse import KINDS, NameFeatureSettings, kernels
from namt_toolkit.sparse.firings import build_template_mask, collect_firings
from namt_toolkit.sparse.rules import (
    RuleArrays,
    describe_frequency,
    describe_rule_type,
    get_main_topic,
)

_CONFIDENCE_EDGES = (0, 0.7, 0.9, 0.99, 1)


class NameFeatures:
    """Sparse features of how a rule or a proposal translates names."""

    def __init__(self, settings: NameFeatureSettings) -> None:
        self._with_confidence = settings.with_confidence
        self._templates = build_template_mask(map(KINDS.index, settings.kinds))
        self.reads_topics = settings.with_topic

    def load(self, model_directory: Path, model: Model) -> None:
        """Bind the model's rule table."""
        self._rules = RuleArrays.from_table(model.rules)

    def fire_rules(self, rules: RuleBatch) -> Firings:
        """Return the `rule_type` and `frequency` firings, which depend only on the rule."""
        return collect_firings(
            kernels.emit_rule_features, self._templates, 2 * len(rules), self._rules, rules.ids
        )

    def fire_matches(self, matches: MatchBatch) -> Firings:
        """Return the firings that depend on the names tagged in the source sentence."""
        return collect_firings(
            kernels.emit_match_features,
            self._templates,
            2 * len(matches),
            self._rules,
            matches.rules.ids,
            matches.places,
            matches.place_of_row,
            self._encode_tokens(matches.sentence),
            np.empty(MAX_SOURCE_SYMBOLS, np.int64),
            get_main_topic(matches.document) if self.reads_topics else -1,
        )

    def fire_proposals(self, sentence: Sentence, document: Document) -> Firings:
        """Return the firings of the proposals that translate a name or overlap a tagged one."""
        tokens, records = self._encode_tokens(sentence).tolist(), []
        is_enabled = self._templates >> kernels.PROPOSAL & 1
        for row, proposal in enumerate(sentence.proposals if is_enabled else ()):
            covered = tokens[proposal.start : proposal.end]
            source_type, confidence, _ = next((token for token in covered if token[0]), (0, 0, 0))
            target_type = 1 + NAME_TYPES.index(proposal.name.type) if proposal.name else 0
            if source_type or target_type:
                word_count = sum(len(word.text.split()) for word in proposal.words)
                records.append(
                    (row, source_type, target_type, confidence, len(covered), word_count)
                )
        return collect_firings(
            kernels.emit_proposal_features,
            self._templates,
            8 * len(records),
            np.array(records, kernels.PROPOSED_NAME),
            get_main_topic(document) if self.reads_topics else -1,
        )

    def _encode_tokens(self, sentence: Sentence) -> NDArray:
        tokens = np.zeros(len(sentence.tokens), kernels.TOKEN)
        for name in sentence.names:
            start, end = sentence.find_token_span(name.start, name.end)
            confidence_bin = (
                bisect_right(_CONFIDENCE_EDGES[:-1], name.confidence) * self._with_confidence
            )
            tokens[start:end] = (1 + NAME_TYPES.index(name.type), confidence_bin, end)
        return tokens

    def describe(self, key: int) -> str:
        """Return the human-readable name of the feature `key`."""
        template, first_field, second_field, small_field = unpack_key(key)
        if template == kernels.PROPOSAL:
            lengths = (f"{n}{'+' * (n == kernels.MAX_LENGTH)}" for n in (second_field, small_field))
            return f"name proposal {NAME_TYPES[first_field - 1]} {' -> '.join(lengths)}"
        if template >= kernels.RULE_TYPE:
            frequency = (
                f" {describe_frequency(small_field)}" if template == kernels.FREQUENCY else ""
            )
            rule_type = describe_rule_type(first_field, second_field, NAME_TYPES)
            return f"name {KINDS[template]} {rule_type}{frequency}"
        labels = (
            "NULL" if template in (kernels.DROPPED, kernels.UNALIGNED) else "word",
            *NAME_TYPES,
        )
        source, target = divmod(first_field, kernels.TYPE_RADIX)
        text = f"name {KINDS[template]} {labels[source]} -> {labels[target]}"
        if small_field:
            low, high = _CONFIDENCE_EDGES[small_field - 1], _CONFIDENCE_EDGES[small_field]
            return f"{text} & confidence {low}-{high}"
        return f"{text} & topic {second_field - 1}" if second_field else text
