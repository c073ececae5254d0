"""A neural model of the source sentence that scores word order and word choice in search."""

from typing import TYPE_CHECKING, ClassVar

from pydantic import Field

from namt_core.contracts import FeatureFunction
from namt_core.errors import format_suggestion
from namt_core.plugin import Registrar, Settings, hookimpl

if TYPE_CHECKING:
    from namt_core.config.schema import Config


class WordOrderSettings(Settings):
    """Settings of the `word_order` feature function."""

    runtime_only: ClassVar[frozenset[str]] = frozenset(
        {"matches_per_token", "inversions_per_token"}
    )

    matches_per_token: int = Field(20, ge=1)
    """The number of matches with gaps that search keeps, per token of the sentence."""
    inversions_per_token: int = Field(2, ge=0)
    """The maximum number of inverted bracketing rules, per token of the sentence."""
    dimension: int = Field(64, ge=4, le=1024)
    """The size of the embeddings and of every hidden layer."""
    training_tokens: int = Field(6_000_000, ge=1)
    """The number of source tokens to train on, which determines the training time."""
    max_epochs: int = Field(4, ge=1)
    """The maximum number of passes over a corpus that is smaller than `training_tokens`."""
    in_domain: list[str] = Field(default_factory=list)
    """The corpora that resemble the input. The last third of training uses only these."""

    def check(self, config: "Config") -> None:
        """Raise `ValueError` if `in_domain` names an unknown corpus."""
        for name in self.in_domain:
            if name not in config.data.train:
                hint = format_suggestion(name, config.data.train)
                raise ValueError(f"in_domain: there is no corpus '{name}'. {hint}")


@hookimpl
def namt_register_feature_functions(register: Registrar[FeatureFunction]) -> None:
    """Register the `word_order` feature function."""
    register(
        "word_order",
        "namt_plugins.feature_functions.word_order.feature:WordOrder",
        "Word order, phrase boundaries and word choice, predicted from the source sentence.",
        WordOrderSettings,
        trains_on=("text", "links"),
    )
