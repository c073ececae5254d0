"""The terms of a document that is being translated."""

from collections.abc import Iterable

from namt_core.text import Document


def make_name_term(words: Iterable[str]) -> str:
    """Return a single term for a name, independent of its tokenization."""
    return "".join(words)


def get_source_words(document: Document) -> list[list[str]]:
    """Return the words of each sentence of `document`."""
    return [[token.word for token in sentence.tokens] for sentence in document.sentences]


def get_source_names(document: Document) -> list[str]:
    """Return one term for each tagged name in `document`."""
    return [
        make_name_term(words[slice(*sentence.find_token_span(name.start, name.end))])
        for sentence, words in zip(document.sentences, get_source_words(document), strict=True)
        for name in sentence.names
    ]
