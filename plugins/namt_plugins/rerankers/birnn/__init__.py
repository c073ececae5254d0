"""Bilingual recurrent language models that rerank k-best lists, and their adaptation."""

from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from pydantic import Field

from namt_core.config.fields import Of, Use
from namt_core.contracts import Reranker
from namt_core.plugin import Registrar, Settings, hookimpl
from namt_toolkit.neural.settings import check_corpus_names

if TYPE_CHECKING:
    from namt_core.config.schema import Config


class NetworkSettings(Settings):
    """Settings shared by the `birnn` and `joint_lstm` rerankers."""

    runtime_only: ClassVar[frozenset[str]] = frozenset({"rerank"})

    hidden: int = Field(600, ge=4)
    """Size of the hidden state and of the word embeddings."""
    classes: int = Field(100, ge=1)
    """Number of frequency-binned word classes in the output layer."""
    source_words: int = Field(30_000, ge=1)
    """Source vocabulary size. The most frequent words get their own embedding."""
    target_words: int = Field(16_000, ge=1)
    """Target vocabulary size. Less frequent words map to the unknown word."""
    corpora: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field(default_factory=dict)
    """Fraction of each corpus read per epoch. The default is 1, or 0 for a lexicon."""
    held_out: float = Field(0.1, gt=0, le=0.5)
    """Fraction of the text held out for the learning rate schedule and early stopping."""
    epochs: int = Field(10, ge=1)
    """Maximum number of epochs."""
    halve_after: int | None = Field(None, ge=1)
    """Epoch after which the learning rate starts to halve, at the latest."""
    learning_rate: float = Field(0.003, gt=0)
    """Initial learning rate of Adam."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """Dropout probability."""
    batch_words: int = Field(2000, ge=1)
    """Target words per batch, including padding."""
    bfloat16: bool = True
    """Train in bfloat16 if the CPU supports it. A GPU and scoring always use float32."""
    rerank: bool = True
    """If false, the network adds no features and only serves as the base of birnn_adapted."""

    def check(self, config: "Config") -> None:
        """Raise `ValueError` if `corpora` names a corpus that is not in `data.train`."""
        check_corpus_names(self.corpora, config)


class BirnnSettings(NetworkSettings):
    """Settings of the `birnn` reranker."""

    cell: Literal["sigmoid", "lstm"] = "sigmoid"
    """The recurrent cell."""


class JointLstmSettings(NetworkSettings):
    """Settings of the `joint_lstm` reranker."""

    hidden: int = Field(192, ge=4)
    """Size of the hidden state and of the word embeddings."""
    learning_rate: float = Field(0.005, gt=0)
    """Initial learning rate of Adam."""
    window: int = Field(2, ge=0)
    """Number of source context words on each side of the aligned word."""


class AdaptedSettings(Settings):
    """Settings of the `birnn_adapted` reranker."""

    runtime_only: ClassVar[frozenset[str]] = frozenset({"self_adapt"})

    base: Literal["birnn", "joint_lstm"] = "birnn"
    """The reranker whose network is adapted. The config must list it too."""
    by_topic: bool = True
    """Derive a network for each topic from that topic's training text."""
    analyzer: Annotated[Use, Of("topic_analyzer")] | None = None
    """A topic analyzer to use instead of the config's `topics`."""
    topic_words: int | None = Field(None, ge=1)
    """Approximate limit on the target words of adaptation data per topic. By default, all."""
    freeze_words: bool = False
    """Freeze the embeddings and the output word matrix, so that a topic needs little storage."""
    self_adapt: bool = False
    """Adapt to the first-pass translation of the whole input, then rerank again."""
    rates: list[Annotated[float, Field(gt=0)]] = Field([3e-5, 1e-4, 3e-4, 1e-3], min_length=1)
    """Candidate learning rates, selected by tune set perplexity."""

    def check(self, config: "Config") -> None:
        """Raise `ValueError` if `config` lacks the base reranker, topics or a required tune set."""
        if all(use.name != self.base for use in config.rerankers):
            raise ValueError(f"it adapts '{self.base}'. Add that to rerankers")
        if self.by_topic and not (self.analyzer or config.topics):
            raise ValueError("by_topic needs topics. Add them to the config, or give an analyzer")
        if not self.by_topic and (self.analyzer or not self.self_adapt):
            raise ValueError("without by_topic, set self_adapt: true and give no analyzer")
        if len(self.rates) > 1 and config.data.tune is None:
            raise ValueError(
                "choosing among several rates needs data.tune. Add it, or set one rate"
            )
        if self.analyzer:
            self.analyzer.settings.check(config)


def _list_adaptation_inputs(settings: AdaptedSettings) -> list[str]:
    inputs = [f"reranker.{settings.base}"]
    if settings.by_topic:
        analyzer = settings.analyzer
        inputs += ["text", "links", "tagger"]
        inputs += (analyzer.trains_on or ()) if analyzer else ["topics"]
    if len(settings.rates) > 1:
        inputs += ["tune", "lexicon"]
    return inputs


@hookimpl
def namt_register_rerankers(register: Registrar[Reranker]) -> None:
    """Register `birnn`, `joint_lstm` and `birnn_adapted`."""
    register(
        "birnn",
        "namt_plugins.rerankers.birnn.reranker:create_birnn",
        "A recurrent language model that sees the bag of source words",
        BirnnSettings,
        trains_on=("text", "links"),
        extra="namt[birnn]",
    )
    register(
        "joint_lstm",
        "namt_plugins.rerankers.birnn.reranker:create_joint_lstm",
        "An LSTM that predicts the next source position and its translation",
        JointLstmSettings,
        trains_on=("text", "links"),
        extra="namt[birnn]",
    )
    register(
        "birnn_adapted",
        "namt_plugins.rerankers.birnn.adapted:AdaptedReranker",
        "birnn or joint_lstm, adapted to the document's topic or to its own output",
        AdaptedSettings,
        trains_on=_list_adaptation_inputs,
        extra="namt[birnn]",
    )
