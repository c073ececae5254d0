"""Human-readable topic summaries."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from namt_core.training_data import TrainingData
from namt_toolkit.topics.documents import (
    Mentions,
    collect_name_mentions,
    collect_word_mentions,
    count_terms,
)

MAX_TERMS = 20


def summarize_topics(
    data: TrainingData, pair_topics: NDArray, document_counts: NDArray
) -> list[dict[str, Any]]:
    """Return each topic's sizes, top names and top words.

    Args:
        pair_topics: int32[pair_count], the topic of each training pair, or -1.
        document_counts: int64[topic_count], the number of documents in each topic.
    """
    text, topic_count = data.text, len(document_counts)
    sentence_counts = np.bincount(pair_topics[pair_topics >= 0], minlength=topic_count)
    words = collect_word_mentions(text)
    names = collect_name_mentions(text, data.names)

    def get_surface_name(term: int) -> str:
        assert data.names is not None
        first = data.names[np.argmax(names.terms == term)]
        return text.source.get_surface_text(
            first["pair"], first["source_start"], first["source_end"]
        )

    top_words, top_names = _find_top_terms(words, pair_topics), _find_top_terms(names, pair_topics)
    return [
        {
            "documents": int(document_counts[topic]),
            "sentences": int(sentence_counts[topic]),
            "names": [get_surface_name(term) for term in top_names.get(topic, ())],
            "words": [words.vocabulary.words[term] for term in top_words.get(topic, ())],
        }
        for topic in range(topic_count)
    ]


def _find_top_terms(mentions: Mentions, pair_topics: NDArray) -> dict[int, list[int]]:
    """Return, per topic, the terms that are frequent in it and less frequent elsewhere."""
    counts = count_terms(mentions, pair_topics)
    totals = counts.sum(axis=0)
    top = {}
    for topic in range(counts.shape[0]):
        row = slice(counts.indptr[topic], counts.indptr[topic + 1])
        terms, topic_counts = counts.indices[row], counts.data[row]
        expected = totals[terms] * topic_counts.sum() / max(totals.sum(), 1)
        top[topic] = terms[
            np.lexsort((-topic_counts, -np.sqrt(topic_counts) * np.log(topic_counts / expected)))[
                :MAX_TERMS
            ]
        ].tolist()
    return top
