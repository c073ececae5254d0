"""The statistical engine's pipeline: matching, option scoring, search and k-best extraction."""

from dataclasses import replace
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from namt_core.batches import Firings, MatchBatch, RuleBatch
from namt_core.contracts import Decoder
from namt_core.errors import NamtError
from namt_core.hypotheses import Hypotheses
from namt_core.model import Model
from namt_core.ragged import Ragged
from namt_core.search.hypergraph import Derivations
from namt_core.search.task import NONE, SearchTask, TranslationOptions
from namt_core.text import Document, Sentence, Word
from namt_core.weights import LENGTH, Weights
from namt_plugins.engines.statistical.feature_extraction import (
    compute_option_features,
    get_word_keys,
    sum_by_derivation,
)
from namt_plugins.engines.statistical.workspace import LanguageModels
from namt_toolkit.facts.rule_filter import get_rule_filter
from namt_toolkit.facts.sentence_constraints import (
    filter_matches,
    find_unsafe_inversions,
    remove_wrong_prepositions,
)
from namt_toolkit.lm.state import LmState
from namt_toolkit.search.backtrace import read_derivations
from namt_toolkit.search.bracketing import append_brackets, find_wall_crossings, set_bracket_gaps
from namt_toolkit.search.feature_set import FeatureSet, get_lm_feature_name
from namt_toolkit.search.lattice import Lattice, build_lattice
from namt_toolkit.search.matching import find_matches
from namt_toolkit.search.options import SYMBOL
from namt_toolkit.search.ranking import (
    RANKED,
    create_ranking,
    find_unranked_groups,
    list_options,
    remove_empty_matches,
    score_rules,
    sort_and_prune_options,
    store_ranking,
)
from namt_toolkit.search.rule_features import get_feature_arrays
from namt_toolkit.sparse.proposals import assign_to_options

_NO_LIMIT = 1 << 30


