"""The `names` checker."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import regex

from namt_core.cancellation import check_cancelled
from namt_core.errors import NamtError
from namt_core.executor import Executor
from namt_core.glossary import Glossary
from namt_core.lines import require_same_length
from namt_core.model import Model
from namt_core.registry import load_installed_registry
from namt_core.text import Name
from namt_plugins.checkers.names import CheckSettings
from namt_plugins.checkers.names.alignment_words import AlignmentWords
from namt_plugins.checkers.names.chinese_target.findings import iter_chinese_findings
from namt_plugins.checkers.names.chinese_target.language import is_chinese_target
from namt_plugins.checkers.names.chinese_target.line import ChineseLine
from namt_plugins.checkers.names.countries import Country, load_countries
from namt_plugins.checkers.names.document_findings import iter_document_findings
from namt_plugins.checkers.names.expected_translations import TranslationLookup
from namt_plugins.checkers.names.job import InputFile, Job
from namt_plugins.checkers.names.language import Language
from namt_plugins.checkers.names.matching import LineMatcher
from namt_plugins.checkers.names.numbers import create_quantity_parser, iter_number_findings
from namt_plugins.checkers.names.passages import PassagePair
from namt_plugins.checkers.names.shards import MIN_LINES_PER_WORKER, Shard, iter_shards
from namt_plugins.checkers.names.source import SourceLine, SourceReader
from namt_plugins.checkers.names.target import TargetLine
from namt_toolkit.corpora.document_ids import iter_document_ranges
from namt_toolkit.facts.quantities import QuantityParser
from namt_toolkit.garbage_collection import defer_garbage_collection
from namt_toolkit.names.findings import Finding

MAX_LINE_LENGTH = 10_000
"""In characters. In a longer line, source position is a poor predictor of target position."""

_TaggedPair = tuple[SourceLine, str, list[Name]]
"""A source line, its translation and the names tagged in the translation."""


class NameChecker:
    """A `Checker` that matches each source name against its expected translations."""

    def __init__(self, settings: CheckSettings) -> None:
        self._settings = settings
        self._model: Model | None = None
        self._reader: SourceReader | None = None
        self._languages: tuple[str, str] | None = None
        self._parsers: list[QuantityParser] = []
        self.language = Language("en")

    def load(self, model_directory: Path, model: Model) -> None:
        self._model = model
        self.language = Language(model.config.target.language)
        lookup = TranslationLookup(model, self.language) if model.tagger else None
        self._languages = languages = model.config.source.language, model.config.target.language
        self._parsers = list(filter(None, map(create_quantity_parser, languages)))
        countries = _index_countries(*languages)
        self._reader = SourceReader(model.source_tokenizer, model.tagger, lookup, countries)

    def check(
        self,
        source: Sequence[str],
        translation: Sequence[str],
        documents: Sequence[str] | None = None,
        glossary: Glossary | None = None,
    ) -> list[Finding]:
        findings: list[Finding] = []
        line_offset = 0
        is_chinese = is_chinese_target(self._languages, glossary)
        for lines in self._read_documents(source, translation, documents, glossary):
            if is_chinese:
                pairs = [(line, ChineseLine(text, names)) for line, text, names in lines]
                findings += iter_chinese_findings(pairs, line_offset)
            else:
                findings += iter_document_findings(self._match_lines(lines), line_offset)
            line_offset += len(lines)
        if len(self._parsers) == 2:
            for number, texts in enumerate(zip(source, translation, strict=True), 1):
                check_cancelled()
                findings += iter_number_findings(number, *texts, self._parsers)
        confident_findings = [
            finding for finding in findings if finding.confidence >= self._settings.min_confidence
        ]
        return sorted(
            confident_findings,
            key=lambda item: (item.line, item.source_span or (MAX_LINE_LENGTH, 0)),
        )

    def check_unaligned(
        self, source: Sequence[str], translation: Sequence[str], glossary: Glossary | None = None
    ) -> list[Finding]:
        files = (
            InputFile(Path("the source"), [*source]),
            InputFile(Path("the translation"), [*translation]),
        )
        return self.check_job(Job(*files, [""] * len(source)), glossary)

    def check_job(
        self, job: Job, glossary: Glossary | None = None, executor: Executor | None = None
    ) -> list[Finding]:
        """Return the findings of `job`. Their line numbers count the `lines` of its files.

        The workers of `executor` check a large job of several documents. A job with a `glossary`
        stays in this process, which records the entries that applied.
        """
        pairs = self.pair_job(job, glossary)
        lines = job.list_parallel_lines(pairs)
        _validate_line_lengths(*lines[:2])
        shards = list(iter_shards(*lines))
        worker_count = min(len(pairs) // MIN_LINES_PER_WORKER, len(shards))
        if executor and self._model and not glossary and min(executor.workers, worker_count) > 1:
            check_shard = _ShardChecker(self._settings, self._model)
            results = executor.at_most(worker_count).map(check_shard, shards, "Checking")
        else:
            shards, results = [Shard(0, *lines)], iter([self.check(*lines, glossary)])
        relocated = [
            pairs[shard.line_offset + finding.line - 1].relocate_finding(finding)
            for shard, findings in zip(shards, results, strict=True)
            for finding in findings
        ]
        return sorted(relocated, key=lambda finding: finding.line)

    def pair_job(self, job: Job, glossary: Glossary | None = None) -> list[PassagePair]:
        """Pair the passages of `job`, with the lexicon or `glossary` as evidence."""
        _validate_line_lengths(job.source.lines, job.target.lines if job.target else [])
        words = AlignmentWords(self._get_reader(glossary), self.language, glossary)
        return job.pair_passages(words)

    def _get_reader(self, glossary: Glossary | None) -> SourceReader:
        """Return the model's reader, or without a model one for the script of `glossary`."""
        return self._reader or _create_glossary_reader(glossary)

    def match(
        self,
        source: Sequence[str],
        translation: Sequence[str],
        documents: Sequence[str] | None = None,
        glossary: Glossary | None = None,
    ) -> Iterator[list[LineMatcher]]:
        """Yield one list of `LineMatcher`s per document. The arguments are those of `check`."""
        return map(
            self._match_lines, self._read_documents(source, translation, documents, glossary)
        )

    def _match_lines(self, lines: Sequence[_TaggedPair]) -> list[LineMatcher]:
        return [
            LineMatcher(line, TargetLine(text, self.language), names) for line, text, names in lines
        ]

    def _read_documents(
        self,
        source: Sequence[str],
        translation: Sequence[str],
        documents: Sequence[str] | None,
        glossary: Glossary | None,
    ) -> Iterator[list[_TaggedPair]]:
        ids = [""] * len(source) if documents is None else documents
        sides = {"The source": source, "the translation": translation, "the document ids": ids}
        require_same_length(*((name, len(side)) for name, side in sides.items()))
        _validate_line_lengths(source, translation)
        if glossary and self._languages:
            glossary = glossary.select_languages(self._languages)
        reader = self._get_reader(glossary)
        tagged, names = reader.tag(source, "source"), reader.tag(translation, "target")
        for line_range in iter_document_ranges(ids, len(source)):
            document_slice = slice(line_range.start, line_range.stop)
            yield [
                (line, translation[line_index], names[line_index])
                for line_index, line in enumerate(
                    reader.read(source[document_slice], tagged[document_slice], glossary),
                    document_slice.start,
                )
            ]


