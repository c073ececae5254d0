"""The hooks that a plugin may implement, each marked with `namt_core.hookimpl`.

Hooks only register. Each runs once in a process, when the plugin is discovered, so pluggy never
runs during search. A factory runs later, and only if a config uses its component. If a hook
raises, none of that plugin's components is registered, and other plugins are unaffected.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

from namt_core.plugin import Component, Kind, Registrar

if TYPE_CHECKING:
    from namt_core.contracts.feature_function import FeatureFunction
    from namt_core.contracts.language_model import LmProvider
    from namt_core.contracts.name_translator import NameTranslator
    from namt_core.contracts.reranker import Reranker
    from namt_core.contracts.topic_analyzer import TopicAnalyzer

hookspec = pluggy.HookspecMarker("namt")

KIND_BY_HOOK: dict[str, Kind] = {
    "namt_register_feature_functions": "feature",
    "namt_register_lm_providers": "language_model",
    "namt_register_topic_analyzers": "topic_analyzer",
    "namt_register_name_translators": "name_translator",
    "namt_register_rerankers": "reranker",
}
"""The kind of component that each typed hook registers."""


@hookspec
def namt_register_feature_functions(register: Registrar[FeatureFunction]) -> None:
    """Register feature functions, which `features` enables.

    Search calls them on batches: rule features once for each rule and weight vector, span
    features once for each sentence.
    """


@hookspec
def namt_register_lm_providers(register: Registrar[LmProvider]) -> None:
    """Register language model providers, which `language_models` enables.

    Search calls `LanguageModel.mixture` before each sentence. A `SentenceScorer`
    scores n-best lists, through the `language_models` reranker.
    """


@hookspec
def namt_register_topic_analyzers(register: Registrar[TopicAnalyzer]) -> None:
    """Register topic analyzers, which `topics` enables.

    An analyzer runs once for each document, after tokenization and before any proposer.
    """


@hookspec
def namt_register_name_translators(register: Registrar[NameTranslator]) -> None:
    """Register name translators, which `names.translators` enables.

    A translator runs before search, on each tagged name that is rare in the training text.
    """


@hookspec
def namt_register_rerankers(register: Registrar[Reranker]) -> None:
    """Register rerankers, which `rerankers` enables.

    A reranker runs once for each document, on the n-best lists of its sentences.
    """


@hookspec
def namt_components() -> Iterable[Component]:
    """Return components of any kind, such as engines, tokenizers, tuners and commands."""
    raise NotImplementedError
