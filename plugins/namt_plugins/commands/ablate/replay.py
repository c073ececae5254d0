"""A translator that reads a test set's documents or n-best lists from the stage cache."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from namt_core.corpus import EvaluationSet
from namt_core.executor import Executor
from namt_core.model import Model
from namt_core.postprocessing import Translation
from namt_core.text import Document
from namt_core.translator import SearchedDocument, Translator
from namt_toolkit.stage_sharing.documents import DOCUMENTS_SLOT, load_documents
from namt_toolkit.stage_sharing.records import NBEST_SLOT, iter_records


class ReplayTranslator(Translator):
    """Gives the output of `Translator` for the test set whose cached stages are `inputs`."""

    def __init__(self, model: Model, inputs: Mapping[str, Path | None]) -> None:
        super().__init__(model)
        self._documents_directory, self._nbest_directory = map(
            inputs.get, (DOCUMENTS_SLOT, NBEST_SLOT)
        )

    def translate_test_set(
        self, test: EvaluationSet, executor: Executor
    ) -> Iterator[list[Translation]]:
        """Yield the best translation of each line of `test`."""
        # Not `executor=`: a cluster would call `search` once per batch.
        return self.stream(
            test.source, docs=test.documents, threads=executor.workers, details=False
        )

    def search(
        self, documents: Iterable[Document], size: int, threads: int = 1, explain: bool = True
    ) -> Iterator[SearchedDocument]:
        """As in `Translator`, for the cached documents. The lazy `documents` are not consumed."""
        assert self._documents_directory is not None
        cached = load_documents(self._documents_directory, self.model)
        if self._nbest_directory is None:
            return super().search(cached, size, threads, explain)
        # The lists may come from a system without the topics that a reranker reads.
        return (
            (replace(searched, topics=document.topics), lists)
            for document, (searched, lists) in zip(
                cached, iter_records(self._nbest_directory), strict=True
            )
        )
