"""A synthetic corpus with three topics, each with its own words and names."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from namt_core.text import Document, Name, Sentence, Token
from support.aligned_text import build_training_data

TOPICS, DOCUMENTS, LINES = "abc", 30, 6
"""Document n has topic n % 3. A line begins with a name, and is translated into upper case."""


def make_topic_line(topic, rng):
    topic_words = [f"{topic}{n}" for n in rng.integers(0, 12, 4)]
    return " ".join(
        [f"name-{topic}{rng.integers(4)}", topic_words[0], "the", *topic_words[1:], "."]
    )


def make_topic_data(with_ids=True):
    rng = np.random.default_rng(0)
    lines = [make_topic_line(TOPICS[n % 3], rng) for n in range(DOCUMENTS) for _ in range(LINES)]
    data = build_training_data(
        names=[(pair, 0, 1, 0, 1, 0) for pair in range(len(lines))],
        config=SimpleNamespace(seed=1),
        news=[(line, line.upper(), [(0, 0)]) for line in lines],
        lexicon=[("a1", "GLOSS", [(0, 0)])],
    )
    data.text.source.spans[:, 1] = len("name-a0")
    if with_ids:
        ids = np.append(np.repeat(np.arange(DOCUMENTS), LINES), -1)
        vars(data)["text"] = replace(data.text, documents=ids)
    return data


def make_document(*lines):
    """Words that begin with `name` are tagged."""
    sentences = []
    for index, line in enumerate(lines):
        tokens = [Token(word, position, position + 1) for position, word in enumerate(line.split())]
        names = [Name(t.start, t.end, "PER") for t in tokens if t.word.startswith("name")]
        sentences.append(Sentence(line, index, tokens, names))
    return Document(list(lines), sentences)


def make_topic_document(topic):
    rng = np.random.default_rng(1)
    return make_document(*(make_topic_line(topic, rng) for _ in range(3)))


def train_and_load(component, data, directory, model=None):
    directory.mkdir(exist_ok=True)
    component.train(data, directory)
    component.load(directory, model)
    return component


def assert_topics_recovered(analyzer):
    pair_topics = analyzer.training_topics()
    labels = pair_topics[: 3 * LINES : LINES]
    assert sorted(labels) == [0, 1, 2]
    assert pair_topics.tolist() == [*np.tile(np.repeat(labels, LINES), DOCUMENTS // 3), -1]
    for topic, label in zip(TOPICS, labels, strict=True):
        weights = analyzer.analyze(make_topic_document(topic))
        assert weights.argmax() == label and np.isclose(weights.sum(), 1)
        assert sorted(analyzer.summaries[label]["names"]) == [f"name-{topic}{n}" for n in range(4)]
