"""`namt rerank`."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import islice, tee
from pathlib import Path
from typing import Annotated

import typer

from namt_core.errors import NamtError
from namt_core.hypotheses import Hypotheses
from namt_core.lines import iter_lines, read_lines, require_same_length
from namt_core.preprocessing import prepare_document, tokenize_plain
from namt_core.reranking import Reranking
from namt_core.storage.model_directory import load_model
from namt_core.text import Document
from namt_plugins.commands.rerank.external_nbest import NbestConverter, validate_token_count
from namt_toolkit.cli_options import (
    DocsOption,
    EncodingOption,
    ModelArgument,
    OutputOption,
    PluginOption,
    SetOption,
)
from namt_toolkit.corpora.document_ids import iter_document_ranges, read_document_ids
from namt_toolkit.formats.nbest import Entry, read_nbest
from namt_toolkit.output_files import open_atomic


class Format(StrEnum):
    """Output formats of `namt rerank`."""

    TEXT = "text"
    MOSES = "moses"


def rerank(
    model: ModelArgument,
    source: Annotated[Path, typer.Option(help="The text that the lists translate.")],
    nbest: Annotated[Path, typer.Option(help="id ||| text ||| features ||| score [||| links]")],
    docs: DocsOption = None,
    output: OutputOption = None,
    output_format: Annotated[
        Format, typer.Option("--format", help="Each line's best text, or the reordered lists.")
    ] = Format.TEXT,
    pretokenized: Annotated[
        bool, typer.Option("--pretokenized", help="Spaces mark the source tokens that links count.")
    ] = False,
    align: Annotated[bool, typer.Option("--align", help="Ignore the links in the list.")] = False,
    encoding: EncodingOption = "utf-8",
    overrides: SetOption = None,
    plugins: PluginOption = None,
) -> None:
    """Apply the model's rerankers to a Moses-format n-best list from any system.

    Hypotheses without word links are aligned with the model's lexicon.
    """
    lines = read_lines(source, encoding)
    document_ids = read_document_ids(docs, encoding) if docs else None
    if document_ids is not None:
        require_same_length((source, len(lines)), (docs, len(document_ids)))
    loaded_model = load_model(model, plugins or (), overrides or ())
    if not loaded_model.config.rerankers:
        raise NamtError(f"{model} has no reranker. Add one under rerankers, and train again.")
    for line_number, text in enumerate(lines, 1):
        tokens = tokenize_plain(text, loaded_model.source_tokenizer, pretokenized)
        validate_token_count(tokens, f"{source}, line {line_number}")
    converter = NbestConverter(loaded_model, pretokenized, align)
    nbest_lists = read_nbest(iter_lines(nbest, encoding), str(nbest), len(lines))
    if not lines:
        next(nbest_lists, None)  # Any entry is then an error.

    def iter_documents() -> Iterator[tuple[Document, list[list[Entry]], list[Hypotheses]]]:
        for line_range in iter_document_ranges(document_ids, len(lines)):
            texts = [lines[line] for line in line_range]
            document = prepare_document(loaded_model, texts, split=False, pretokenized=pretokenized)
            entries, hypotheses = list(islice(nbest_lists, len(line_range))), []
            for sentence in document.sentences:
                if not entries[sentence.line_index]:
                    raise _build_missing_entry_error(nbest, source, line_range[sentence.line_index])
                hypotheses.append(
                    converter.build_hypotheses(sentence, entries[sentence.line_index])
                )
            yield document, entries, hypotheses

    originals, candidates = tee(iter_documents())
    reranked = Reranking(loaded_model, loaded_model.weights).rerank(
        (document, hypotheses) for document, _, hypotheses in candidates
    )
    with open_atomic(output) as file:
        for (_, entries, _), (document, hypotheses) in zip(originals, reranked, strict=True):
            by_line = dict(zip((s.line_index for s in document.sentences), hypotheses, strict=True))
            for line, line_entries in enumerate(entries):
                file.writelines(
                    f"{text}\n"
                    for text in _format_entries(line_entries, by_line.get(line), output_format)
                )


def _build_missing_entry_error(nbest: Path, source: Path, index: int) -> NamtError:
    return NamtError(
        f"{nbest} has no entry with id {index}, for line {index + 1} of {source}. Check that it "
        "is complete and sorted, that its ids start at 0, and that it was made from this source."
    )


def _format_entries(
    entries: list[Entry], reranked: Hypotheses | None, output_format: Format
) -> list[str]:
    """Return the output lines of one source line. `reranked` is None for a blank source line."""
    if output_format == Format.TEXT:
        best = int(reranked.features[0, 0]) if reranked else 0
        return [entries[best].text if entries else ""]
    if not reranked:
        return [entry.format_line(entry.score, ()) for entry in entries]
    names = reranked.feature_names[1:]
    return [
        entries[int(entry_index)].format_line(score, zip(names, values, strict=True))
        for score, (entry_index, *values) in zip(reranked.scores, reranked.features, strict=True)
    ]