class SentenceDecoder:
    """Decodes sentences under one weight vector. Threads may share an instance."""

    def __init__(self, model: Model, weights: Weights, decoder: Decoder | None = None) -> None:
        self.model = model
        self.decoder = decoder or model.decoder
        self.features = FeatureSet(model, weights)
        self.weights = self.features.weights
        """The weights, with a value for every dense feature."""
        rules = model.rules
        self._ranking, self._ranking_lock = create_ranking(rules.group_offsets), Lock()
        self._rule_filter = get_rule_filter(model)
        self._table_weights = self.features.vector[: len(rules.weights)].copy()
        self._decoder_columns = self.features.get_columns(self.decoder.weights)
        models = {
            get_lm_feature_name(name): lm
            for name, lm in model.get_components("language_model").items()
        }
        self._language_models = LanguageModels(models, self.weights.dense)

    def __reduce__(self) -> tuple[Any, ...]:
        # The ranking is not pickled: each worker process builds its own.
        return SentenceDecoder, (self.model, self.weights)

    def search(
        self, document: Document, sentence: Sentence, size: int = 1, explain: bool = True
    ) -> Hypotheses:
        """Return up to `size` distinct translations, with feature values if `explain` is set."""
        model, features = self.model, self.features
        scores = features.score_proposals(sentence, document)
        lattice = build_lattice(
            sentence, model.rules, features.columns, features.vector, self.decoder.max_span, scores
        )
        if self._rule_filter:
            lattice.tokens["is_required"] |= self._rule_filter.find_negators(lattice.tokens["word"])
        lattice = self._add_brackets(sentence, lattice)
        mixtures = self._language_models.get_mixtures(document)
        with self._language_models.acquire_workspace() as workspace:
            lm = workspace.get_search_state(self._language_models.apply_weights(mixtures))
            option_table = self._collect_options(
                document, sentence, lattice, workspace.background, lm
            )
            task = self._build_task(option_table)
            forest = self.decoder.search(task, lm)
            if forest.root == NONE:
                raise NamtError("No translation has a finite score. Check features and weights.")
            derivations = read_derivations(forest, option_table, size)
            hypotheses = self._build_hypotheses(lattice, derivations)
            if not explain:
                return hypotheses
            dense, sparse = self._compute_features(document, sentence, lattice, task, derivations)
            keys = get_word_keys(option_table, derivations.words)
            for name, scores in self._language_models.score_features(workspace, mixtures, keys):
                dense[:, features.columns[name]] = scores
        return replace(hypotheses, feature_names=features.names, features=dense, sparse=sparse)

    def _add_brackets(self, sentence: Sentence, lattice: Lattice) -> Lattice:
        for function in self.features.bracketing_functions:
            brackets, values = function.propose_brackets(sentence)
            is_rejected = find_wall_crossings(lattice, brackets)
            if self._rule_filter:
                words = [token.word for token in sentence.tokens]
                is_rejected |= find_unsafe_inversions(
                    self._rule_filter, words, lattice.tokens["word"], brackets
                )
            columns, is_kept = self.features.get_columns(function.weights), ~is_rejected
            lattice = append_brackets(
                lattice, brackets[is_kept], values[is_kept], columns, self.features.vector
            )
        return lattice

    def _build_hypotheses(self, lattice: Lattice, derivations: Derivations) -> Hypotheses:
        used, word_ids = np.unique(derivations.words.values, return_inverse=True)
        vocabulary_words = self.model.rules.target_vocabulary.words
        word_list = [
            Word(vocabulary_words[word])
            if word < len(vocabulary_words)
            else lattice.local_words[word - len(vocabulary_words)]
            for word in used.tolist()
        ]
        proposals, scores = derivations.proposals, derivations.scores
        proposals.values[:, 0] = lattice.origins[proposals.values[:, 0]]
        words, no_features = Ragged(word_ids, derivations.words.offsets), np.zeros((len(scores), 0))
        return Hypotheses(
            word_list, words, derivations.links, scores, (), no_features, {}, proposals
        )

    def _rank_new_rules(self, matches: NDArray, background: LmState) -> None:
        with self._ranking_lock:
            groups, rule_ids = find_unranked_groups(self._ranking, matches)
        if not len(groups):
            return
        rules, scored = self.model.rules, np.empty(len(rule_ids) + 1, RANKED)
        features = get_feature_arrays(rules)
        table = (rules.targets, rules.target_vocabulary.keys, features, self._table_weights)
        background.run(score_rules, rule_ids, *table, self.weights.dense[LENGTH], scored)
        if self.features.scores_rules:
            batch = RuleBatch(rules, rule_ids)
            # Presets the cached property, which would search `group_offsets` for each rule.
            sizes = rules.group_offsets[groups + 1] - rules.group_offsets[groups]
            vars(batch)["groups"] = groups.repeat(sizes)
            _add_scores(scored, self.features.score_rules(batch))
        if self._rule_filter:
            scored["rule"][:-1][self._rule_filter.find_rejected(groups)] = NONE
        with self._ranking_lock:
            store_ranking(self._ranking, groups, scored, rules.targets.offsets)

    def _collect_options(
        self,
        document: Document,
        sentence: Sentence,
        lattice: Lattice,
        background: LmState,
        lm: LmState,
    ) -> TranslationOptions:
        rules, decoder = self.model.rules, self.decoder
        rule_matches = find_matches(rules.index, lattice.tokens, lattice.slots, decoder.max_span)
        words = [token.word for token in sentence.tokens]
        if self._rule_filter:
            rule_matches = filter_matches(
                self._rule_filter, words, lattice.tokens["word"], rule_matches
            )
        for pruner in self.features.match_pruners:
            rule_matches = rule_matches.compress(pruner.select_matches(sentence, rule_matches))
        self._rank_new_rules(rule_matches, background)
        rule_matches = remove_empty_matches(self._ranking, rule_matches)
        is_rescored = self.features.scores_matches
        limit = _NO_LIMIT if is_rescored else decoder.rules_per_match
        matches, options, rule_option_count, max_target_length = list_options(
            self._ranking, rule_matches, lattice.slots, lattice.fillers, lattice.proposals, limit
        )
        set_bracket_gaps(lattice, matches)
        if is_rescored and rule_option_count:
            batch = self._build_match_batch(
                document, sentence, matches[: len(rule_matches)], options[:rule_option_count]
            )
            _add_scores(options, self.features.score_matches(batch))
        if self._rule_filter:
            matches, options = remove_wrong_prepositions(self._rule_filter, words, matches, options)
        option_table = TranslationOptions(
            lattice.tokens,
            lattice.slots,
            matches,
            options,
            lattice.proposals,
            lattice.proposal_words,
            lattice.local_keys,
            rules.sources,
            rules.targets,
            rules.links,
            rules.target_vocabulary.keys,
            np.empty(max_target_length + 1 + len(lattice.proposal_words.values), SYMBOL),
        )
        lm.run(sort_and_prune_options, option_table, decoder.rules_per_match, is_rescored)
        return option_table

    def _build_match_batch(
        self, document: Document, sentence: Sentence, matches: NDArray, options: NDArray
    ) -> MatchBatch:
        rules = RuleBatch(self.model.rules, options["rule"].astype(np.int64))
        return MatchBatch(rules, matches, options["match"].astype(np.int64), sentence, document)

    def _build_task(self, option_table: TranslationOptions) -> SearchTask:
        columns, vector = self.features.transition_columns, self.features.vector
        transitions = np.zeros((len(option_table.options), len(columns)), np.float32)
        if columns:
            rule_ids = option_table.options["rule"][: -len(option_table.proposals) - 1].astype(
                np.int64
            )
            batch = RuleBatch(self.model.rules, rule_ids)
            transitions[: len(rule_ids)] = self.features.compute_orientation_values(batch)
        return SearchTask(option_table, vector[self._decoder_columns], transitions, vector[columns])

    def _compute_features(
        self,
        document: Document,
        sentence: Sentence,
        lattice: Lattice,
        task: SearchTask,
        derivations: Derivations,
    ) -> tuple[NDArray, dict[str, Firings]]:
        """Compute all features except the LM scores, evaluating each used option once."""
        used, uses = np.unique(derivations.options.values, return_inverse=True)
        options, matches = task.option_table.options[used], task.option_table.matches
        rule_matches = matches[: len(matches) - len(lattice.proposals)]
        rule_batch = self._build_match_batch(
            document, sentence, rule_matches, options[options["rule"] != NONE]
        )
        values, firings = compute_option_features(
            self.features, options, rule_batch, lattice.proposal_features
        )
        for name, of_proposals in self.features.fire_proposals(sentence, document).items():
            parts = [assign_to_options(of_proposals, lattice.origins, options)]
            parts += [firings[name]] if name in firings else []
            firings[name] = Firings(*map(np.concatenate, zip(*parts, strict=True)))
        dense, sparse = sum_by_derivation(
            values, firings, Ragged(uses, derivations.options.offsets)
        )
        decoder_columns = self._decoder_columns + self.features.transition_columns
        dense[:, decoder_columns] = self.decoder.features(task, derivations)
        return dense, sparse


def _add_scores(records: NDArray, scores: NDArray) -> None:
    records["score"][: len(scores)] += scores
    records["estimate"][: len(scores)] += scores
