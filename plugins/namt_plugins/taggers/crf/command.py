"""`namt names tag`."""

from itertools import islice
from typing import Annotated

import typer

from namt_core.errors import NamtError
from namt_core.lines import iter_lines
from namt_core.storage.model_directory import load_model
from namt_core.text import LanguageSide
from namt_toolkit.cli_options import (
    EncodingOption,
    InputOption,
    ModelArgument,
    OutputOption,
    PluginOption,
    SetOption,
)
from namt_toolkit.names.annotations import format_annotation
from namt_toolkit.output_files import open_atomic

_BATCH_SIZE = 1000


def tag_names(
    model: ModelArgument,
    side: Annotated[LanguageSide, typer.Option(help="The language of the text.")] = "source",
    input_file: InputOption = None,
    output: OutputOption = None,
    encoding: EncodingOption = "utf-8",
    overrides: SetOption = None,
    plugins: PluginOption = None,
) -> None:
    """Write each line as {"text": ..., "names": [[start, end, type], ...]}."""
    tagger = load_model(model, plugins or (), overrides or ()).tagger
    if tagger is None:
        raise NamtError(f"{model} has no tagger. Train a model whose config sets names.tagger.")
    lines = iter_lines(input_file, encoding)
    with open_atomic(output) as file:
        while batch := list(islice(lines, _BATCH_SIZE)):
            for line, names in zip(batch, tagger.tag(batch, side), strict=True):
                print(format_annotation(line, names), file=file)
