"""A cached stage for each tuning step."""

from functools import partial

from namt_core.model import Model
from namt_core.text import Document
from namt_core.training.planner import StagePlanner, dump_cache_key_inputs, plan_model_stages
from namt_core.training.stage_cache import Stage, StageContext
from namt_core.weights import WEIGHTS_FILE, Weights
from namt_plugins.stages.tuning.steps import TuningStep, plan_tuning_steps
from namt_plugins.stages.tuning.tune_documents import prepare_tune_documents
from namt_toolkit.corpora.evaluation_sets import read_evaluation_set
from namt_toolkit.stage_sharing.documents import DOCUMENTS_SLOT, create_stage_model, plan_documents
from namt_toolkit.stage_sharing.records import MAX_STORED_NBEST_SIZE, NBEST_SLOT, write_records


class TuningStages:
    """Stage provider that adds one `tune.<step>` stage per tuning step."""

    def plan_stages(self, planner: StagePlanner) -> dict[str, Stage]:
        """Return the stages by id. Each depends on its model stages and the previous step."""
        if not (steps := plan_tuning_steps(planner.config)):
            return {}
        documents = plan_documents("tune", planner.config, _prepare_tune_set, None)
        stages: dict[str, Stage] = {}
        previous_id = None
        for index, step in enumerate(steps):
            inputs = plan_model_stages(step.config) | {DOCUMENTS_SLOT: documents}
            if previous_id:
                inputs[previous_id] = stages[previous_id]
                size = step.config.rerank_size
                if step.name == "rerank" and size <= MAX_STORED_NBEST_SIZE:
                    build = partial(_store_nbest_lists, steps[index - 1], size)
                    search_inputs = {previous_id: stages[previous_id]}
                    inputs[NBEST_SLOT] = Stage("search.tune", size, build, search_inputs)
            key_inputs = dump_cache_key_inputs(
                step.config, exclude={"plugins": True, "data": {"test"}}
            )
            stage_id = f"tune.{step.name}"
            stages[stage_id] = Stage(
                stage_id, key_inputs, partial(build_weights, step, previous_id), inputs
            )
            previous_id = stage_id
        return stages


def build_weights(step: TuningStep, previous_id: str | None, context: StageContext) -> None:
    """Run `step` from the weights of stage `previous_id` and save the tuned weights."""
    config = step.config
    assert config.data.tune is not None
    model = create_stage_model(config, context)
    weights = (
        Weights.load(model.directories[previous_id] / WEIGHTS_FILE) if previous_id else Weights()
    )
    tune_set = read_evaluation_set(config.data.tune, config)
    tuned = step.run(model, weights, tune_set, context.executor, context.checkpoints)
    tuned.save(context.output_directory / WEIGHTS_FILE)


def _prepare_tune_set(model: Model) -> list[Document]:
    assert model.config.data.tune is not None
    return prepare_tune_documents(read_evaluation_set(model.config.data.tune, model.config), model)


def _store_nbest_lists(step: TuningStep, nbest_size: int, context: StageContext) -> None:
    """Store the tune set's lists under the weights of `step`, for any set of rerankers."""
    from namt_plugins.stages.tuning.session import TuningSession

    assert step.config.data.tune is not None
    model = create_stage_model(step.config, context)
    weights = Weights.load(model.directories[f"tune.{step.name}"] / WEIGHTS_FILE)
    tune_set = read_evaluation_set(step.config.data.tune, step.config)
    session = TuningSession("rerank", model, tune_set, context.executor, context.checkpoints)
    lists = session.search(weights, nbest_size, range(len(session.items)), explain=False)
    write_records(lists, context.output_directory)