@dataclass
class _ShardChecker:
    """Checks shards in a worker process, which loads its own checker once."""

    settings: CheckSettings
    model: Model

    @cached_property
    def _checker(self) -> NameChecker:
        checker = NameChecker(self.settings)
        checker.load(Path(), self.model)
        return checker

    @defer_garbage_collection()
    def __call__(self, shard: Shard) -> list[Finding]:
        return self._checker.check(shard.source, shard.translation, shard.documents)


def _create_glossary_reader(glossary: Glossary | None) -> SourceReader:
    """Create a reader without a model. The glossary's script selects the tokenizer."""
    sources = "".join(entry.source for entry in glossary.entries) if glossary else ""
    name = "chinese" if regex.search(r"\p{Han}", sources) else "latin"
    component = load_installed_registry().get("tokenizer", name)
    countries = _index_countries("zh" if name == "chinese" else "en", "en")
    return SourceReader(component.resolve()(component.settings()), countries=countries)


def _index_countries(source_language: str, target_language: str) -> dict[str, Country]:
    letters = Language(target_language).letters
    return {letters(c.target): c for c in load_countries(source_language, target_language)}


def _validate_line_lengths(source: Sequence[str], translation: Sequence[str]) -> None:
    """Raise `NamtError` for a line longer than `MAX_LINE_LENGTH`."""
    for side, lines in (("source", source), ("translation", translation)):
        for number, line in enumerate(lines, 1):
            if len(line) > MAX_LINE_LENGTH:
                raise NamtError(
                    f"Line {number} of the {side} has {len(line):,} characters, and the limit is "
                    f"{MAX_LINE_LENGTH:,}. Give a sentence or a paragraph on each line."
                )
