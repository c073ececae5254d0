"""A subword Transformer trained on the config's corpora, as a reranker or as the engine."""

from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from pydantic import Field

from namt_core.plugin import Component, Settings, hookimpl
from namt_toolkit.neural.settings import ContextSharing, check_corpus_names

if TYPE_CHECKING:
    from namt_core.config.schema import Config

HEAD_SIZE = 32


class NetworkSettings(Settings):
    """The size and training of a Transformer."""

    width: int = Field(192, ge=HEAD_SIZE, multiple_of=HEAD_SIZE)
    """The dimension of the embeddings and of each layer."""
    encoder_layers: int = Field(3, ge=1)
    decoder_layers: int = Field(2, ge=1)
    subwords: int = Field(8000, ge=300)
    """The vocabulary size of each language. It is raised to hold the common characters."""
    corpora: dict[str, Annotated[float, Field(ge=0)]] = Field(default_factory=dict)
    """How many times an epoch reads each corpus, such as 0.5 or 2. The default is 1."""
    epochs: int = Field(10, ge=1)
    learning_rate: float = Field(0.004, gt=0)
    """The peak learning rate. It rises linearly, and then falls linearly to 0."""
    dropout: float = Field(0.1, ge=0, lt=1)
    batch_size: int = Field(2500, ge=1)
    """Subwords on the longer side of a batch, including padding."""
    bfloat16: bool = True
    """Train in bfloat16 if the hardware supports it. Inference always uses float32."""

    def check(self, config: "Config") -> None:
        """Raise `ValueError` if `corpora` names a corpus that is not in `data.train`."""
        check_corpus_names(self.corpora, config)


class RerankerSettings(NetworkSettings, ContextSharing):
    """Settings of the `transformer` and `transformer_r2l` rerankers."""

    runtime_only: ClassVar[frozenset[str]] = frozenset({"context_size", "max_cost"})


class EngineSettings(NetworkSettings):
    """Settings of the `transformer` engine."""

    runtime_only: ClassVar[frozenset[str]] = frozenset({"beam_size", "terms"})

    beam_size: int = Field(5, ge=1, le=64)
    """The beam size, which also limits the length of n-best lists."""
    terms: list[Literal["hints", "constraints", "placeholders"]] = Field(["hints"])
    """How the network first gets names and terms: as annotations of the source, as constraints of
    the beam search, or masked."""


@hookimpl
def namt_components() -> list[Component]:
    """Return the three rerankers and the engine."""
    package, extra = "namt_plugins.rerankers.transformer", "namt[transformer]"
    rerankers = [
        ("transformer", "ForwardReranker", "the target from the source", RerankerSettings),
        (
            "transformer_r2l",
            "RightToLeftReranker",
            "the target right to left",
            RerankerSettings,
        ),
        ("transformer_reverse", "ReverseReranker", "the source from the target", NetworkSettings),
    ]
    return [
        *(
            Component(
                "reranker",
                name,
                f"{package}.rerankers:{factory}",
                f"A Transformer that predicts {output}",
                settings,
                trains_on=("text",),
                extra=extra,
            )
            for name, factory, output, settings in rerankers
        ),
        Component(
            "engine",
            "transformer",
            f"{package}.engine:TransformerEngine",
            "A Transformer trained on the config's corpora, with names and terms enforced",
            EngineSettings,
            trains_on=("text", "links"),
            extra=extra,
        ),
    ]
