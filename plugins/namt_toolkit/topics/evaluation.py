"""Evaluates an analyzer by the tune-set perplexity of its adapted language model.

References are used only to select the number of topics. Topics are inferred from the source.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from namt_core.contracts import TopicAnalyzer
from namt_core.text import Document, Sentence
from namt_core.training_data import TrainingData
from namt_toolkit.corpora.document_ids import iter_document_ranges
from namt_toolkit.topics.scoring import KnownWords
from namt_toolkit.topics.settings import TopicSettings
from namt_toolkit.topics.tables import (
    create_estimator,
    interpolate_mixtures,
    load_topic_tables,
    mix_topics,
    save_topic_tables,
)

BACKGROUND_WEIGHT = 0.5
"""Without interpolation with the full-text model, the fewest topics would always score best."""


def prepare_tune_documents(data: TrainingData) -> list[tuple[Document, list[str]]]:
    """Return the tokenized and tagged tune documents, each with its lines' first references.

    Each line is one sentence. Without document ids, each line is also a document.
    """
    tune, tokenizer = data.tune, data.model.source_tokenizer
    tagger = data.tagger if "tagger" in data.directories else None
    documents = []
    for indices in iter_document_ranges(tune.documents, len(tune.source)):
        lines = [tune.source[index] for index in indices]
        tagged = tagger.tag(lines, "source") if tagger else [[] for _ in lines]
        sentences = []
        for index, (line, names) in enumerate(zip(lines, tagged, strict=True)):
            boundaries = sorted({edge for name in names for edge in (name.start, name.end)})
            if tokens := tokenizer.tokenize(line, boundaries):
                sentences.append(Sentence(line, index, tokens, names))
        references = [tune.references[index].texts[0] for index in indices]
        documents.append((Document(lines, sentences), references))
    return documents


class TunePerplexity:
    """Holds the background model and the tune documents, to compare several analyzers."""

    def __init__(self, data: TrainingData, settings: TopicSettings) -> None:
        self._target = data.text.target
        self._estimator = create_estimator(settings.lm)
        sentences = self._target.words.take(np.flatnonzero(data.text.is_sentence))
        self._known = KnownWords.from_sentences(sentences, self._target.vocabulary)
        self._background = ((self._estimator.estimate(sentences, self._target.vocabulary), 1.0),)
        tokenize = data.model.target_tokenizer.tokenize
        self._documents = [
            (document, [[token.word for token in tokenize(line)] for line in references])
            for document, references in prepare_tune_documents(data)
        ]

    def compute_perplexity(self, analyzer: TopicAnalyzer, scratch: Path) -> float:
        """Return the perplexity with the topics of `analyzer`. `scratch` holds temporary files."""
        target, topics = self._target, analyzer.training_topics()
        scores = []
        with TemporaryDirectory(dir=scratch) as name:
            save_topic_tables(self._estimator, target.words, target.vocabulary, topics, Path(name))
            tables = load_topic_tables(Path(name))
            for document, references in self._documents:
                adapted = mix_topics(tables, analyzer.analyze(document), analyzer.size)
                mixture = (
                    interpolate_mixtures(adapted, self._background, BACKGROUND_WEIGHT)
                    or self._background
                )
                scores.append(self._known.score([mixture], references)[0])
        return float(np.exp(-np.concatenate(scores).mean()))
