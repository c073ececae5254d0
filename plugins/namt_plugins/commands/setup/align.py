"""`namt align`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from namt_core.config.loading import load_config
from namt_core.config.schema import Config
from namt_core.errors import NamtError
from namt_core.executor import create_executor
from namt_core.lines import read_lines, require_same_length
from namt_core.training import build_training_data
from namt_plugins.commands.setup.config_template import (
    LanguagesOption,
    infer_languages,
    parse_config,
    render_config,
)
from namt_plugins.commands.setup.file_alignment import (
    TokenizedPairs,
    align_pairs,
    iter_line_links,
    iter_line_words,
    read_pairs,
)
from namt_plugins.commands.setup.link_files import (
    LineLinks,
    Link,
    compute_error_rate,
    format_links,
    parse_links,
)
from namt_toolkit.cli_options import EncodingOption, OutputOption, SetOption, ThreadsOption
from namt_toolkit.output_files import open_atomic, register_output


def align(
    config: Annotated[
        Path | None, typer.Argument(help="Gives the aligner, the tokenizers and the corpora.")
    ] = None,
    source: Annotated[
        Path | None, typer.Option(help="Print links for this text, not for the config's corpora.")
    ] = None,
    target: Annotated[Path | None, typer.Option(help="The translation of --source.")] = None,
    pretokenized: Annotated[
        bool, typer.Option("--pretokenized", help="Split --source and --target at spaces only.")
    ] = False,
    gold: Annotated[
        Path | None,
        typer.Option(
            help="Print the error rate against these links for the tokenized --source and "
            "--target: 1-1 is sure, 1p1 or 1?1 possible."
        ),
    ] = None,
    gold_from: Annotated[
        int, typer.Option(min=0, max=1, help="The number that --gold gives a first token.")
    ] = 1,
    tokens: Annotated[
        Path | None, typer.Option(help="Write the tokens that links refer to into this directory.")
    ] = None,
    no_links: Annotated[
        bool, typer.Option("--no-links", help="Stop after --tokens, to use another aligner.")
    ] = False,
    languages: LanguagesOption = None,
    output: OutputOption = None,
    overrides: SetOption = None,
    encoding: EncodingOption = "utf-8",
    threads: ThreadsOption = None,
) -> None:
    """Print word links in Pharaoh format, numbered from 0, or their error rate."""
    executor = create_executor(threads=threads)
    if no_links and not tokens:
        raise NamtError("--no-links leaves nothing to do. Add --tokens DIRECTORY.")
    for path in _get_token_paths(tokens):
        register_output(path)
    if not (source and target):
        if not config or source or target or gold or pretokenized:
            raise NamtError("Give both --source and --target, or only a config.")
        encoding_overrides = [] if encoding == "utf-8" else [f"data.encoding={encoding!r}"]
        resolved_config = load_config(config, [*(overrides or ()), *encoding_overrides])
        text = build_training_data(resolved_config, ["text"], None, executor).text
        _write_tokens(
            (iter_line_words(side, text.keep_mask) for side in (text.source, text.target)), tokens
        )
        if not no_links:
            corpus_links = build_training_data(resolved_config, ["links"], None, executor).links
            _write_lines(map(format_links, iter_line_links(corpus_links, text.keep_mask)), output)
        return
    if config:
        resolved_config = load_config(config, overrides or ())
    else:
        resolved_config = _build_default_config(source, target, languages, overrides or [])
    pairs = read_pairs(source, target, encoding, resolved_config, pretokenized or gold is not None)
    gold_links = _read_gold(gold, gold_from, source, pairs, encoding) if gold else None
    _write_tokens((([t.word for t in row] for row in side) for side in pairs.tokens), tokens)
    if not no_links:
        corpus = (
            build_training_data(resolved_config, ["text"], None, executor).text if config else None
        )
        _report_links(align_pairs(pairs, corpus, resolved_config, executor), gold_links, output)


def _report_links(
    links: list[list[Link]], gold: list[LineLinks] | None, output: Path | None
) -> None:
    if output or not gold:
        _write_lines(map(format_links, links), output)
    if gold:
        print(
            "  ".join(
                f"{name} {value:.1f}" for name, value in compute_error_rate(links, gold).items()
            )
        )


def _build_default_config(
    source: Path, target: Path, languages: tuple[str, str] | None, overrides: list[str]
) -> Config:
    files = {"source": str(source), "target": str(target)}
    languages = languages or infer_languages(list(files.values())) or ("und", "und")
    return parse_config(render_config(languages, files, None, "utf-8"), overrides)


def _read_gold(
    gold: Path, first_index: int, source: Path, pairs: TokenizedPairs, encoding: str
) -> list[LineLinks]:
    lines = read_lines(gold, encoding)
    require_same_length((source, len(pairs.lengths)), (gold, len(lines)))
    try:
        gold_links = [
            parse_links(line, lengths, first_index, f"{gold}, line {line_number}")
            for line_number, (line, lengths) in enumerate(zip(lines, pairs.lengths, strict=True), 1)
        ]
    except NamtError as error:
        raise NamtError(
            f"{error} Check --gold-from, and that the text has spaces between its tokens."
        ) from error
    if not any(line.possible for line in gold_links):
        raise NamtError(f"{gold} has no links. Give a line of links for each pair.")
    return gold_links


def _get_token_paths(output_directory: Path | None) -> list[Path]:
    names = ("source.tokens", "target.tokens")
    return [output_directory / name for name in names] if output_directory else []


def _write_tokens(sides: Iterable[Iterable[list[str]]], output_directory: Path | None) -> None:
    if output_directory is None:
        return
    output_directory.mkdir(parents=True, exist_ok=True)
    for path, rows in zip(_get_token_paths(output_directory), sides, strict=True):
        _write_lines(map(" ".join, rows), path)


def _write_lines(lines: Iterable[str], path: Path | None) -> None:
    with open_atomic(path) as file:
        file.writelines(f"{line}\n" for line in lines)
