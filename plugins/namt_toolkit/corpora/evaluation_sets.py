"""Reads tune and test sets."""

import csv
from collections.abc import Sequence
from itertools import repeat
from pathlib import Path

from namt_core.config.data import EvaluationConfig
from namt_core.config.loading import validate_settings
from namt_core.config.schema import Config
from namt_core.corpus import EvaluationSet, Reference, ReferenceName
from namt_core.errors import NamtError, format_suggestion
from namt_core.lines import read_lines, require_same_length
from namt_core.text import NAME_TYPES
from namt_toolkit.corpora.document_ids import read_document_ids


def read_evaluation_set(spec: EvaluationConfig, config: Config) -> EvaluationSet:
    """Read the set that `spec` describes, from its files or from sacrebleu."""
    encoding = spec.encoding or config.data.encoding
    if spec.source:
        paths, docs = [spec.source.path, *(file.path for file in spec.references)], None
    else:
        language_pair = f"{config.source.language}-{config.target.language}"
        paths, docs = _get_sacrebleu_files(str(spec.sacrebleu), language_pair)
    text_encoding = encoding if spec.source else "utf-8"
    files = [(path, read_lines(path, text_encoding)) for path in paths]
    source, *references = (lines for _, lines in files)
    documents = None
    if docs := spec.docs.path if spec.docs else docs:
        documents = read_document_ids(docs, encoding if spec.docs else text_encoding)
        files.append((docs, documents))
    require_same_length(*((path, len(lines)) for path, lines in files))
    if not any(line.strip() for line in source):
        raise NamtError(f"{paths[0]} has no text. A tune or test set needs at least one sentence.")
    names: Sequence[tuple[ReferenceName, ...]] = [()] * len(source)
    if spec.names:
        names = read_reference_names(spec.names.path, len(source), encoding)
    texts = zip(*references, strict=True)
    languages = repeat((config.source.language, config.target.language))
    return EvaluationSet(source, list(map(Reference, texts, names, source, languages)), documents)


def read_reference_names(
    path: Path, line_count: int, encoding: str = "utf-8"
) -> list[tuple[ReferenceName, ...]]:
    """Return the reference names for each of the `line_count` lines of a set.

    `path` is a TSV file with the columns: 1-based line number, type, "rare" or "common", name.
    """
    names: list[list[ReferenceName]] = [[] for _ in range(line_count)]
    rows = [
        (n, row)
        for n, line in enumerate(read_lines(path, encoding), 1)
        if (row := _parse_cells(line))
    ]
    if rows and [cell.lower() for cell in rows[0][1][1:2]] == ["type"]:
        del rows[0]  # Skip the header row.
    if not rows:
        raise NamtError(f"{path} lists no names. Check the file, or omit it.")
    for line_number, row in rows:
        if problem := _find_row_error(row, line_count):
            raise NamtError(f"{path}, line {line_number}: {problem}.")
        line, name_type, rarity, name = row
        names[int(line) - 1].append(
            ReferenceName(name, name_type.upper(), rarity.lower() == "rare")
        )
    return [tuple(line) for line in names]


def _parse_cells(line: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter="\t", strict=True), [])
    except csv.Error:
        cells = line.split("\t")  # The quotes are part of the name.
    cells = [" ".join(cell.split()) for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _find_row_error(row: list[str], line_count: int) -> str | None:
    if len(row) != 4:
        return "expected a line number, type, rare or common, and name, with tabs between them"
    line, name_type, rarity, _ = row
    if not (line.isdecimal() and len(line) < 19 and 1 <= int(line) <= line_count):
        return f"'{line}' is not a line of the set. Use a number from 1 to {line_count:,}"
    if name_type.upper() not in NAME_TYPES:
        return f"'{name_type}' is not a type. Use one of {', '.join(NAME_TYPES)}"
    if rarity.lower() not in ("rare", "common"):
        return f"'{rarity}' is not a rarity. Use rare or common"
    return None


def _get_sacrebleu_files(name: str, pair: str) -> tuple[list[Path], Path | None]:
    """Return the source and reference paths, and the document id path if the set has one."""
    from sacrebleu.dataset import DATASETS

    available = [known for known, dataset in DATASETS.items() if pair in dataset.langpairs]
    if name not in available:
        raise NamtError(
            f"sacrebleu has no {pair} set called '{name}'. {format_suggestion(name, available)}"
        )
    dataset = DATASETS[name]
    try:
        fields = dict(zip(dataset.fieldnames(pair), dataset.get_files(pair), strict=True))
        references = dataset.get_reference_files(pair)
    except (OSError, SystemExit) as error:
        raise NamtError(
            f"sacrebleu cannot download {name}: {error}. "
            "Check the connection, or specify the set's files as source and references."
        ) from error
    docs = fields.get("docid")
    return [Path(file) for file in (fields["src"], *references)], Path(docs) if docs else None


def select_evaluation_set(
    config: Config,
    source: Path | None,
    references: Sequence[Path] | None,
    docs: Path | None = None,
    names: Path | None = None,
    encoding: str = "utf-8",
) -> EvaluationConfig:
    """Return the set in the given files, or the tune set of `config` if none is given."""
    if source or references or docs or names:
        if not (source and references):
            raise NamtError("Give both --source FILE and --ref FILE.")
        files = {"source": source, "references": list(references), "docs": docs, "names": names}
        return validate_settings(EvaluationConfig, files | {"encoding": encoding}, "The tune set")
    if (spec := config.data.tune) is None:
        raise NamtError("The model has no tune set. Give --source FILE and --ref FILE.")
    for file in filter(None, [spec.source, *spec.references, spec.docs, spec.names]):
        if not file.path.is_file():
            raise NamtError(f"The model's tune set {file} is missing. Give --source and --ref.")
    return spec
