"""`namt init`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from namt_core.config.fields import InputFile
from namt_core.errors import NamtError
from namt_core.progress import log
from namt_plugins.commands.setup.config_template import (
    LanguagesOption,
    infer_languages,
    parse_config,
    render_config,
)
from namt_toolkit.cli_options import EncodingOption
from namt_toolkit.corpora.datasets import validate_corpora
from namt_toolkit.corpora.files import CorpusFiles
from namt_toolkit.documents.tmx import infer_tmx_languages
from namt_toolkit.output_files import open_atomic


def init(
    corpus: Annotated[
        list[str],
        typer.Argument(help="A source and a target file, or one TSV or TMX file. URLs work too."),
    ],
    languages: LanguagesOption = None,
    docs: Annotated[str | None, typer.Option(help="A document id for each line.")] = None,
    tune: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="SOURCE REFERENCE", help="Sentences to tune the weights on."),
    ] = None,
    names: Annotated[
        bool, typer.Option("--names", help="Add a name tagger and name translators.")
    ] = False,
    out: Annotated[Path, typer.Option(help="The config to write.")] = Path("namt.yaml"),
    encoding: EncodingOption = "utf-8",
) -> None:
    """Write a commented config for your own corpus."""
    if out.exists():
        raise NamtError(f"{out} exists. Remove it, or choose another --out.")
    if len(corpus) > 2:
        raise NamtError(
            "Give a source and a target file, or one TSV or TMX file. Add more in the config."
        )
    is_tmx = len(corpus) == 1 and ".tmx" in Path(corpus[0].lower()).suffixes[-2:]
    if is_tmx and not languages:
        languages = infer_tmx_languages(InputFile(corpus[0]).path)
    if not (languages := languages or infer_languages(corpus)):
        raise NamtError("Name the two languages, as in --languages zh en.")
    keys = ("source", "target") if len(corpus) == 2 else ("tmx" if is_tmx else "tsv",)
    files = dict(zip(keys, corpus, strict=True)) | ({"docs": docs} if docs else {})
    config = parse_config(render_config(languages, files, tune, encoding, names))
    validate_corpora(config)
    pair_count = CorpusFiles(config.data.train["corpus"], config).line_count
    files = {key: _make_relative(out, file) for key, file in files.items()}
    tune = tune and (_make_relative(out, tune[0]), _make_relative(out, tune[1]))
    out.parent.mkdir(parents=True, exist_ok=True)
    with open_atomic(out) as file:
        file.write(render_config(languages, files, tune, encoding, names, pair_count))
    log.info("Wrote %s. Next: namt train %s --out model", out, out)
    if not tune:
        log.info("It has no tune set, so the weights stay untuned. Give one under data.tune.")


def _make_relative(config: Path, file: str) -> str:
    """A relative path in a config starts at the config's directory."""
    if InputFile(file).is_url or file.startswith(("~", "$")) or Path(file).is_absolute():
        return file
    return Path(os.path.relpath(Path(file).resolve(), config.resolve().parent)).as_posix()
