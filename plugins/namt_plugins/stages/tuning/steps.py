"""The order of tuning: dense, adaptive LM, sparse and reranker weights.

Each step's config omits the components that later steps add, so two systems that differ only in
a reranker share the cached results of the first three steps.
"""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from namt_core.config.schema import Config
from namt_core.errors import NamtError
from namt_core.plugin import Kind
from namt_core.registry import load_installed_registry
from namt_toolkit.stage_sharing.config_reduction import (
    remove_adaptive_lms,
    remove_rerankers,
    remove_sparse_features,
    remove_unused_topics,
)

if TYPE_CHECKING:
    from namt_core.corpus import EvaluationSet
    from namt_core.executor import Executor
    from namt_core.model import Model
    from namt_core.weights import Weights


@dataclass(frozen=True)
class TuningStep:
    """A tuning step and the reduced config that it runs with."""

    name: str
    """Also the name of the module that defines the step's `tune` function."""
    config: Config

    def run(
        self,
        model: "Model",
        weights: "Weights",
        tune_set: "EvaluationSet",
        executor: "Executor",
        checkpoint_directory: Path,
    ) -> "Weights":
        """Tune the previous step's `weights`. `model` must use this step's config."""
        from namt_plugins.stages.tuning.session import TuningSession

        session = TuningSession(self.name, model, tune_set, executor, checkpoint_directory)
        return resolve_name(f"{__package__}.{self.name}:tune")(session, weights)


def plan_tuning_steps(config: Config) -> list[TuningStep]:
    """Return the steps that `config` requires, in order, or `[]` without a tune set.

    Raises:
        NamtError: A required tuner or metric is missing or unsuitable.
    """
    if config.data.tune is None:
        return []
    _require_setting(config.tuning.tuner, "tuning.tuner", "tuner", "There is a tune set")
    _require_setting(config.tuning.metrics, "tuning.metrics", "metric", "There is a tune set")
    search_config = remove_rerankers(config)
    adaptive_config = remove_sparse_features(search_config)
    dense = remove_adaptive_lms(adaptive_config)
    steps = [TuningStep("dense", dense)]
    if len(adaptive_config.language_models) > len(dense.language_models):
        steps.append(TuningStep("adaptive", adaptive_config))
    if len(search_config.features) > len(adaptive_config.features):
        _require_sparse_tuner(config)
        steps.append(TuningStep("sparse", search_config))
    if config.rerankers:
        steps.append(TuningStep("rerank", config))
    return [TuningStep(step.name, remove_unused_topics(step.config)) for step in steps]


def _require_setting(setting: object, key: str, kind: Kind, reason: str) -> None:
    if not setting:
        names = sorted(
            registration.component.name
            for registration in load_installed_registry()
            if registration.component.kind == kind
        )
        raise NamtError(f"{reason}, but the config has no {key}. Choose from: {', '.join(names)}.")


def _require_sparse_tuner(config: Config) -> None:
    use = config.tuning.sparse.tuner
    _require_setting(use, "tuning.sparse.tuner", "tuner", "A sparse feature is on")
    if use and not use.create().handles_sparse:
        raise NamtError(
            f"tuning.sparse.tuner: '{use.name}' cannot tune sparse features. Choose another tuner."
        )
