"""Model training: runs the stages of a config that are not cached."""

from collections.abc import Iterable

from namt_core.config.schema import Config
from namt_core.executor import Executor, create_executor
from namt_core.memory import MemoryBudget
from namt_core.model import Model
from namt_core.training.memory_plan import count_reading_workers, count_tuning_workers, plan_memory
from namt_core.training.planner import StagePlanner, plan_model_stages
from namt_core.training.stage_cache import Stage, StageCache
from namt_core.training_data import TrainingData
from namt_core.weights import WEIGHTS_FILE, Weights


def plan_stages(config: Config) -> dict[str, Stage]:
    """Return every stage by slot, each after its inputs. Tuning steps, `tune.NAME`, come last."""
    planner = StagePlanner(config)
    planner.get_stage("tuning")
    return plan_model_stages(config) | planner.stages


def train(
    config: Config, cache: StageCache | None = None, executor: Executor | None = None
) -> Model:
    """Run the stages that are not in `cache`, and return a model that reads from it.

    Use `namt_core.storage.model_directory.save_model` to write a self-contained copy.
    """
    cache, executor = cache or StageCache(), executor or create_executor()
    for use in config.get_all_uses().values():
        use.create()  # Reports a missing optional dependency before any stage runs.
    stages = plan_stages(config)
    tuning_stages = [stages.pop(slot) for slot in list(stages) if slot.startswith("tune.")]
    text_stages = {slot: stage for slot, stage in stages.items() if slot in ("text", "monolingual")}
    validators = {
        stage.validate_inputs for stage in text_stages.values() if not cache.has_stage(stage)
    }
    for validate in filter(None, validators):
        validate(config)
    budget = MemoryBudget(config.memory)
    text_directories = cache.run_all(text_stages, executor.at_most(count_reading_workers(budget)))
    missing_slots = [slot for slot, stage in stages.items() if not cache.has_stage(stage)]
    plan = plan_memory(TrainingData(config, text_directories, executor), missing_slots)
    # The budget is in no cache key, so replanning gives the same stages.
    stages = plan_model_stages(config.model_copy(update={"memory": plan.stage_budget.total_bytes}))
    stage_directories = cache.run_all(
        stages, executor.at_most(plan.max_workers), plan.max_concurrent_stages
    )
    directories = {slot: directory for slot, directory in stage_directories.items() if directory}
    untuned_model = Model(config, directories)
    untuned_model.validate_weight_names()
    untuned_model.engine.create_searcher(Weights())  # Rejects a component that search cannot use.
    tuning_executor, weights = executor.at_most(count_tuning_workers(budget)), Weights()
    for stage in tuning_stages:
        weights = Weights.load(cache.run(stage, tuning_executor) / WEIGHTS_FILE)
    return Model(config, directories, weights)


def build_training_data(
    config: Config,
    inputs: Iterable[str],
    cache: StageCache | None = None,
    executor: Executor | None = None,
) -> TrainingData:
    """Run only the stages that `inputs` need, for example to test one component's training."""
    cache, executor = cache or StageCache(), executor or create_executor()
    planner = StagePlanner(config)
    stages = {slot: planner.get_stage(slot) for slot in inputs} | planner.stages
    return TrainingData(config, cache.run_all(stages, executor), executor)
