"""Stages of a test set that rows share: its preprocessing, and its lists before reranking."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from namt_core.config.schema import Config
from namt_core.corpus import EvaluationSet
from namt_core.input_lines import group_documents
from namt_core.model import Model
from namt_core.preprocessing import prepare_document
from namt_core.text import Document
from namt_core.training import plan_stages, train
from namt_core.training.planner import dump_cache_key_inputs
from namt_core.training.stage_cache import Stage, StageCache, StageContext
from namt_toolkit.stage_sharing.config_reduction import remove_rerankers, remove_unused_topics
from namt_toolkit.stage_sharing.documents import DOCUMENTS_SLOT, plan_documents
from namt_toolkit.stage_sharing.records import write_records


def plan_test_documents(name: str, config: Config, test: EvaluationSet, text_key: Any) -> Stage:
    """Return the stage that preprocesses `test`, whose text `text_key` identifies."""
    return plan_documents(name, config, partial(_prepare_test_set, test), text_key)


def plan_first_pass(name: str, config: Config, documents: Stage, stage_cache: StageCache) -> Stage:
    """Return the stage that searches `documents` without the rerankers of `config`."""
    search_config = remove_unused_topics(remove_rerankers(config))
    key_inputs = [
        dump_cache_key_inputs(search_config, exclude={"plugins": True, "data": {"test"}}),
        [stage.key for stage in plan_stages(search_config).values()],
        config.rerank_size,
    ]
    build = partial(_store_nbest_lists, search_config, config.rerank_size, stage_cache)
    return Stage(f"search.{name}", key_inputs, build, {DOCUMENTS_SLOT: documents})


def _prepare_test_set(test: EvaluationSet, model: Model) -> Iterator[Document]:
    for group in group_documents(test.source, test.documents, False, "The test set"):
        yield prepare_document(model, [line.text for line in group])


def _store_nbest_lists(
    config: Config, nbest_size: int, stage_cache: StageCache, context: StageContext
) -> None:
    from namt_plugins.commands.ablate.replay import ReplayTranslator

    translator = ReplayTranslator(train(config, stage_cache, context.executor), context.inputs)
    searched = translator.search((), nbest_size, context.executor.workers, explain=False)
    write_records(searched, context.output_directory)
