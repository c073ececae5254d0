"""The forward, right-to-left and reverse Transformer rerankers."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor

from namt_core.hypotheses import Hypotheses
from namt_core.model import Model
from namt_core.ragged import Ragged, compute_offsets, concatenate_ranges
from namt_core.text import Document, Sentence, Word
from namt_core.training_data import TrainingData
from namt_plugins.rerankers.transformer import NetworkSettings, RerankerSettings
from namt_plugins.rerankers.transformer.network import Transformer
from namt_plugins.rerankers.transformer.subwords import END, START, Subwords, expand_rows
from namt_plugins.rerankers.transformer.training import Examples, Trainer, create_network
from namt_toolkit.neural.context_tree import MAX_ROW_LENGTH
from namt_toolkit.neural.tree_scoring import (
    TreeBatch,
    get_batch_size,
    score_lists,
    select_log_probabilities,
    split_into_batches,
)


class _TransformerReranker:
    name: ClassVar[str]
    predicts_source: ClassVar[bool] = False

    def __init__(self, settings: NetworkSettings) -> None:
        self._settings = settings
        self.weights = {self.name: 0.1}

    def train(self, data: TrainingData, output_directory: Path) -> None:
        """Train the subword models and the network."""
        sides = [data.text.source, data.text.target]
        inputs, outputs = reversed(sides) if self.predicts_source else sides
        network = create_network(self._settings, inputs, outputs, output_directory, data.seed)
        input_subwords = network.input_subwords.encode_words(inputs.vocabulary.words)
        output_subwords = network.output_subwords.encode_words(outputs.vocabulary.words)

        def encode_examples(pairs: NDArray, rng: Generator) -> Examples:
            return Examples(
                expand_rows(inputs.words.take(pairs), input_subwords),
                self._order_output(expand_rows(outputs.words.take(pairs), output_subwords)),
            )

        Trainer(network, self._settings, data).train(encode_examples, output_directory)

    def load(self, model_directory: Path, model: Model) -> None:
        """Load the network for inference."""
        self._network = Transformer.load(self._settings, model_directory)
        self._tokenizer = model.target_tokenizer

    def _order_output(self, rows: Ragged) -> Ragged:
        return rows

    def _encode_hypotheses(self, hypotheses: Hypotheses, subwords: Subwords) -> Ragged:
        def retokenize(word: Word) -> str:
            return " ".join(token.word for token in self._tokenizer.tokenize(word.text))

        # A name or a glossary entry is one cased word of the list, but not of the training text.
        words = [word.text if not word.kind else retokenize(word) for word in hypotheses.word_list]
        return _truncate_rows(expand_rows(hypotheses.word_ids, subwords.encode_words(words)))


def _truncate_rows(rows: Ragged) -> Ragged:
    lengths = np.minimum(rows.lengths, MAX_ROW_LENGTH)
    indices = concatenate_ranges(rows.offsets[:-1], lengths)
    return Ragged(rows.values[indices], compute_offsets(lengths))


def _encode_sources(sentences: Sequence[Sentence], subwords: Subwords) -> Ragged:
    texts = [" ".join(token.word for token in sentence.tokens) for sentence in sentences]
    return _truncate_rows(subwords.encode_words(texts))


class ForwardReranker(_TransformerReranker):
    """Scores log P(translation | source). Each source is encoded once for each context tree."""

    name = "transformer"
    _settings: RerankerSettings

    def score(self, document: Document, candidates: Sequence[Hypotheses]) -> list[NDArray]:
        """Return one column of log-probabilities for each list."""
        network = self._network
        sources = _encode_sources(document.sentences, network.input_subwords)
        lists = []
        for hypotheses in candidates:
            rows = self._order_output(self._encode_hypotheses(hypotheses, network.output_subwords))
            lists.append([[START, *row.tolist(), END] for row in rows.rows()])

        def predict(batch: TreeBatch) -> Tensor:
            encoding = network.encode(network.pad_rows(sources.take(batch.list_indices)))
            logits, _ = network.decode(encoding, batch.tokens, batch.positions, batch.mask)
            return select_log_probabilities(logits.flatten(0, 1), batch.contexts, batch.targets)

        scores = score_lists(lists, self._settings, predict, network.device)
        return [values[:, None] for values in scores]


class RightToLeftReranker(ForwardReranker):
    """Scores log P(translation | source), predicting the last subword first."""

    name = "transformer_r2l"

    def _order_output(self, rows: Ragged) -> Ragged:
        ends = np.repeat(rows.offsets[:-1] + rows.offsets[1:] - 1, rows.lengths)
        return Ragged(rows.values[ends - np.arange(len(ends))], rows.offsets)


class ReverseReranker(_TransformerReranker):
    """Scores log P(source | translation), which penalizes omissions. Nothing can be shared."""

    name = "transformer_reverse"
    predicts_source = True

    @torch.inference_mode()
    def score(self, document: Document, candidates: Sequence[Hypotheses]) -> list[NDArray]:
        """Return one column of log-probabilities for each list."""
        network, sizes = self._network, list(map(len, candidates))
        inputs = [self._encode_hypotheses(nbest, network.input_subwords) for nbest in candidates]
        sources = _encode_sources(document.sentences, network.output_subwords)
        examples = Examples(
            Ragged.concatenate(inputs), sources.take(np.repeat(np.arange(len(sizes)), sizes))
        )
        scores = np.zeros((sum(sizes), 1))
        for indices in split_into_batches(examples.lengths, get_batch_size(network.device)):
            scores[indices, 0] = -network.compute_losses(*examples.take(indices)).cpu().numpy()
        return np.split(scores, np.cumsum(sizes)[:-1])
