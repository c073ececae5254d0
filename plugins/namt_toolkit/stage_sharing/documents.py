"""A cached stage of preprocessed documents.

Tagging and proposing names costs about as much as search, and depends on no weight. Systems that
differ only in tuning, sparse features, topics, adapted language models or rerankers share it.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

from namt_core.code_hash import hash_code
from namt_core.config.schema import Config
from namt_core.model import Model
from namt_core.text import Document
from namt_core.training.planner import dump_cache_key_inputs, plan_model_stages
from namt_core.training.stage_cache import Stage, StageContext
from namt_toolkit.stage_sharing.config_reduction import remove_late_components
from namt_toolkit.stage_sharing.records import iter_records, write_records

DOCUMENTS_SLOT = "documents"
"""The slot under which a stage must list the result of `plan_documents` among its inputs."""


class _TopicInputRecorder:
    """Replaces the topic analyzer, and copies its input before the proposers modify it."""

    def __init__(self) -> None:
        self.inputs: list[Document] = []

    def analyze(self, document: Document) -> None:
        sentences = [
            replace(sentence, names=list(sentence.names), proposals=list(sentence.proposals))
            for sentence in document.sentences
        ]
        self.inputs.append(replace(document, sentences=sentences))


def plan_documents(
    name: str, config: Config, prepare: Callable[[Model], Iterable[Document]], key_inputs: Any
) -> Stage:
    """Return the stage `prepare.<name>`.

    Args:
        name: The name of the text.
        config: The config of the system that will read the documents.
        prepare: Calls `prepare_document` once for each document. A function or a partial of one.
        key_inputs: A JSON value that identifies the text.
    """
    config = remove_late_components(config)
    excluded: Any = {"plugins": True, "data": {"test"}, "tuning": True, "weights": True}
    return Stage(
        f"prepare.{name}",
        [dump_cache_key_inputs(config, exclude=excluded), hash_code(prepare), key_inputs],
        partial(_store_documents, config, prepare),
        plan_model_stages(config),
    )


def create_stage_model(config: Config, context: StageContext) -> Model:
    """Return an untuned model whose directories are all inputs of the running stage."""
    return Model(config, {slot: path for slot, path in context.inputs.items() if path})


def load_documents(directory: Path, model: Model) -> list[Document]:
    """Return the documents in the stage's `directory`, with the topics that `model` infers."""
    documents = []
    for document, topic_input in iter_records(directory):
        if model.topics and topic_input:
            document.topics = model.topics.analyze(topic_input)
        documents.append(document)
    return documents


def _store_documents(
    config: Config, prepare: Callable[[Model], Iterable[Document]], context: StageContext
) -> None:
    model, recorder = create_stage_model(config, context), _TopicInputRecorder()
    if config.topics is None:
        vars(model)["topics"] = recorder
    documents = list(prepare(model))
    write_records(zip_longest(documents, recorder.inputs), context.output_directory)
