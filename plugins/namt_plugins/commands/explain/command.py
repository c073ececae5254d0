"""`namt explain`."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from namt_core.errors import NamtError
from namt_core.limits import MAX_LINE_CHARACTERS, MAX_NBEST
from namt_core.lines import iter_lines, read_lines, require_same_length
from namt_core.translator import Translator
from namt_toolkit.cli_options import (
    DocsOption,
    EncodingOption,
    GlossaryEncodingOption,
    GlossaryOption,
    InputOption,
    ModelArgument,
    OutputOption,
    PluginOption,
    SetOption,
)
from namt_toolkit.corpora.document_ids import read_document_ids
from namt_toolkit.documents.reading import require_plain_text
from namt_toolkit.explanation.formatting import format_html, format_text
from namt_toolkit.explanation.lines import explain_lines
from namt_toolkit.glossaries.files import open_glossaries
from namt_toolkit.output_files import open_atomic


class Format(StrEnum):
    """The output formats of `namt explain`."""

    TEXT = "text"
    HTML = "html"
    JSONL = "jsonl"


def explain(
    model: ModelArgument,
    input_file: InputOption = None,
    translation: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Force-decode this for the one input line.")
    ] = None,
    translations: Annotated[
        Path | None, typer.Option(help="A file with a translation to force-decode for each line.")
    ] = None,
    nbest: Annotated[
        int, typer.Option(min=1, max=MAX_NBEST, help="Derivations of each sentence.")
    ] = 1,
    output: OutputOption = None,
    output_format: Annotated[
        Format | None, typer.Option("--format", help="As --output ends, or else text.")
    ] = None,
    docs: DocsOption = None,
    glossary: GlossaryOption = None,
    glossary_encodings: GlossaryEncodingOption = None,
    pretokenized: Annotated[bool, typer.Option("--pretokenized", help="As in translate.")] = False,
    markup: Annotated[bool, typer.Option("--markup", help="As in translate.")] = False,
    encoding: EncodingOption = "utf-8",
    overrides: SetOption = None,
    plugins: PluginOption = None,
) -> None:
    """Show each line's derivation: its rules, spans, name candidates and feature values.

    Given another translation, say whether the model cannot reach it, scores it lower, or missed it.
    """
    if translations and translation is not None:
        raise NamtError("Give either --translation or --translations, not both.")
    require_plain_text(input_file)
    origin = str(input_file or "standard input")
    lines: Iterable[str] = iter_lines(input_file, encoding, MAX_LINE_CHARACTERS)
    targets = None if translation is None else [translation]
    targets = read_lines(translations, encoding) if translations else targets
    document_ids = read_document_ids(docs, encoding) if docs else None
    for name, values in ((translations or "--translation", targets), (docs, document_ids)):
        if values is not None:
            lines = list(lines)
            require_same_length((origin, len(lines)), (name, len(values)))
    translator = Translator.load(model, plugins or [], overrides or [])
    languages = translator.model.config.languages
    explanations = explain_lines(
        translator,
        lines,
        targets,
        nbest=nbest,
        docs=document_ids,
        glossary=open_glossaries(glossary, glossary_encodings, encoding, languages),
        markup=markup,
        pretokenized=pretokenized,
        origin=origin,
    )
    suffix = output.suffix[1:].lower() if output else ""
    format_name = output_format or (Format.HTML if suffix == "htm" else suffix)
    with open_atomic(output) as file:
        if format_name == Format.HTML:
            file.write(format_html(explanations))
            return
        for line_number, explanation in enumerate(explanations, 1):
            if format_name == Format.JSONL:
                print(json.dumps({"line": line_number} | asdict(explanation)), file=file)
            else:
                print(f"Line {line_number}", format_text(explanation), sep="\n", file=file)
            file.flush()
