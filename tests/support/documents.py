"""Parses and translates documents with a word table instead of a model."""

from namt_core.contracts.document_format import DocumentOptions
from namt_toolkit.documents.content import replace_span, to_plain_text
from namt_toolkit.documents.reading import parse_document
from namt_toolkit.documents.translation import translate_contents

WORDS = {
    "北京": "Beijing",
    "你好": "hello",
    "再见": "goodbye",
    "文件": "file",
    "＜": "<",
    "＞": ">",
}


def parse(source, format_name, encoding="utf-8"):
    data = source.encode() if isinstance(source, str) else source
    return parse_document(data, format_name, DocumentOptions("input", "zh", "en", encoding))


def list_sources(source, format_name):
    return [to_plain_text(segment.source) for segment in parse(source, format_name).segments]


def replace_words(line, words):
    for source, target in words.items():
        line = line.replace(source, target)
    return line


def translate_to_bytes(source, format_name, words=WORDS):
    """Translate the segments without a target by replacing `words`."""
    document = parse(source, format_name)
    sources = {i: s.source for i, s in enumerate(document.segments) if s.target is None}
    targets = translate_contents(
        list(sources.values()), lambda lines: [replace_words(line, words) for line in lines]
    )
    return document.serialize(dict(zip(sources, targets, strict=True)), is_translation=True)


def translate(source, format_name, words=WORDS):
    return translate_to_bytes(source, format_name, words).decode()


def correct(source, format_name, old, new):
    """Replace `old` in the translation of the first segment, as `namt check --fix` does."""
    document = parse(source, format_name)
    content = document.segments[0].target or document.segments[0].source
    start = to_plain_text(content).index(old)
    corrected = replace_span(content, start, start + len(old), new)
    return document.serialize({0: corrected}, is_translation=False)
