"""The stages that an experiment adds to training: translating a test set, and scoring it."""

import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from namt_core.config.schema import Config
from namt_core.corpus import EvaluationSet
from namt_core.metrics import create_metric, line_statistics
from namt_core.model import Model
from namt_core.training import plan_stages, train
from namt_core.training.planner import dump_cache_key_inputs
from namt_core.training.stage_cache import Stage, StageCache, StageContext, hash_file
from namt_core.weights import WEIGHTS_FILE
from namt_plugins.commands.ablate.experiment import Experiment
from namt_plugins.commands.ablate.shared_search import plan_first_pass, plan_test_documents
from namt_toolkit.progress import track_progress
from namt_toolkit.stage_sharing.documents import DOCUMENTS_SLOT
from namt_toolkit.stage_sharing.records import MAX_STORED_NBEST_SIZE, NBEST_SLOT

OUTPUT_FILE, STATISTICS_FILE = "output.json", "statistics.npz"
MAX_REPORTED_WEIGHTS = 12


class RunPlan(NamedTuple):
    """The stages of one row and seed. `translations` and `scorings` are keyed by test set."""

    config: Config
    training: dict[str, Stage]
    translations: dict[str, Stage]
    scorings: dict[str, Stage]

    @property
    def stages(self) -> list[Stage]:
        """All stages, in execution order, but for the preprocessing and search that they share."""
        groups = self.training, self.translations, self.scorings
        return [stage for group in groups for stage in group.values()]

    def list_missing_stages(self, stage_cache: StageCache) -> list[Stage]:
        """Return the stages to run. Training is skipped if the translations are cached."""
        is_translated = all(map(stage_cache.has_stage, self.translations.values()))
        needed = self.scorings.values() if is_translated else self.stages
        return [stage for stage in needed if not stage_cache.has_stage(stage)]


def plan_run(
    experiment: Experiment,
    config: Config,
    tests: Mapping[str, EvaluationSet],
    stage_cache: StageCache,
    search_config: Config | None = None,
) -> RunPlan:
    """Plan the training, translation and scoring stages of `config`.

    If `search_config` is set, the tuned model translates with it instead.
    """
    training = plan_stages(config)
    system = dump_cache_key_inputs(config, exclude={"plugins": True, "data": {"test"}})
    model = [system, [stage.key for stage in training.values()]]
    if search_config:
        model.append(dump_cache_key_inputs(search_config, exclude={"plugins", "data"}))
    metrics = [use.dump({"fingerprint": hash_file}) for use in experiment.metrics.values()]
    translations, scorings = {}, {}
    for name, test in tests.items():
        text = [dump_cache_key_inputs(experiment.tests[name]), experiment.base.data.encoding]
        documents = plan_test_documents(name, search_config or config, test, text)
        inputs = {DOCUMENTS_SLOT: documents}
        if config.rerankers and config.rerank_size <= MAX_STORED_NBEST_SIZE and not search_config:
            inputs[NBEST_SLOT] = plan_first_pass(name, config, documents, stage_cache)
        translation_stage = Stage(
            f"translate.{name}",
            [model, text],
            partial(_translate_test_set, config, search_config, test, stage_cache),
            inputs,
        )
        score = partial(
            _score_output, experiment, test, stage_cache.get_directory(translation_stage)
        )
        translations[name], scorings[name] = (
            translation_stage,
            Stage(f"score.{name}", [translation_stage.key, metrics], score),
        )
    return RunPlan(config, training, translations, scorings)


def read_output(directory: Path) -> list[str]:
    """Return the translated lines in a translation stage's `directory`."""
    return list(json.loads((directory / OUTPUT_FILE).read_bytes()))


def _translate_test_set(
    config: Config,
    search_config: Config | None,
    test: EvaluationSet,
    stage_cache: StageCache,
    context: StageContext,
) -> None:
    # Imported lazily, because a fully cached experiment needs no kernels.
    from namt_plugins.commands.ablate.replay import ReplayTranslator

    model = train(config, stage_cache, context.executor)
    if search_config:
        changes = dict(search_config.weights.items() - config.weights.items())
        model = Model(search_config, model.directories, model.weights.apply_changes(changes))
        model.validate_weight_names()
    lines = ReplayTranslator(model, context.inputs).translate_test_set(test, context.executor)
    output = [best[0].text for best in track_progress(lines, "Translating", len(test.source))]
    (context.output_directory / OUTPUT_FILE).write_text(json.dumps(output), "utf-8")
    (context.output_directory / WEIGHTS_FILE).write_text(
        json.dumps(_select_largest_weights(model)), "utf-8"
    )


def _score_output(
    experiment: Experiment, test: EvaluationSet, translation_directory: Path, context: StageContext
) -> None:
    output = read_output(translation_directory)
    metrics = [create_metric(use, test.references) for use in experiment.metrics.values()]
    np.savez(
        context.output_directory / STATISTICS_FILE,
        *(line_statistics(m, output, test.references) for m in metrics),
    )


def _select_largest_weights(model: Model) -> dict[str, dict[str, float]]:
    weights, sparse = model.weights, {}
    for name, (keys, values) in weights.sparse.items():
        feature = model.get_components("feature")[name]
        for index in np.argsort(-np.abs(values), kind="stable")[:MAX_REPORTED_WEIGHTS]:
            sparse[f"{name}: {feature.describe(int(keys[index]))}"] = float(values[index])
    groups = {"dense": weights.dense, "sparse": sparse, "rerank": weights.rerank}
    return {
        group: dict(sorted(values.items(), key=lambda item: -abs(item[1]))[:MAX_REPORTED_WEIGHTS])
        for group, values in groups.items()
    }
