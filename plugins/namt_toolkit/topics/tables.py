"""One language model for each topic."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.config.fields import Use
from namt_core.contracts import LmEstimator
from namt_core.errors import NamtError
from namt_core.ragged import Ragged
from namt_core.search.ngram_table import Mixture, NgramTable
from namt_core.vocabulary import Vocabulary
from namt_toolkit.progress import track_progress


def create_estimator(use: Use) -> LmEstimator:
    """Instantiate `use`. Raise `NamtError` if it is not an `LmEstimator`."""
    estimator = use.create()
    if not isinstance(estimator, LmEstimator):
        raise NamtError(f"'{use.name}' cannot estimate a model from text. Use another under lm.")
    return estimator


def save_topic_tables(
    estimator: LmEstimator,
    sentences: Ragged,
    vocabulary: Vocabulary,
    topics: NDArray,
    directory: Path,
) -> None:
    """Estimate and save a table for each non-empty topic. `topics` has one id per sentence.

    All tables are distributions over the same vocabulary, so a small topic gains nothing from its
    missing words.
    """
    nonempty_topics = np.unique(topics[topics >= 0])
    for topic in track_progress(nonempty_topics, "Topic language models", len(nonempty_topics)):
        table = estimator.estimate(sentences.take(np.flatnonzero(topics == topic)), vocabulary)
        table.save(directory, f"topic{topic}")
    np.save(directory / "filled_topics.npy", nonempty_topics)


def load_topic_tables(directory: Path) -> dict[int, NgramTable]:
    """Return the tables that `save_topic_tables` wrote, by topic."""
    nonempty_topics = np.load(directory / "filled_topics.npy").tolist()
    return {topic: NgramTable.load(directory, f"topic{topic}") for topic in nonempty_topics}


def mix_topics(tables: Mapping[int, NgramTable], weights: NDArray | None, keep: int) -> Mixture:
    """Mix the non-empty topics among the `keep` highest `weights`, normalized to sum to 1."""
    if weights is None:
        return ()
    top_topics = np.argsort(-weights, kind="stable")[:keep].tolist()
    selected = [topic for topic in top_topics if topic in tables and weights[topic] > 0]
    total = sum(float(weights[topic]) for topic in selected)
    return tuple((tables[topic], float(weights[topic]) / total) for topic in selected)


def interpolate_mixtures(
    adapted: Mixture, background: Mixture, background_weight: float
) -> Mixture:
    """Linearly interpolate `adapted` with `background`. An empty `adapted` stays empty."""
    if not adapted or not background_weight:
        return adapted
    parts = (background, background_weight), (adapted, 1 - background_weight)
    return tuple((table, weight * scale) for mixture, scale in parts for table, weight in mixture)
