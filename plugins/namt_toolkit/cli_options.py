"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from namt_toolkit.output_files import register_output


def reserve_output(path: Path | None) -> Path | None:
    """The Typer callback of an output file option, which refuses an input before any work."""
    if path:
        register_output(path)
    return path


ModelArgument = Annotated[
    Path, typer.Argument(help="A model directory, or a built-in name model such as zh-en.")
]
InputOption = Annotated[
    Path | None, typer.Option("--input", "-i", help="Raw text. Standard input by default.")
]
OutputOption = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        callback=reserve_output,
        help="Standard output by default. A .gz, .bz2 or .xz file is compressed.",
    ),
]
DocsOption = Annotated[
    Path | None,
    typer.Option("--docs", help="A document id per line. By default only names carry over lines."),
]
GlossaryOption = Annotated[
    list[Path] | None,
    typer.Option("--glossary", help="CSV, TSV, XLSX or TBX. May be repeated; the first one wins."),
]
GlossaryEncodingOption = Annotated[
    list[str] | None,
    typer.Option(
        "--glossary-encoding", help="One for all glossaries or one for each. Default: --encoding."
    ),
]
GlossaryFormatOption = Annotated[
    str | None,
    typer.Option(
        "--format", metavar="csv|tsv|xlsx|tbx|deepl", help="As --output ends, or else tsv."
    ),
]
EncodingOption = Annotated[str, typer.Option("--encoding", help="The encoding of the text files.")]
ThreadsOption = Annotated[
    int | None, typer.Option("--threads", min=1, max=1024, help="All cores by default.")
]
ExecutorOption = Annotated[
    str, typer.Option("--executor", metavar="local|dask", help="Run locally or on a Dask cluster.")
]
SchedulerOption = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="For Dask, such as tcp://10.0.0.1:8786."),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. May be repeated."),
]
PluginOption = Annotated[
    list[Path] | None,
    typer.Option("--plugin", help="Run this local .py plugin for the model. May be repeated."),
]
OutOption = Annotated[Path, typer.Option("--out", help="The model directory to write.")]
TuneSourceOption = Annotated[
    Path | None, typer.Option("--source", help="Raw source text. The model's tune set by default.")
]
ReferencesOption = Annotated[list[Path] | None, typer.Option("--ref", help="May be repeated.")]
NamesOption = Annotated[Path | None, typer.Option("--names", help="The set's names, as TSV.")]
