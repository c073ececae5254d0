"""The settings that neural components share. Importing this module does not import PyTorch."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from pydantic import Field

from namt_core.errors import format_suggestion
from namt_core.plugin import Settings

if TYPE_CHECKING:
    from namt_core.config.schema import Config


class ContextSharing(Settings):
    """How the hypotheses of a list share a Transformer's predictions."""

    context_size: int | None = Field(None, ge=1)
    """Prefixes that end in the same this many subwords share one prediction. None is exact."""
    max_cost: float | None = Field(None, ge=1)
    """The maximum predictions for a list, as a multiple of those for its first hypothesis.

    A hypothesis that would exceed it is not scored, and gets the list's lowest score.
    """


def check_corpus_names(names: Iterable[str], config: "Config") -> None:
    """Raise `ValueError` if one of `names` is not in `data.train`."""
    for name in set(names) - config.data.train.keys():
        hint = format_suggestion(name, config.data.train)
        raise ValueError(f"there is no corpus '{name}'. {hint}")
