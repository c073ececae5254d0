"""Explains the translation of each line of a text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from namt_core.contracts import InputReviser
from namt_core.errors import NamtError
from namt_core.glossary import Glossary
from namt_core.input_lines import group_documents
from namt_core.limits import MAX_LINE_CHARACTERS, MAX_NBEST
from namt_core.lines import require_same_length
from namt_core.preprocessing import prepare_document
from namt_core.translator import Translator
from namt_toolkit.explanation.explainer import Explainer
from namt_toolkit.explanation.results import (
    Explanation,
)


def explain_lines(
    translator: Translator,
    lines: str | Iterable[str],
    translations: str | Sequence[str] | None = None,
    *,
    nbest: int = 1,
    docs: Sequence[object] | None = None,
    glossary: Glossary | Mapping[str, str] | None = None,
    markup: bool = False,
    pretokenized: bool = False,
    origin: str = "The input",
) -> Iterator[Explanation]:
    """Yield the explanation of each line. The other arguments are those of `Translator.stream`.

    Args:
        translator: The loaded model.
        lines: The raw source lines.
        translations: For each line, a translation to force-decode, or a blank line to skip it.
        nbest: The maximum number of derivations for each sentence.

    Raises:
        NamtError: The inputs differ in length or exceed a limit, or the model cannot force-decode.
    """
    if not 1 <= nbest <= MAX_NBEST:
        raise NamtError(f"Expected nbest from 1 to {MAX_NBEST:,}, but got {nbest}.")
    lines = lines.split("\n") if isinstance(lines, str) else lines
    translations = translations.split("\n") if isinstance(translations, str) else translations
    for name, values in (("the translations", translations), ("the list of document ids", docs)):
        if values is not None:
            lines = list(lines)
            require_same_length((origin, len(lines)), (name, len(values)))
    for line_number, text in enumerate(translations or (), 1):
        if len(text) > MAX_LINE_CHARACTERS:
            raise NamtError(
                f"Translation {line_number} exceeds {MAX_LINE_CHARACTERS:,} characters. Split it."
            )
    model, explainer = translator.model, Explainer(translator, nbest)
    if translations and not explainer.tracer:
        raise NamtError(
            f"The engine '{model.config.engine.name}' has no derivations, so it cannot decode a "
            "given translation. Omit the translation."
        )
    entries = glossary if isinstance(glossary, Glossary) else Glossary(glossary)
    entries = entries.select_languages(model.config.languages)
    documents = (
        prepare_document(
            model,
            [line.text for line in group],
            pretokenized=pretokenized,
            glossary=entries,
            markup_spans=[line.markup_spans for line in group],
        )
        for group in group_documents(lines, docs, markup, origin, nbest)
    )
    proposers = model.proposers if docs is None else ()
    revisers = [p.create_input_reviser() for p in proposers if isinstance(p, InputReviser)]
    searched = (
        translator.revise_document(revisers, *item, explainer.size, True)
        for item in translator.search(documents, explainer.size)
    )
    return explainer.explain_documents(searched, translations)
