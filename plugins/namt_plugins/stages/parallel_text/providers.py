"""The `StageProvider` of each stage, which defines its cache key and inputs."""

from collections.abc import Callable
from functools import partial
from typing import Any

from namt_core.config.schema import Config
from namt_core.training.planner import StagePlanner, dump_cache_key_inputs
from namt_core.training.stage_cache import Stage, StageContext
from namt_plugins.stages.parallel_text import builders
from namt_toolkit.corpora.datasets import validate_corpora


def _plan_reading(
    planner: StagePlanner,
    slot: str,
    excluded: dict[str, Any],
    build: Callable[[Config, StageContext], None],
) -> dict[str, Stage]:
    """Plan a stage that reads corpora. `excluded` selects the `data` keys that do not affect it."""
    # Only the sentences of tune and test sets matter here: they are excluded from training.
    annotation_keys = {"docs", "names"}
    excluded = {**excluded, "tune": annotation_keys, "test": {"__all__": annotation_keys}}
    config = planner.config
    key_inputs = [planner.language_settings, dump_cache_key_inputs(config.data, exclude=excluded)]
    return {slot: Stage(slot, key_inputs, partial(build, config), {}, validate_corpora)}


class TextStage:
    """Plans `text`, which does not depend on corpus weights or monolingual data."""

    def plan_stages(self, planner: StagePlanner) -> dict[str, Stage]:
        excluded = {"monolingual": True, "train": {"__all__": {"weight"}}}
        return _plan_reading(planner, "text", excluded, builders.build_text)


class MonolingualStage:
    """Plans `monolingual`, which does not depend on the parallel corpora."""

    def plan_stages(self, planner: StagePlanner) -> dict[str, Stage]:
        return _plan_reading(planner, "monolingual", {"train": True}, builders.build_monolingual)


class TuneSetStage:
    """Plans `tune`, if the config has a tune set."""

    def plan_stages(self, planner: StagePlanner) -> dict[str, Stage]:
        if (config := planner.config).data.tune is None:
            return {}
        data_settings = dump_cache_key_inputs(config.data, include={"tune", "encoding"})
        build = partial(builders.build_tune_set, config)
        return {"tune": Stage("tune", [config.languages, data_settings], build)}


class LinksStage:
    """Plans `links`, the word alignment of `text`."""

    def plan_stages(self, planner: StagePlanner) -> dict[str, Stage]:
        aligner = planner.config.require_use("aligner")
        return {
            "links": planner.create_component_stage("links", aligner, builders.build_links, "text")
        }


class LexiconStage:
    """Plans `lexicon`, from `text` and `links`."""

    def plan_stages(self, planner: StagePlanner) -> dict[str, Stage]:
        build = partial(builders.build_lexicon, planner.config)
        return {"lexicon": Stage("lexicon", None, build, planner.get_stages(["text", "links"]))}


class NamesStage:
    """Plans `names`, if the config has a name pairer."""

    def plan_stages(self, planner: StagePlanner) -> dict[str, Stage]:
        if not (pairer := planner.config.get_all_uses().get("pairer")):
            return {}
        build = partial(builders.build_names, pairer)
        # Language models that train on the pairs read `names.types`.
        types = planner.config.names and sorted(planner.config.names.types)
        return {
            "names": planner.create_component_stage(
                "names", pairer, build, "text", extra_key_inputs=types
            )
        }


class RulesStage:
    """Plans `rules`, which also depends on the corpus weights."""

    def plan_stages(self, planner: StagePlanner) -> dict[str, Stage]:
        grammar = planner.config.require_use("grammar")
        weights = [corpus.weight for corpus in planner.config.data.train.values()]
        return {
            "rules": planner.create_component_stage(
                "rules", grammar, builders.build_rules, extra_key_inputs=weights
            )
        }
