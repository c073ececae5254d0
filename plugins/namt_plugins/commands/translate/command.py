"""`namt translate`."""

import logging
from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated

import typer

from namt_core.contracts.document_format import DocumentOptions
from namt_core.errors import NamtError
from namt_core.executor import open_executor
from namt_core.limits import MAX_LINE_CHARACTERS, MAX_NBEST
from namt_core.lines import iter_lines, require_same_length
from namt_core.preprocessing import tokenize_plain
from namt_core.progress import log
from namt_core.registry import load_installed_registry
from namt_core.translator import Translator
from namt_plugins.commands.translate.document_input import (
    InputFormatOption,
    RetranslateOption,
    check_document_options,
    log_kept_targets,
    read_input_document,
)
from namt_toolkit.cli_options import (
    DocsOption,
    EncodingOption,
    ExecutorOption,
    GlossaryEncodingOption,
    GlossaryOption,
    InputOption,
    ModelArgument,
    OutputOption,
    PluginOption,
    SchedulerOption,
    SetOption,
    ThreadsOption,
)
from namt_toolkit.corpora.document_ids import read_document_ids
from namt_toolkit.documents.reading import require_plain_text, select_format
from namt_toolkit.documents.translation import translate_document
from namt_toolkit.formats.translations import format_jsonl_line, format_moses_lines
from namt_toolkit.glossaries.files import open_glossaries
from namt_toolkit.output_files import open_atomic


class OutputFormat(StrEnum):
    """The output formats of `namt translate`."""

    TEXT = "text"
    JSONL = "jsonl"
    MOSES = "moses"


def translate(
    model: ModelArgument,
    input_file: InputOption = None,
    output: OutputOption = None,
    input_format: InputFormatOption = None,
    retranslate: RetranslateOption = False,
    docs: DocsOption = None,
    glossary: GlossaryOption = None,
    glossary_encodings: GlossaryEncodingOption = None,
    output_format: Annotated[
        OutputFormat | None,
        typer.Option("--format", help="text by default, or moses with --nbest."),
    ] = None,
    nbest: Annotated[
        int, typer.Option(min=1, max=MAX_NBEST, help="Distinct translations of each line.")
    ] = 1,
    pretokenized: Annotated[
        bool, typer.Option("--pretokenized", help="Words are separated by spaces already.")
    ] = False,
    markup: Annotated[
        bool, typer.Option("--markup", help='Apply <n translation="...">...</n> in the input.')
    ] = False,
    threads: ThreadsOption = None,
    executor: ExecutorOption = "local",
    scheduler: SchedulerOption = None,
    encoding: EncodingOption = "utf-8",
    overrides: SetOption = None,
    plugins: PluginOption = None,
) -> None:
    """Translate raw text line by line, or a document into the same format."""
    registry = load_installed_registry().load_local_plugins(plugins or [])
    if format_name := select_format(input_file, input_format, registry):
        line_options = {
            "--docs": docs,
            "--format": output_format not in (None, OutputFormat.TEXT),
            "--nbest": nbest > 1,
            "--pretokenized": pretokenized,
            "--markup": markup,
        }
        check_document_options(format_name, output, line_options, registry)
    output_format = output_format or (OutputFormat.MOSES if nbest > 1 else OutputFormat.TEXT)
    if output_format == OutputFormat.TEXT and nbest > 1:
        raise NamtError(
            "--format text has one translation per line. With --nbest, use --format jsonl or moses."
        )
    origin = str(input_file or "standard input")
    lines: Iterable[str] = iter_lines(input_file, encoding, MAX_LINE_CHARACTERS)
    document_ids = read_document_ids(docs, encoding) if docs else None
    if document_ids is not None:
        lines = list(lines)
        require_same_length((origin, len(lines)), (docs, len(document_ids)))
    translator = Translator.load(model, plugins or [], overrides or [])
    languages = translator.model.config.languages
    loaded_glossary = open_glossaries(glossary, glossary_encodings, encoding, languages)
    with (
        open_executor(executor, scheduler, threads) as opened_executor,
        open_atomic(output) as file,
    ):
        if format_name:
            options = DocumentOptions(origin, *translator.model.config.languages, encoding)
            document = read_input_document(input_file, format_name, options, registry)
            data = translate_document(
                translator,
                document,
                glossary=loaded_glossary,
                retranslate=retranslate,
                executor=opened_executor,
            )
            file.buffer.write(data)
            if not retranslate:
                log_kept_targets(document)
            loaded_glossary.log_usage()
            return
        require_plain_text(input_file)
        if file.isatty():
            log.setLevel(logging.WARNING)  # A progress bar would be interleaved with the output.
        results = translator.stream(
            lines,
            docs=document_ids,
            nbest=nbest,
            glossary=loaded_glossary,
            markup=markup,
            pretokenized=pretokenized,
            executor=opened_executor,
            details=output_format != OutputFormat.TEXT,
            origin=origin,
        )
        for index, translations in enumerate(results):
            if output_format == OutputFormat.TEXT:
                file.write(translations[0].text + "\n")
            elif output_format == OutputFormat.JSONL:
                file.write(format_jsonl_line(index, translations, nbest > 1))
            else:
                tokenizer = translator.model.source_tokenizer
                tokens = tokenize_plain(translations[0].source, tokenizer, pretokenized)
                file.write(format_moses_lines(index, translations, tokens))
            if output is None or output.suffix != ".gz":  # A gzip flush restarts the block.
                file.flush()
    loaded_glossary.log_usage()
