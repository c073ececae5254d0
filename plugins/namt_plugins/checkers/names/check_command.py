"""`namt check`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from namt_core.errors import NamtError
from namt_core.executor import open_executor
from namt_core.progress import log
from namt_core.storage.model_directory import load_model
from namt_plugins.checkers.names import MIN_CONFIDENCE, CheckSettings, report
from namt_plugins.checkers.names.checker import NameChecker
from namt_plugins.checkers.names.ignore_list import IgnoreList
from namt_plugins.checkers.names.inputs import (
    AlignmentOption,
    DocumentsOption,
    InputFormatOption,
    JobArgument,
    JobReader,
    SourceOption,
)
from namt_plugins.checkers.names.repair_writer import write_repaired_file
from namt_toolkit.cli_options import (
    EncodingOption,
    GlossaryEncodingOption,
    GlossaryOption,
    OutputOption,
    PluginOption,
    ThreadsOption,
)
from namt_toolkit.glossaries.files import open_glossaries
from namt_toolkit.glossaries.scripts import guess_languages
from namt_toolkit.output_files import open_atomic, register_output

FINDINGS_STATUS = 3
"""Exit status of --strict with findings. Status 1 is a runtime error and 2 a usage error."""

Format = Literal["table", "jsonl", "html"]
_SUFFIXES: dict[str, Format] = {".jsonl": "jsonl", ".html": "html", ".htm": "html"}
_DEFAULT_LANGUAGES = ("zh", "en")


def check(
    model: Annotated[
        Path | None,
        typer.Argument(help="zh-en, or a model with names. A glossary alone needs none."),
    ] = None,
    job: JobArgument = None,
    source: SourceOption = None,
    translation: Annotated[Path | None, typer.Option(help="The translation of --source.")] = None,
    docs: DocumentsOption = None,
    glossary: GlossaryOption = None,
    ignore: Annotated[
        Path | None, typer.Option(help="Dismissed findings, which are not reported or repaired.")
    ] = None,
    output_format: Annotated[
        Format | None, typer.Option("--format", help="By default a table, or as --output ends.")
    ] = None,
    output: OutputOption = None,
    fix: Annotated[
        Path | None, typer.Option(help="Write the translation here, with the safe repairs.")
    ] = None,
    diff: Annotated[
        bool, typer.Option("--diff", help="Print the repairs as a diff, in place of the report.")
    ] = False,
    strict: Annotated[
        bool,
        typer.Option(
            "--strict", help=f"Exit with status {FINDINGS_STATUS} on any finding but 'unverified'."
        ),
    ] = False,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, help="Omit findings below this confidence.")
    ] = MIN_CONFIDENCE,
    alignment: AlignmentOption = "auto",
    input_format: InputFormatOption = None,
    encoding: EncodingOption = "utf-8",
    glossary_encodings: GlossaryEncodingOption = None,
    plugins: PluginOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Report names and numbers that are missing, wrong, added, inconsistent or off the glossary."""
    if model and model.is_file() and not (job or source):
        model, job = None, model
    if fix:
        register_output(fix, in_place_of=translation or job or source)
    ignore_list = IgnoreList(ignore)
    loaded_model = load_model(model, plugins or ()) if model else None
    config = loaded_model.config if loaded_model else None
    languages = (config.source.language, config.target.language) if config else _DEFAULT_LANGUAGES
    files = JobReader(languages, input_format, encoding, alignment).read_job(
        job, source, translation, docs
    )
    if files.target is None:
        raise NamtError(f"{files.source.path} has one language. Give --translation as well.")
    if not (glossary or (config and config.names)):
        raise NamtError(
            "There is nothing to check against. Give --glossary, or a model with names, as in "
            "'namt check zh-en'."
        )
    languages = languages if config else guess_languages(files.source.lines)
    entries = open_glossaries(glossary, glossary_encodings, encoding, languages)
    checker = NameChecker(CheckSettings(min_confidence=min_confidence))
    if loaded_model:
        checker.load(Path(), loaded_model)
    with open_executor(threads=threads) as executor:
        all_findings = checker.check_job(files, entries or None, executor)
    findings = ignore_list.remove_ignored(all_findings)
    if output or not diff:
        with open_atomic(output) as file:
            match output_format or _SUFFIXES.get(output.suffix.lower() if output else ""):
                case "jsonl":
                    report.write_jsonl(findings, files, file)
                case "html":
                    report.write_html(findings, files, file)
                case _:
                    report.write_table(findings, files, file)
    if diff:
        with open_atomic(None) as file:
            report.write_diff(findings, files.target, file)
    if fix:
        write_repaired_file(files.target, findings, encoding, fix)
    entries.log_usage()
    log.info("%s", report.format_summary(findings, files, len(all_findings) - len(findings)))
    if strict and any(finding.problem != "unverified" for finding in findings):
        raise typer.Exit(FINDINGS_STATUS)
