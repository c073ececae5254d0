"""The `Engine` that searches a rule table."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from namt_core.config.schema import Config
from namt_core.contracts import Searcher
from namt_core.model import Model
from namt_core.search.rule_table import RuleTable
from namt_core.weights import Weights
from namt_plugins.engines.statistical import StatisticalSettings, precompilation
from namt_plugins.engines.statistical.sentence_decoder import SentenceDecoder
from namt_toolkit.facts.rule_filter import RuleFilter
from namt_toolkit.facts.stored_checks import FACT_CHECKS_SLOT
from namt_toolkit.kernels.read_ahead import MIN_RULE_ARRAY_BYTES, advise_random_access
from namt_toolkit.search.feature_set import get_initial_weights
from namt_toolkit.search.rule_features import get_feature_arrays

if TYPE_CHECKING:
    from namt_toolkit.explanation.tracing import Tracer


class StatisticalEngine:
    """Log-linear translation with a grammar, a decoder, language models and feature functions."""

    def __init__(self, settings: StatisticalSettings) -> None:
        self._settings = settings
        fact_stages = [FACT_CHECKS_SLOT] if settings.preserve_facts else []
        self.required_stages: Sequence[str] = ("lexicon", "rules", *fact_stages)

    def load(self, model_directory: Path, model: Model) -> None:
        """Bind the engine to `model`. The engine has no files of its own."""
        self._model = model

    def get_initial_weights(self) -> dict[str, float]:
        """Return the default weight of every dense search feature."""
        return get_initial_weights(self._model)

    def has_word(self, word: str) -> bool:
        """Return whether `word` is the entire source side of some rule that search may use."""
        rule_filter = self.get_rule_filter()
        return rule_filter.has_word(word) if rule_filter else self._model.rules.has_word(word)

    def get_rule_filter(self) -> RuleFilter | None:
        """Return the filter that all searchers share, or None without `preserve_facts`."""
        return self._rule_filter if self._settings.preserve_facts else None

    @cached_property
    def _rule_filter(self) -> RuleFilter:
        return RuleFilter.from_model(self._model)

    def create_searcher(self, weights: Weights) -> Searcher:
        """Return a thread-safe searcher. Raise `NamtError` if a component is unusable."""
        _disable_read_ahead(self._model.rules)
        return SentenceDecoder(self._model, weights)

    def needs_compilation(self) -> bool:
        """See `Precompiler`."""
        return precompilation.needs_compilation()

    def compile_kernels(self, config: Config) -> None:
        """See `Precompiler`."""
        precompilation.compile_search_kernels(config)

    def create_tracer(self, weights: Weights) -> "Tracer":
        """Return a searcher that keeps derivations."""
        from namt_plugins.engines.statistical.tracing import StatisticalTracer

        return StatisticalTracer(self._model, weights)


def _disable_read_ahead(table: RuleTable) -> None:
    arrays = [table.index, table.group_offsets, table.links, table.name_types, table.counts]
    arrays += [*table.sources, *table.targets, *get_feature_arrays(table), *table.extras.values()]
    for array in arrays:
        advise_random_access(array, MIN_RULE_ARRAY_BYTES)
