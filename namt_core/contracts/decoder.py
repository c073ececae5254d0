"""The `decoder` kind."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, runtime_checkable

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from namt_core.search.hypergraph import Derivations, Forest
    from namt_core.search.task import SearchTask


Result = TypeVar("Result")


@runtime_checkable
class LmRunner(Protocol):
    """One thread's access to the weighted language models, with their query cache."""

    def run(self, kernel: Callable[..., Result], *arguments: Any) -> Result:
        """Return `kernel(query_cache, *arguments)`, retrying with a larger cache on overflow."""


@runtime_checkable
class Decoder(Protocol):
    """A search algorithm that builds a hypergraph from a sentence's translation options."""

    weights: Mapping[str, float]
    """The initial weights of the decoder's features, such as glue or distortion."""
    max_span: int
    """The maximum number of source tokens that a stored rule covers."""
    rules_per_match: int
    """The maximum number of translation options per match (Moses's table limit)."""

    def search(self, task: SearchTask, lm: LmRunner) -> Forest:
        """Decode one sentence. The result may be overwritten by this thread's next call."""

    def features(self, task: SearchTask, derivations: Derivations) -> NDArray:
        """Return float[derivation, feature]: the features of `weights`, then the transitions."""
