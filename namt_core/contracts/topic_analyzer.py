"""The `topic_analyzer` kind."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from namt_core.text import (
        Document,
    )


@runtime_checkable
class TopicAnalyzer(Protocol):
    """Assigns topics to training pairs and infers the topics of input documents."""

    size: int
    """The number of topics."""

    def analyze(self, document: Document) -> NDArray | None:
        """Return float[size] weights that sum to 1, from the source; None without evidence."""

    def training_topics(self) -> NDArray:
        """Return int[pair_count]: the topic index of each training pair, or -1 if it has none."""


@runtime_checkable
class HasSummaries(Protocol):
    """A topic analyzer that `namt topics` can describe."""

    summaries: Sequence[Mapping[str, Any]]
    """For each topic, its `documents` and `pairs` counts and its top `names` and `words`."""


@runtime_checkable
class TopicReader(Protocol):
    """A feature, proposer or LM that declares whether it reads `Document.topics`."""

    reads_topics: bool
    """If a component lacks it, span features and adaptive LMs are assumed to read topics."""
