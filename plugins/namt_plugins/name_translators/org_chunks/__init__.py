"""Chunk-based translation of Chinese organization and compound location names into English."""

from pydantic import Field

from namt_core.config.fields import InputFile
from namt_core.contracts import NameTranslator
from namt_core.plugin import Registrar, Settings, hookimpl


class ChunkSettings(Settings):
    """Settings of the `org_chunks` name translator."""

    lists: list[InputFile] = Field(default_factory=list)
    """TSV lists of source, target, type and note, from which patterns and words are learned."""


@hookimpl
def namt_register_name_translators(register: Registrar[NameTranslator]) -> None:
    register(
        "org_chunks",
        "namt_plugins.name_translators.org_chunks.translator:ChunkTranslator",
        "Segments a name into region, distinguishing part, field and type, and reorders them.",
        ChunkSettings,
        trains_on=["text", "lexicon", "names"],
        version=2,
    )
