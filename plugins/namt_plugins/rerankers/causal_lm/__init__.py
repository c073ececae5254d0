"""The reranker for pretrained causal language models."""

from pydantic import Field

from namt_core.contracts import Reranker
from namt_core.plugin import Registrar, hookimpl
from namt_toolkit.neural.settings import ContextSharing


class CausalLmSettings(ContextSharing):
    """Settings of the `causal_lm` reranker."""

    model: str = Field(min_length=1)
    """A Hugging Face name or directory, such as distilbert/distilgpt2."""
    revision: str | None = None
    """The commit or tag of the model on the hub. The default is its main branch."""
    shortlist: int | None = Field(None, ge=1)
    """Normalize over only this many first token ids and those of the batch. None is exact."""


@hookimpl
def namt_register_rerankers(register: Registrar[Reranker]) -> None:
    """Register `causal_lm`."""
    register(
        "causal_lm",
        "namt_plugins.rerankers.causal_lm.reranker:CausalLmReranker",
        "The log-probability under a Hugging Face causal language model, such as GPT-2",
        CausalLmSettings,
        extra="namt[huggingface]",
    )
