"""Translates files. A file is one document, so that its names are translated consistently."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from namt_core.contracts.document_format import Content, DocumentFormat, DocumentOptions
from namt_core.errors import NamtError
from namt_core.executor import Executor
from namt_core.glossary import Glossary
from namt_core.limits import MAX_LINE_CHARACTERS
from namt_core.postprocessing import Translation
from namt_core.translator import Translator
from namt_toolkit.documents.content import has_text, to_plain_text
from namt_toolkit.documents.marker_placement import move_markers_to_boundaries
from namt_toolkit.documents.number_tags import translate_tagged_lines
from namt_toolkit.documents.reading import list_formats, parse_document, read_document
from namt_toolkit.documents.tagged_line import TaggedLine
from namt_toolkit.output_files import open_atomic

LineTranslator = Callable[[list[str]], Sequence[str]]
"""Returns one translation for each of the lines of a document."""


def translate_file(
    translator: Translator,
    input_path: str | os.PathLike[str],
    output_path: str | os.PathLike[str],
    *,
    format_name: str | None = None,
    encoding: str = "utf-8",
    **options: Any,
) -> None:
    """Translate the file at `input_path`, and write `output_path` in the same format.

    Args:
        translator: The loaded model.
        input_path: The file to translate.
        output_path: Replaced only when the translation is complete. It must not be `input_path`.
        format_name: Overrides the extension of `input_path`.
        encoding: Applies to a text format without a byte order mark or a declared encoding.
        **options: The keyword arguments of `translate_document`.

    Raises:
        NamtError: The file is malformed, too large or not in a document format.
    """
    source, target = Path(input_path), Path(output_path)
    document = read_document(source, translator.model.config.languages, format_name, encoding)
    if document is None:
        raise NamtError(
            f"{source} has none of the extensions {', '.join(list_formats())}. "
            "Set format_name, or use Translator.translate for plain text."
        )
    if target.exists() and target.samefile(source):
        raise NamtError(f"output_path would overwrite {source}. Choose another file.")
    with open_atomic(target) as file:
        file.buffer.write(translate_document(translator, document, **options))


def translate_bytes(
    translator: Translator,
    data: bytes,
    format_name: str,
    *,
    name: str = "The input",
    encoding: str = "utf-8",
    **options: Any,
) -> bytes:
    """Return the translation of a file's contents, as `translate_file` writes it.

    `name` identifies the file in error messages.
    """
    document_options = DocumentOptions(name, *translator.model.config.languages, encoding)
    document = parse_document(data, format_name, document_options)
    return translate_document(translator, document, **options)


def translate_document(
    translator: Translator,
    document: DocumentFormat,
    *,
    glossary: Glossary | Mapping[str, str] | None = None,
    retranslate: bool = False,
    threads: int = 1,
    executor: Executor | None = None,
) -> bytes:
    """Translate a parsed file, and return its new contents.

    Args:
        translator: The loaded model.
        document: The result of `read_document` or `parse_document`.
        glossary: Translations to force wherever they match.
        retranslate: Whether to replace the existing translations of a bilingual file.
        threads: The number of search threads.
        executor: If set, its workers are used instead of `threads`.
    """
    glossary = Glossary(glossary) if isinstance(glossary, Mapping) else glossary
    sources = {
        index: segment.source
        for index, segment in enumerate(document.segments)
        if retranslate or segment.target is None
    }
    for index, source in sources.items():
        if len(to_plain_text(source)) > MAX_LINE_CHARACTERS:
            raise NamtError(
                f"The segment '{document.segments[index].id}' exceeds "
                f"{MAX_LINE_CHARACTERS:,} characters. Split it."
            )

    def translate(lines: list[str], details: bool) -> list[Translation]:
        results = translator.stream(
            lines,
            docs=[0] * len(lines),
            glossary=glossary,
            threads=threads,
            executor=executor,
            details=details,
        )
        return [nbest[0] for nbest in results]

    contents = move_markers_to_boundaries(list(sources.values()), translator.model, glossary)
    translations = translate_contents(
        contents, partial(translate_tagged_lines, translate=translate)
    )
    targets = {
        index: sources[index] if translation is content else translation
        for index, content, translation in zip(sources, contents, translations, strict=True)
        if document.is_bilingual or translation is not content
    }
    return document.serialize(targets, is_translation=True)


def translate_contents(
    contents: Sequence[Content], translate_lines: LineTranslator
) -> list[Content]:
    """Return the translation of each of `contents`, or the same object if its text is unchanged.

    If `translate_lines` drops, repeats or misnests a tag, the text between the tags of that segment
    is translated in a second call, so the markup is always well-formed and around the right words.
    """
    lines = {i: TaggedLine(content) for i, content in enumerate(contents) if _has_words(content)}
    translations = translate_lines([line.text for line in lines.values()])
    results, failed = list(contents), {}
    for (index, line), translation in zip(lines.items(), translations, strict=True):
        if translation != line.text:
            if restored := line.restore(translation):
                results[index] = restored
            else:
                failed[index] = line
    if failed:
        fragments = [fragment for line in failed.values() for fragment in line.list_fragments()]
        translated_fragments = iter(translate_lines(fragments))
        for index, line in failed.items():
            results[index] = line.join_fragments(translated_fragments)
    return results


def _has_words(content: Content) -> bool:
    """Return whether `content` needs translation. A bare number, as in a table, does not."""
    text = "".join(part for part in content if isinstance(part, str))
    return has_text(content) and (not text.isascii() or any(map(str.isalpha, text)))
