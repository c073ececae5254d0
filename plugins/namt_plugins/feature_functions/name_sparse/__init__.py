"""The eight kinds of name-aware sparse feature in section 5 of Wang, Li and Ji, and one more."""

from typing import Any, Literal, get_args

from pydantic import Field

from namt_core.contracts import FeatureFunction
from namt_core.plugin import Registrar, Settings, hookimpl

Kind = Literal[
    "dropped",
    "unaligned",
    "to_word",
    "from_word",
    "match",
    "mismatch",
    "rule_type",
    "frequency",
    "proposal",
]
KINDS: tuple[Kind, ...] = get_args(Kind)
"""Feature kinds, indexed by template number."""


class NameFeatureSettings(Settings):
    """Settings of the `name_sparse` feature function."""

    kinds: list[Kind] = Field(list(KINDS))
    """The enabled feature kinds. With `proposal`, the others fire on proposals too."""
    with_confidence: bool = False
    """Also conjoin source name features with the tagger's confidence bin."""
    with_topic: bool = False
    """Also conjoin name alignment features with the document's topic."""

    def check(self, config: Any) -> None:
        """Raise `ValueError` if `config` lacks a name pairer or a required topic analyzer."""
        if config.names is None or config.names.pairer is None:
            raise ValueError("it needs names on both sides. Add names.tagger and names.pairer")
        if self.with_topic and config.topics is None:
            raise ValueError("with_topic needs a topic analyzer. Configure one under topics")


@hookimpl
def namt_register_feature_functions(register: Registrar[FeatureFunction]) -> None:
    """Register the `name_sparse` feature function."""
    register(
        "name_sparse",
        "namt_plugins.feature_functions.name_sparse.feature:NameFeatures",
        "Names that are dropped, invented or change type, and rule types with name types",
        NameFeatureSettings,
    )
