"""The Python API for translation."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple, overload

from namt_core.cancellation import check_cancelled
from namt_core.contracts import InputReviser, Reviser
from namt_core.errors import NamtError
from namt_core.executor import Executor, map_in_threads
from namt_core.glossary import Glossary
from namt_core.hypotheses import Hypotheses
from namt_core.input_lines import Line, batch_documents, group_documents
from namt_core.limits import MAX_NBEST
from namt_core.lines import require_same_length
from namt_core.model import Model
from namt_core.postprocessing import Renderer, Translation
from namt_core.preprocessing import prepare_document
from namt_core.reranking import Reranking
from namt_core.storage.model_directory import load_model
from namt_core.text import Document

SearchedDocument = tuple[Document, list[Hypotheses]]


class _Request(NamedTuple):
    nbest: int
    glossary: Glossary | None
    pretokenized: bool
    details: bool
    search_size: int
    input_revisers: list[Reviser]


class Translator:
    """Translates with a loaded model. It is thread-safe."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.searcher = model.engine.create_searcher(model.weights)
        self._reranking = Reranking(model, model.weights) if model.config.rerankers else None
        self._revisers = [proposer for proposer in model.proposers if isinstance(proposer, Reviser)]

    def __reduce__(self) -> tuple[Any, ...]:
        return Translator, (self.model,)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        plugins: Iterable[str | os.PathLike[str]] = (),
        overrides: Iterable[str] = (),
    ) -> "Translator":
        """Load a model.

        Args:
            path: The model directory.
            plugins: Local .py files that register components.
            overrides: `key=value` config overrides, as for `--set`.
        """
        return cls(load_model(path, plugins, overrides))

    @overload
    def translate(self, text: str, **options: Any) -> str: ...
    @overload
    def translate(self, text: Iterable[str], **options: Any) -> list[str]: ...
    def translate(self, text: str | Iterable[str], **options: Any) -> str | list[str]:
        """Return the best translation of each line: a string for a string, otherwise a list.

        `options` are the keyword arguments of `stream`, except `details`.
        """
        if isinstance(text, str):
            return "\n".join(self.translate(text.split("\n"), **options))
        return [best[0].text for best in self.stream(text, details=False, **options)]

    def stream(
        self,
        lines: Iterable[str],
        *,
        docs: Sequence[object] | None = None,
        nbest: int = 1,
        glossary: Glossary | Mapping[str, str] | None = None,
        markup: bool = False,
        pretokenized: bool = False,
        threads: int = 1,
        executor: Executor | None = None,
        details: bool = True,
        origin: str = "The input",
    ) -> Iterator[list[Translation]]:
        """Yield the translations of each line, best first, as soon as its document is complete.

        Args:
            lines: The raw source lines. An iterator is consumed lazily unless `docs` is set.
            docs: A document id for each line. Consecutive lines with the same id are one document.
                By default each line is a document, but a name keeps its first translation.
            nbest: The maximum number of distinct translations for each line.
            glossary: Translations to force wherever they match.
            markup: Whether to parse `<n translation="...">` markup.
            pretokenized: Whether whitespace already delimits the tokens.
            threads: The number of search threads.
            executor: If set, its workers are used instead of `threads`.
            details: If false, translations have no features, links or names.
            origin: The name of the input in error messages.

        Raises:
            NamtError: An argument is out of range, or a line is too long or has invalid markup.
        """
        if not 1 <= nbest <= MAX_NBEST or threads < 1:
            raise NamtError(
                f"Expected nbest from 1 to {MAX_NBEST:,} and threads of at least 1, "
                f"but got nbest={nbest} and threads={threads}."
            )
        lines = lines.split("\n") if isinstance(lines, str) else lines
        if docs is not None:
            lines = list(lines)
            require_same_length((origin, len(lines)), ("the list of document ids", len(docs)))
        parsed_glossary = glossary if isinstance(glossary, Glossary) else Glossary(glossary)
        parsed_glossary = parsed_glossary.select_languages(self.model.config.languages)
        size = max(nbest, self.model.config.rerank_size if self._reranking else 1)
        proposers = self.model.proposers if docs is None else ()
        revisers = [p.create_input_reviser() for p in proposers if isinstance(p, InputReviser)]
        request = _Request(nbest, parsed_glossary, pretokenized, details, size, revisers)
        groups: Iterable[list[Line]] = group_documents(lines, docs, markup, origin, nbest)
        if isinstance(lines, Sequence):
            groups = list(groups)  # Rejects an invalid line before any search starts.
        if executor and executor.is_cluster:
            return self._translate_on_cluster(request, groups, executor)
        threads = executor.workers if executor else threads
        searched = self._search_groups(request, groups, threads)
        return self._postprocess_documents(request, searched, threads)

    def _translate_on_cluster(
        self, request: _Request, groups: Iterable[list[Line]], cluster: Executor
    ) -> Iterator[list[Translation]]:
        """Send whole documents to workers. Steps that depend on other documents run locally."""
        adapts = self._reranking and self._reranking.is_adaptive
        is_sequential = bool(request.input_revisers or adapts)
        worker_request = request._replace(input_revisers=[])

        def translate_batch(batch: list[list[Line]]) -> list[Any]:
            searched = self._search_groups(worker_request, batch, threads=1)
            return list(
                searched if is_sequential else self._postprocess_documents(worker_request, searched)
            )

        batches = cluster.map(translate_batch, batch_documents(groups), "Translating batches")
        results = chain.from_iterable(batches)
        return self._postprocess_documents(request, results) if is_sequential else results

    def _search_groups(
        self, request: _Request, groups: Iterable[list[Line]], threads: int
    ) -> Iterator[SearchedDocument]:
        documents = (
            prepare_document(
                self.model,
                [line.text for line in group],
                pretokenized=request.pretokenized,
                glossary=request.glossary,
                markup_spans=[line.markup_spans for line in group],
            )
            for group in groups
        )
        return self.search(documents, request.search_size, threads, explain=request.details)

    def search(
        self, documents: Iterable[Document], size: int, threads: int = 1, explain: bool = True
    ) -> Iterator[SearchedDocument]:
        """Yield each document with its sentences' n-best lists, revised but not reranked.

        `size` and `explain` are as for `Searcher.search`.
        """

        def search_sentence(task: tuple[Document, int]) -> tuple[Document, Hypotheses | None]:
            check_cancelled()
            document, index = task
            if not document.sentences:
                return document, None
            sentence = document.sentences[index]
            return document, self.searcher.search(document, sentence, size, explain)

        tasks = ((d, index) for d in documents for index in range(max(len(d.sentences), 1)))
        results = map_in_threads(search_sentence, tasks, threads)
        for document, first in results:
            others = islice(results, max(len(document.sentences) - 1, 0))
            lists = [nbest for _, nbest in [(document, first), *others] if nbest is not None]
            yield self.revise_document(self._revisers, document, lists, size, explain)

    def revise_document(
        self,
        revisers: Sequence[Reviser],
        document: Document,
        lists: list[Hypotheses],
        size: int,
        explain: bool,
    ) -> SearchedDocument:
        """Search again the sentences whose proposals `revisers` change, updating in place."""
        for reviser in revisers if lists else ():
            for index, proposals in reviser.revise(document, lists).items():
                sentence = replace(document.sentences[index], proposals=proposals)
                document.sentences[index] = sentence
                lists[index] = self.searcher.search(document, sentence, size, explain)
        return document, lists

    def _postprocess_documents(
        self, request: _Request, searched: Iterator[SearchedDocument], threads: int = 1
    ) -> Iterator[list[Translation]]:
        renderer = Renderer(self.model, self.searcher.weights, request.details)
        revisers, size = request.input_revisers, request.search_size
        revised = (
            self.revise_document(revisers, *item, size, request.details) for item in searched
        )
        reranked = self._reranking.rerank(revised, threads) if self._reranking else revised
        for document, lists in reranked:
            by_line: list[list[Any]] = [[] for _ in document.lines]
            for sentence, hypotheses in zip(document.sentences, lists, strict=True):
                by_line[sentence.line_index].append((sentence, hypotheses))
            for line, sentences in zip(document.lines, by_line, strict=True):
                yield renderer.render_line(line, sentences, request.nbest)
