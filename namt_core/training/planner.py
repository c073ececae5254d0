"""Builds the stage graph of a config."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Protocol

from namt_core.config.fields import Use
from namt_core.config.schema import Config
from namt_core.errors import NamtError, format_suggestion
from namt_core.plugin import TRAINING_INPUTS, Settings
from namt_core.registry import create_component, load_installed_registry
from namt_core.training.stage_cache import Stage, StageContext, hash_file
from namt_core.training_data import TrainingData

_TRAINING_DUMP_CONTEXT = {"fingerprint": hash_file, "training": True}


def dump_cache_key_inputs(settings: Settings, **selection: Any) -> dict[str, Any]:
    """Dump `settings` for a cache key, with files as content hashes and components with versions.

    `selection` is passed to pydantic's `model_dump`, for example as `include` or `exclude`.
    """
    return settings.model_dump(mode="json", context={"fingerprint": hash_file}, **selection)


class StagePlanner:
    """Plans each stage once, and only if the model or another stage depends on it.

    Attributes:
        stages: The stages planned so far by slot, each after its inputs.
        language_settings: The cache key inputs for the languages and tokenizers.
    """

    def __init__(self, config: Config) -> None:
        self.config = config
        self.stages: dict[str, Stage] = {}
        self._slot_stack: list[str] = []
        self.language_settings = dump_cache_key_inputs(
            config, include={"source": True, "target": {"language", "tokenizer"}}
        )

    def get_stage(self, slot: str) -> Stage | None:
        """Return the stage of `slot`, planning it if needed, or None if `slot` is not trained."""
        if slot in self._slot_stack:
            cycle = " -> ".join([*self._slot_stack, slot])
            raise NamtError(f"Cyclic trains_on dependency: {cycle}. Remove one component.")
        if slot not in self.stages:
            self._slot_stack.append(slot)
            self.stages |= self._plan_stage(slot)
            self._slot_stack.pop()
        return self.stages.get(slot)

    def _plan_stage(self, slot: str) -> dict[str, Stage]:
        if slot in load_installed_registry().list_names("stage"):
            provider: StageProvider = create_component("stage", slot)
            return provider.plan_stages(self)
        use = self.config.get_model_uses().get(slot)
        if use is None or use.trains_on is None:
            return {}
        return {slot: self.create_component_stage(slot, use, partial(_train_component, use))}

    def create_component_stage(
        self,
        slot: str,
        use: Use,
        build: Callable[[Config, StageContext], None],
        *extra_inputs: str,
        extra_key_inputs: Any = None,
    ) -> Stage:
        """Return a stage that trains `use`, after planning its inputs.

        Args:
            slot: The stage's name.
            use: The component, whose settings and `trains_on` determine the cache key.
            build: Writes the stage's output directory.
            extra_inputs: Slots that the stage depends on in addition to `use.trains_on`.
            extra_key_inputs: Any other JSON value that affects the result.
        """
        inputs = [*extra_inputs, *(use.trains_on or ())]
        # An untrained tagger or analyzer has no stage, but its settings affect its dependents.
        slots = self.config.get_model_uses()
        for name in set(inputs) - {*TRAINING_INPUTS, *slots}:
            hint = format_suggestion(name, [*TRAINING_INPUTS, *slots])
            raise NamtError(f"'{use.name}' trains on '{name}', which is not in the config. {hint}")
        untrained_uses = [slots[n] for n in inputs if n in slots and slots[n].trains_on is None]
        untrained_settings = [other.dump({"fingerprint": hash_file}) for other in untrained_uses]
        key_inputs = [
            self.language_settings,
            self.config.seed,
            use.dump(_TRAINING_DUMP_CONTEXT),
            untrained_settings,
            extra_key_inputs,
        ]
        return Stage(slot, key_inputs, partial(build, self.config), self.get_stages(inputs))

    def get_stages(self, slots: Iterable[str]) -> dict[str, Stage | None]:
        """Return `get_stage(slot)` for each of `slots`."""
        return {slot: self.get_stage(slot) for slot in slots}


class StageProvider(Protocol):
    """The `stage` kind. Its name is the slot under which components list it in `trains_on`."""

    def plan_stages(self, planner: StagePlanner) -> dict[str, Stage]:
        """Return its stages for `planner.config` by slot, each after its inputs, or `{}`."""


def get_stage_data(config: Config, context: StageContext) -> TrainingData:
    """Return the training data that the running stage `context` may read."""
    return TrainingData(config, context.inputs, context.executor, context.checkpoints)


def _train_component(use: Use, config: Config, context: StageContext) -> None:
    use.create().train(get_stage_data(config, context), context.output_directory)


def plan_model_stages(config: Config) -> dict[str, Stage]:
    """Return the stages before tuning by slot, each after its inputs."""
    planner = StagePlanner(config)
    planner.get_stages([*config.engine.create().required_stages, "names", *config.get_model_uses()])
    return planner.stages
