"""Language models from ARPA and KenLM binary files; LM reranking; `namt perplexity`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from namt_core.config.data import Label
from namt_core.config.fields import InputFile, Of, Use
from namt_core.contracts import LmProvider, Reranker
from namt_core.plugin import Component, Registrar, Settings, TrainingInput, hookimpl

if TYPE_CHECKING:
    from namt_core.config.schema import Config

_BINARY_MAGIC = b"mmap lm http://kheafield.com/code"


def is_binary(path: Path) -> bool:
    """Return whether the file starts with the magic bytes of a KenLM binary."""
    with path.open("rb") as file:
        return file.read(len(_BINARY_MAGIC)) == _BINARY_MAGIC


def format_binary_error(file: str) -> str:
    """Return the error message for a KenLM binary that is configured for search."""
    return (
        f"{file} is a KenLM binary, which is for perplexity and reranking, not for search. "
        "Use the ARPA file that it was built from, or move it to the language_models reranker"
    )


class FileSettings(Settings):
    """Settings of the `kenlm` language model."""

    file: InputFile
    """An ARPA file, plain or compressed. Outside search, a KenLM binary is also accepted."""
    encoding: str = "utf-8"
    """The text encoding of an ARPA file."""

    def check(self, config: "Config") -> None:
        """Raise `ValueError` if a KenLM binary is configured for search."""
        is_used_in_search = any(use.settings is self for use in config.language_models.values())
        if is_used_in_search and not self.file.is_url and is_binary(self.file.path):
            raise ValueError(format_binary_error(self.file))


class RerankerSettings(Settings):
    """Settings of the `language_models` reranker."""

    models: dict[Label, Annotated[Use, Of("language_model")]] = Field(min_length=1)
    """Language models or sentence scorers, by name. Each adds the feature `rerank_lm.NAME`."""

    def check(self, config: "Config") -> None:
        """Validate the settings of each language model against `config`."""
        for use in self.models.values():
            use.settings.check(config)


def _get_training_inputs(settings: RerankerSettings) -> list[TrainingInput]:
    return sorted({name for use in settings.models.values() for name in use.trains_on or ()})


@hookimpl
def namt_register_lm_providers(register: Registrar[LmProvider]) -> None:
    """Register `kenlm`."""
    register(
        "kenlm",
        "namt_plugins.language_models.kenlm.model:FileModel",
        "An ARPA file; or a KenLM binary, for perplexity and reranking only.",
        FileSettings,
        trains_on=(),
    )


@hookimpl
def namt_register_rerankers(register: Registrar[Reranker]) -> None:
    """Register `language_models`."""
    register(
        "language_models",
        "namt_plugins.language_models.kenlm.reranker:LmReranker",
        "Scores whole hypotheses with language models that search does not use.",
        RerankerSettings,
        trains_on=_get_training_inputs,
    )


@hookimpl
def namt_components() -> list[Component]:
    """Register the `perplexity` command."""
    return [
        Component(
            "command",
            "perplexity",
            "namt_plugins.language_models.kenlm.command:perplexity",
            "Measure how well language models predict a text.",
        )
    ]
