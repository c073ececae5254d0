"""Validation, tokenization and sharded storage of the corpora in a config's `data` section."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import TypedDict

import numpy as np

from namt_core.config.schema import Config
from namt_core.corpus import CorpusPart, EvaluationSet
from namt_core.errors import NamtError
from namt_core.executor import Executor
from namt_core.lines import iter_lines
from namt_core.progress import log
from namt_toolkit.corpora.evaluation_sets import read_evaluation_set
from namt_toolkit.corpora.files import CorpusFiles, Row
from namt_toolkit.corpora.filtering import CorpusFilter, FilterSide, compute_sentence_keys
from namt_toolkit.corpora.monolingual_documents import save_documents, validate_document_ids
from namt_toolkit.corpora.overlap import (
    compute_line_checksums,
    iter_training_lines,
    reject_training_text,
)
from namt_toolkit.corpora.side_checks import find_side_error
from namt_toolkit.corpora.tokenization import BulkTokenizer
from namt_toolkit.corpora.writing import TextWriter, save_layout

SHARD_LINES = 5_000
SHARD_CHARACTERS = 1_000_000


class CorpusReport(TypedDict):
    """Numbers of retained and dropped sentence pairs of one corpus."""

    kept: int
    dropped: dict[str, int]
    """Number of dropped pairs per reason."""


def validate_corpora(config: Config) -> None:
    """Read every data file once, so that an invalid file is rejected before training starts."""
    evaluation_sets, data = _read_evaluation_sets(config), config.data
    corpora = {name: CorpusFiles(spec, config) for name, spec in data.train.items()}
    tune_set = evaluation_sets[0] if data.tune else None
    tune_rows = validate_tune_sides(tune_set, config) if tune_set else []
    languages = config.source.language, config.target.language
    for name, spec in data.train.items():
        rows, row_count = corpora[name].iter_rows(), corpora[name].line_count
        if spec.check_sides and (
            error := find_side_error(rows, row_count, languages, tune_rows, spec.lexicon)
        ):
            raise NamtError(
                f"The corpus '{name}' ({', '.join(map(str, spec.get_files()))}): {error} "
                f"If it is correct, set data.train.{name}.check_sides to false."
            )
    if tune_set:
        lines = iter_training_lines(corpora[n] for n in corpora if not data.train[n].lexicon)
        reject_training_text(tune_set, compute_line_checksums(lines))
    for name, monolingual in data.monolingual.items():
        validate_document_ids(config, name)
        if not sum(1 for _ in _iter_monolingual_rows(config, name)):
            raise NamtError(
                f"{monolingual.file} has no text. Check it, or remove it from data.monolingual."
            )


def validate_tune_sides(tune_set: EvaluationSet, config: Config) -> list[Row]:
    """Return each source line with its first reference, unless `find_side_error` rejects them."""
    references = (reference.texts[0] for reference in tune_set.references)
    rows: list[Row] = list(zip(tune_set.source, references, strict=True))
    languages = config.source.language, config.target.language
    if error := find_side_error(rows, len(rows), languages, [], is_lexicon=False):
        raise NamtError(f"The tune set: {error}")
    return rows


def store_parallel_text(
    config: Config, executor: Executor, output_directory: Path
) -> dict[str, CorpusReport]:
    """Filter and write the parallel corpora. Return a report per corpus name."""
    data, sides = config.data, _build_filter_sides(config)
    parts: list[CorpusPart] = []
    report: dict[str, CorpusReport] = {}
    document_numbers: dict[tuple[str, str], int] = {}
    documents: list[int] = []
    all_keep_mask = bytearray()
    with (
        TextWriter(output_directory / "source") as source,
        TextWriter(output_directory / "target") as target,
    ):
        for name, spec in data.train.items():
            files = CorpusFiles(spec, config)
            corpus_filter = CorpusFilter(
                sides,
                spec.max_tokens or data.max_tokens,
                np.inf if spec.lexicon else data.max_ratio,
            )
            keep_mask, drop_counts = _filter_corpus(
                name, files.iter_rows(), corpus_filter, executor, [source, target]
            )
            start = len(documents)
            documents += [
                document_numbers.setdefault((name, document_id), len(document_numbers))
                if document_id
                else -1
                for document_id in compress(files.iter_document_ids(), keep_mask)
            ]
            all_keep_mask += keep_mask
            parts.append(CorpusPart(name, start, len(documents), spec.lexicon))
            report[name] = {"kept": len(documents) - start, "dropped": dict(drop_counts)}
    save_layout(
        output_directory, np.array(documents, np.int32), parts, np.frombuffer(all_keep_mask, bool)
    )
    return report


def store_monolingual(config: Config, executor: Executor, output_directory: Path) -> None:
    """Write each monolingual text, without blank lines and tune or test sentences."""
    if not config.data.monolingual:
        return
    corpus_filter = CorpusFilter(_build_filter_sides(config)[1:])
    for name in config.data.monolingual:
        with TextWriter(output_directory / name) as writer:
            keep_mask, _ = _filter_corpus(
                name, _iter_monolingual_rows(config, name), corpus_filter, executor, [writer]
            )
        save_documents(config, name, keep_mask, output_directory / name)


def _iter_monolingual_rows(config: Config, name: str) -> Iterator[Row]:
    spec = config.data.monolingual[name]
    lines = iter_lines(spec.file.path, spec.encoding or config.data.encoding)
    return ((line,) for line in lines if line.strip())


def _read_evaluation_sets(config: Config) -> list[EvaluationSet]:
    specs = [config.data.tune, *config.data.test.values()]
    return [read_evaluation_set(spec, config) for spec in specs if spec]


def _build_filter_sides(config: Config) -> list[FilterSide]:
    sets = _read_evaluation_sets(config)
    sources = [line for evaluation_set in sets for line in evaluation_set.source]
    targets = [
        text
        for evaluation_set in sets
        for reference in evaluation_set.references
        for text in reference.texts
    ]
    sides = []
    for language, lines in ((config.source, sources), (config.target, targets)):
        tokenizer = BulkTokenizer(language.tokenizer.create())
        keys = frozenset(compute_sentence_keys(tokenizer.tokenize_lines(lines)))
        sides.append(FilterSide(tokenizer, keys))
    return sides


def _filter_corpus(
    name: str,
    rows: Iterable[Row],
    corpus_filter: CorpusFilter,
    executor: Executor,
    writers: Sequence[TextWriter],
) -> tuple[bytearray, Counter[str]]:
    """Write the accepted rows. Return a keep mask over `rows` and the drop count per reason."""
    keep_mask, drop_counts = bytearray(), Counter[str]()
    for filtered_shard in executor.map(corpus_filter, _iter_shards(rows), f"Tokenizing {name}"):
        for writer, text in zip(writers, filtered_shard.texts, strict=True):
            writer.add(text)
        keep_mask.extend(filtered_shard.keep_mask)
        drop_counts += filtered_shard.drop_counts
    reasons = ", ".join(f"{reason}: {count:,}" for reason, count in drop_counts.most_common())
    if not any(keep_mask):
        raise NamtError(
            f"Nothing is left of the corpus '{name}' ({reasons}). Check its files, "
            "data.max_tokens and data.max_ratio, and that it is not also a tune or test set."
        )
    drop_summary = f", dropped {drop_counts.total():,} ({reasons})" if reasons else ""
    log.info("%s: kept %s lines%s", name, f"{keep_mask.count(1):,}", drop_summary)
    return keep_mask, drop_counts


def _iter_shards(rows: Iterable[Row]) -> Iterator[list[Row]]:
    shard: list[Row] = []
    characters = 0
    for row in rows:
        shard.append(row)
        characters += sum(map(len, row))
        if len(shard) >= SHARD_LINES or characters >= SHARD_CHARACTERS:
            yield shard
            shard, characters = [], 0
    if shard:
        yield shard
