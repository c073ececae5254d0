"""`namt names translate`."""

from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import typer

from namt_core.characters import strip_invisible
from namt_core.errors import NamtError
from namt_core.glossary import Glossary
from namt_core.lines import iter_lines
from namt_core.model import Model
from namt_core.storage.model_directory import load_model
from namt_core.text import Name, NameType
from namt_toolkit.cli_options import (
    EncodingOption,
    GlossaryEncodingOption,
    GlossaryOption,
    InputOption,
    ModelArgument,
    OutputOption,
    PluginOption,
    SetOption,
)
from namt_toolkit.glossaries.files import open_glossaries
from namt_toolkit.names.candidates import NamesOnlyError
from namt_toolkit.names.ranking import NameRanker
from namt_toolkit.output_files import open_atomic

if TYPE_CHECKING:
    from namt_core.translator import Translator

MAX_NAME_CHARACTERS = 200


class TypeChoice(StrEnum):
    """Values of --type."""

    PER = "PER"
    ORG = "ORG"
    LOC = "LOC"


def translate(
    model: ModelArgument,
    name_type: Annotated[
        TypeChoice, typer.Option("--type", case_sensitive=False, help="The type of every name.")
    ],
    nbest: Annotated[
        int, typer.Option(min=1, max=100, help="Up to this many on a line, with tabs between.")
    ] = 1,
    input_file: InputOption = None,
    output: OutputOption = None,
    glossary: GlossaryOption = None,
    glossary_encodings: GlossaryEncodingOption = None,
    encoding: EncodingOption = "utf-8",
    overrides: SetOption = None,
    plugins: PluginOption = None,
) -> None:
    """Write each name's best translations on its line. Rules translate a name that has none."""
    loaded_model = load_model(model, plugins or (), overrides or ())
    if loaded_model.config.names is None:
        raise NamtError(f"{model} has no name translators. Train a config with a names section.")
    entries = open_glossaries(glossary, glossary_encodings, encoding, loaded_model.config.languages)
    translator = _NameTranslator(loaded_model, entries)
    with open_atomic(output) as file:
        for line_number, line in enumerate(iter_lines(input_file, encoding), 1):
            if len(line) > MAX_NAME_CHARACTERS:
                raise NamtError(
                    f"{input_file or 'standard input'}, line {line_number}: a name has at most "
                    f"{MAX_NAME_CHARACTERS} characters. Write one name per line."
                )
            name = " ".join(strip_invisible(line).split())
            translations = translator.translate_name(name, name_type.value, nbest) if name else []
            print(*translations, sep="\t", file=file)
    entries.log_usage()


class _NameTranslator:
    def __init__(self, model: Model, glossary: Glossary) -> None:
        self._model = model
        self._glossary = glossary
        self._proposer: NameRanker = model.name_proposer

    def translate_name(self, name: str, name_type: NameType, limit: int) -> list[str]:
        """Return up to `limit` translations: from the glossary, name translators or else the
        decoder.
        """
        tokenizer = self._model.source_tokenizer
        names = [Name(0, len(name), name_type)]
        for start, end, target, _ in self._glossary.find(name, tokenizer, names, self._proposer):
            if end - start == len(name):
                return [target]
        ranked = self._proposer.rank_name(tokenizer.normalize(name), name_type, limit).candidates
        return [candidate.text for candidate in ranked] or [self._translate_as_text(name)]

    def _translate_as_text(self, name: str) -> str:
        try:
            return self._fallback_translator.translate(name)
        except NamesOnlyError:
            return self._model.source_tokenizer.romanize(name)

    @cached_property
    def _fallback_translator(self) -> "Translator":
        from namt_core.translator import Translator

        return Translator(self._model)
