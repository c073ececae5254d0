"""namt export."""

from pathlib import Path
from typing import Annotated

import typer

from namt_core.lines import read_lines
from namt_core.progress import log
from namt_toolkit.cli_options import EncodingOption, ModelArgument, PluginOption, SetOption


def export(
    model: ModelArgument,
    moses: Annotated[Path, typer.Option("--moses", help="The output directory.")],
    source: Annotated[
        Path | None,
        typer.Option("--filter", help="Raw text. Keep only its rules, and write it as input.txt."),
    ] = None,
    real_words: Annotated[
        bool,
        typer.Option(
            "--real-words",
            help="Write numbers and names as they are printed, not as the language model sees "
            "them. Their scores then differ from namt's.",
        ),
    ] = False,
    encoding: EncodingOption = "utf-8",
    overrides: SetOption = None,
    plugins: PluginOption = None,
) -> None:
    """Write the rule table, ARPA files and a moses.ini, with which Moses2 scores as namt does."""
    from namt_core.storage.model_directory import load_model
    from namt_plugins.grammars.moses.export import export_model

    lines = read_lines(source, encoding) if source else None
    loaded_model = load_model(model, plugins or (), overrides or ())
    for description in export_model(loaded_model, moses, lines, real_words):
        log.warning("Not exported: %s.", description)
    log.info("Wrote %s.", moses)
