"""The seven sparse feature kinds in Table 1 of Wang, Li and Ji, target words, and topics."""

from typing import Any, Literal, get_args

from pydantic import Field

from namt_core.contracts import FeatureFunction
from namt_core.plugin import Registrar, Settings, hookimpl

Kind = Literal[
    "lexical", "fertility", "rule_type", "reorder", "spontaneous", "bigram", "frequency", "word"
]


class SparseSettings(Settings):
    """Settings of the `sparse` feature function."""

    kinds: list[Kind] = Field(list(get_args(Kind)))
    """The enabled feature kinds."""
    spontaneous_words: list[str] | int = 50
    """Target words that fire when unaligned, or a count of the most often unaligned words."""
    with_topic: bool = False
    """Also conjoin each target word and each frequency bin with the document's topic."""

    def check(self, config: Any) -> None:
        """Raise `ValueError` if `with_topic` is set and `config` has no topic analyzer."""
        if self.with_topic and config.topics is None:
            raise ValueError("with_topic needs a topic analyzer. Configure one under topics")


@hookimpl
def namt_register_feature_functions(register: Registrar[FeatureFunction]) -> None:
    """Register the `sparse` feature function."""
    register(
        "sparse",
        "namt_plugins.feature_functions.sparse.feature:create",
        "Word pairs, fertility, rule types, reordering, spontaneous words, bigrams, frequency",
        SparseSettings,
    )
