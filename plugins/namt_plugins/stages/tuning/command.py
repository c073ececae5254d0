"""`namt tune`."""

import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from namt_core.config.yaml_tree import get_key
from namt_core.errors import NamtError, format_suggestion
from namt_core.executor import open_executor
from namt_core.model import Model
from namt_core.progress import log
from namt_core.storage.manifest import read_manifest
from namt_core.storage.model_directory import load_model, save_model, validate_destination
from namt_core.weights import WEIGHTS_FILE, Weights
from namt_plugins.stages.tuning.added_components import train_added_components
from namt_plugins.stages.tuning.steps import TuningStep, plan_tuning_steps
from namt_toolkit.cli_options import (
    DocsOption,
    EncodingOption,
    ExecutorOption,
    ModelArgument,
    NamesOption,
    OutOption,
    PluginOption,
    ReferencesOption,
    SchedulerOption,
    SetOption,
    ThreadsOption,
    TuneSourceOption,
)
from namt_toolkit.corpora.datasets import validate_tune_sides
from namt_toolkit.corpora.evaluation_sets import read_evaluation_set, select_evaluation_set
from namt_toolkit.corpora.overlap import load_line_checksums, reject_training_text


def tune(
    model: ModelArgument,
    out: OutOption,
    source: TuneSourceOption = None,
    references: ReferencesOption = None,
    docs: DocsOption = None,
    names: NamesOption = None,
    steps: Annotated[
        list[str] | None,
        typer.Option(
            "--step",
            metavar="dense|adaptive|sparse|rerank",
            help="Tune only this step, from the model's weights. May be repeated.",
        ),
    ] = None,
    overrides: SetOption = None,
    plugins: PluginOption = None,
    threads: ThreadsOption = None,
    executor: ExecutorOption = "local",
    scheduler: SchedulerOption = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Tune a model again, into a new directory. --set may add rerankers and language models."""
    if out.resolve().is_relative_to(model.resolve()):
        raise NamtError(
            f"--out {out} is inside the input model {model}. Choose an --out outside it."
        )
    validate_destination(out)
    stored = load_model(model, plugins or [])
    changes = [*_get_start_overrides(model, bool(steps)), *(overrides or [])]
    changed = load_model(model, plugins or [], changes, allow_untrained=True)
    tune_set = select_evaluation_set(changed.config, source, references, docs, names, encoding)
    data = changed.config.data.model_copy(update={"tune": tune_set})
    config = changed.config.model_copy(update={"data": data})
    selected_steps = _select_steps(plan_tuning_steps(config), steps)
    evaluation_set = read_evaluation_set(tune_set, config)
    validate_tune_sides(evaluation_set, config)
    reject_training_text(
        evaluation_set, load_line_checksums(config, stored.directories.get("text"))
    )
    weights = changed.weights if steps else Weights()
    if {"dense", "adaptive"}.intersection(steps or ()):
        # An added LM starts without effect, so that the result is no worse than the stored model.
        added = {f"lm.{name}": 0.0 for name in config.language_models}
        weights = replace(weights, dense=added | weights.dense) if weights.dense else weights
    with open_executor(executor, scheduler, threads) as workers:
        directories = train_added_components(stored, config, workers)
        Model(config, directories).validate_weight_names()
        for step in selected_steps:
            with TemporaryDirectory() as checkpoints:
                step_model = Model(step.config, directories, changed.weights if steps else None)
                tuned = step.run(step_model, weights, evaluation_set, workers, Path(checkpoints))
            # A step's config lacks the features of later steps, which keep their weights.
            weights = replace(tuned, dense=weights.dense | tuned.dense)
    if steps:
        _warn_of_untuned_components(stored, Model(config, directories, weights))
    save_model(Model(config, directories, weights), out)
    log.info("The model is in %s", out)


def _select_steps(steps: list[TuningStep], names: list[str] | None) -> list[TuningStep]:
    available = [step.name for step in steps]
    for name in names or ():
        if name not in available:
            hint = format_suggestion(name, available)
            raise NamtError(f"--step {name}: the model has nothing for that step to tune. {hint}")
    if names and "adaptive" in available and "adaptive" not in names:
        # Tuning without the adaptive LM and then restoring its weight would inflate the LM total.
        steps = [TuningStep("dense", steps[1].config), *steps[1:]]
    return [step for step in steps if not names or step.name in names]


def _warn_of_untuned_components(stored: Model, model: Model) -> None:
    tuned = model.weights.dense.keys() | model.weights.rerank.keys()
    for slot in model.config.get_model_uses().keys() - stored.config.get_model_uses().keys():
        kind, _, name = slot.partition(".")
        component = model.get_component(slot)
        features = [f"lm.{name}"] if kind == "language_model" else getattr(component, "weights", ())
        if not tuned.issuperset(features):
            log.warning("No --step tuned '%s', so it has its initial weights.", slot)


def _get_start_overrides(model: Path, keeps_weights: bool) -> list[str]:
    """Return an override that replaces `tuning.start` with the model's own weights.

    Unless `keeps_weights` is set, it only replaces a file, which may be gone.
    """
    start = get_key(read_manifest(model)["config"], "tuning.start")
    if start is None or not (keeps_weights or isinstance(start, str)):
        return []
    return [f"tuning.start={json.dumps(str(model.resolve() / WEIGHTS_FILE), ensure_ascii=False)}"]
