"""`namt names extract`."""

from pathlib import Path
from typing import Annotated

import typer

from namt_core.errors import NamtError
from namt_core.storage.model_directory import load_model
from namt_plugins.checkers.names import CheckSettings
from namt_plugins.checkers.names.checker import NameChecker
from namt_plugins.checkers.names.glossary_draft import draft_glossary
from namt_plugins.checkers.names.inputs import (
    AlignmentOption,
    DocumentsOption,
    InputFormatOption,
    JobArgument,
    JobReader,
    SourceOption,
)
from namt_toolkit.cli_options import (
    EncodingOption,
    GlossaryFormatOption,
    ModelArgument,
    OutputOption,
    PluginOption,
)
from namt_toolkit.glossaries.files import write_glossary


def extract(
    model: ModelArgument,
    job: JobArgument = None,
    source: SourceOption = None,
    translation: Annotated[
        Path | None, typer.Option(help="Take the names' spellings from this translation.")
    ] = None,
    docs: DocumentsOption = None,
    output: OutputOption = None,
    output_format: GlossaryFormatOption = None,
    min_count: Annotated[int, typer.Option(min=1, help="Omit names with fewer occurrences.")] = 1,
    alignment: AlignmentOption = "auto",
    input_format: InputFormatOption = None,
    encoding: EncodingOption = "utf-8",
    plugins: PluginOption = None,
) -> None:
    """Draft a glossary to edit and give to --glossary."""
    loaded_model = load_model(model, plugins or ())
    if not loaded_model.config.names:
        raise NamtError(f"{model} has no tagger. Use zh-en, or a model with names.tagger.")
    languages = loaded_model.config.source.language, loaded_model.config.target.language
    files = JobReader(languages, input_format, encoding, alignment).read_job(
        job, source, translation, docs
    )
    checker = NameChecker(CheckSettings())
    checker.load(Path(), loaded_model)
    pairs = checker.pair_job(files)
    rows = draft_glossary(checker.match(*files.list_parallel_lines(pairs)))
    rows = [row for row in rows if row.frequency >= min_count]
    extra_columns = {
        "count": [str(row.frequency) for row in rows],
        "alternatives": ["; ".join(row.alternatives) for row in rows],
        "evidence": [row.evidence for row in rows],
    }
    write_glossary(output, [row.entry for row in rows], languages, output_format, extra_columns)
