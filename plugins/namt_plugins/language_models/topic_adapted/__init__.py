"""Language models that adapt to the document."""

from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field

from namt_core.contracts import LmProvider
from namt_core.errors import format_suggestion
from namt_core.plugin import Component, Registrar, Settings, hookimpl
from namt_toolkit.topics.settings import Estimator

if TYPE_CHECKING:
    from namt_core.config.schema import Config


class AdaptedSettings(Settings):
    """Settings that all adaptive language models share."""

    runtime_only: ClassVar[frozenset[str]] = frozenset({"background"})

    lm: Estimator = Field({"use": "ngram", "order": 4})  # type: ignore[assignment]
    """The language model that estimates the adapted tables."""
    background: float = Field(0.5, ge=0, lt=1)
    """Interpolation weight of the first non-adaptive model. The paper uses 0."""
    name_classes: int = Field(5, ge=0)
    """Name pairs with a lower count than this are replaced by their type, as in `ngram`."""


class SelectedSettings(AdaptedSettings):
    """Settings of `topic_selected`."""

    def check(self, config: "Config") -> None:
        """Raise `ValueError` if no topic analyzer is configured."""
        if config.topics is None:
            raise ValueError("a topic language model needs an analyzer. Add one under topics")


class MixtureSettings(SelectedSettings):
    """Settings of `topic_mixture`."""

    runtime_only = frozenset({"background", "keep"})

    keep: int = Field(3, ge=1)
    """The number of top-weighted topics in the mixture. Each adds to search time."""


class SimilarSettings(AdaptedSettings):
    """Settings of `similar`."""

    runtime_only = frozenset({"background", "lm", "neighbours"})

    neighbours: int = Field(100, ge=1, le=10_000)
    """The number of training pairs retrieved for each sentence of the document."""


class RelatedSettings(AdaptedSettings):
    """Settings of `related`."""

    runtime_only = frozenset({"background", "lm", "terms", "words"})

    lm: Estimator = Field({"use": "ngram", "order": 3})  # type: ignore[assignment]
    """The language model that estimates each document's table."""
    background: float = Field(0, ge=0, lt=1)
    """Interpolation weight of the first non-adaptive model."""
    corpora: list[str] | None = Field(None, min_length=1)
    """Names under data.train and data.monolingual. By default, all that are not lexicons."""
    terms: Literal["names", "words", "random"] = "names"
    """The query: the document's translated names, or all its words. `random` is a control."""
    words: int = Field(100_000, ge=1, le=5_000_000)
    """The number of target words retrieved for each document."""
    segment: int = Field(30, ge=1)
    """The number of lines per document in a corpus without document ids."""

    def check(self, config: "Config") -> None:
        """Raise `ValueError` for an unknown corpus, or for a name query without a tagger."""
        known = [*config.data.train, *config.data.monolingual]
        for name in sorted(set(self.corpora or ()) - set(known)):
            raise ValueError(f"no corpus is called '{name}'. {format_suggestion(name, known)}")
        if self.terms == "names" and not config.names:
            raise ValueError("terms: names needs a names section. Add one, or use terms: words")


@hookimpl
def namt_register_lm_providers(register: Registrar[LmProvider]) -> None:
    """Register `topic_selected`, `topic_mixture`, `similar` and `related`."""
    register(
        "topic_selected",
        "namt_plugins.language_models.topic_adapted.topic_models:SelectedTopic",
        "The language model of the document's one best topic.",
        SelectedSettings,
        trains_on=("text", "names", "topics"),
    )
    register(
        "topic_mixture",
        "namt_plugins.language_models.topic_adapted.topic_models:TopicMixture",
        "A linear mixture of the language models of the document's topics.",
        MixtureSettings,
        trains_on=("text", "names", "topics"),
    )
    register(
        "similar",
        "namt_plugins.language_models.topic_adapted.similar:SimilarPairs",
        "Estimated for each document, from the training pairs that are most like it.",
        SimilarSettings,
        trains_on=("text", "names"),
    )
    register(
        "related",
        "namt_plugins.language_models.topic_adapted.related:RelatedDocuments",
        "Estimated for each document, from the target documents that share its translated names.",
        RelatedSettings,
        trains_on=("text", "monolingual", "names"),
    )


@hookimpl
def namt_components() -> list[Component]:
    """Register the `topics` command."""
    return [
        Component(
            "command",
            "topics",
            "namt_plugins.language_models.topic_adapted.command:topics",
            "Show each topic's size, top names and top words.",
        )
    ]
