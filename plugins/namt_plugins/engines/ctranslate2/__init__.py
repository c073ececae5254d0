"""The engine for pretrained translation models."""

from typing import Literal

from pydantic import Field

from namt_core import Component, Settings, hookimpl


class CTranslate2Settings(Settings):
    """Settings of the `ctranslate2` engine."""

    model: str = Field(min_length=1)
    """A Hugging Face name or directory, or a CTranslate2 directory with its tokenizer files."""
    source_prefix: str = ""
    """Text before each sentence, such as "translate English to German: " for T5."""
    source_code: str | None = None
    """The tokenizer's source language, such as zho_Hans for NLLB or zh for M2M-100."""
    target_token: str | None = None
    """The first output token, such as eng_Latn for NLLB or __en__ for M2M-100."""
    beam_size: int = Field(4, ge=1, le=64)
    """The beam size, which also limits the length of n-best lists."""
    max_tokens: int = Field(512, ge=1, le=4096)
    """The maximum length of a translation, in subwords. A truncated one is discarded."""
    compute_type: Literal["int8", "float32"] = "int8"
    """The precision of the weights at run time."""


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "engine",
            "ctranslate2",
            "namt_plugins.engines.ctranslate2.engine:CTranslate2Engine",
            "A pretrained translation model, with names, terms and numbers enforced.",
            CTranslate2Settings,
            extra="namt[ctranslate2]",
        )
    ]
