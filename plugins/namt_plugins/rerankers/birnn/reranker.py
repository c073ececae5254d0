"""The `birnn` and `joint_lstm` rerankers, which use one network for all documents."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file

from namt_core.errors import NamtError
from namt_core.hypotheses import Hypotheses
from namt_core.model import Model
from namt_core.text import Document
from namt_core.training_data import TrainingData
from namt_core.vocabulary import END, UNKNOWN
from namt_plugins.rerankers.birnn import BirnnSettings, JointLstmSettings, NetworkSettings
from namt_plugins.rerankers.birnn.bag_network import BagNetwork
from namt_plugins.rerankers.birnn.joint_network import JointNetwork
from namt_plugins.rerankers.birnn.network import Network
from namt_plugins.rerankers.birnn.pairs import Pairs, Vocabularies, build_vocabulary
from namt_plugins.rerankers.birnn.passes import split_into_runs
from namt_plugins.rerankers.birnn.prefix_tree import score_nbest
from namt_plugins.rerankers.birnn.training import Trainer
from namt_toolkit.neural.devices import select_device

UNKNOWN_WEIGHT = -0.2
"""Initial penalty for unknown words, whose shared probability overestimates each of them."""


class NetworkReranker:
    """Reranks with the log-probabilities of a `Network` and the count of unknown words."""

    def __init__(self, name: str, network_type: type[Network], settings: NetworkSettings) -> None:
        self.network_type: Callable[..., Network] = network_type
        self.settings = settings
        features = {"unknown": UNKNOWN_WEIGHT, **network_type.features} if settings.rerank else {}
        self.weights = {f"{name}_{feature}": weight for feature, weight in features.items()}

    def train(self, data: TrainingData, output_directory: Path) -> None:
        """Build the vocabularies, train the network and save both."""
        text, settings = data.text, self.settings
        fractions = text.expand_per_pair(
            [settings.corpora.get(p.name, not p.lexicon) for p in text.parts]
        )
        if not fractions.any():
            raise NamtError("The reranker has no sentences to train on. Check its corpora.")
        vocabularies = Vocabularies(
            build_vocabulary(text.source, fractions, settings.source_words),
            build_vocabulary(text.target, fractions, settings.target_words),
        )
        pairs = vocabularies.encode_text(text, data.links)
        word_fractions = np.repeat(fractions, pairs.target.lengths)
        counts = np.bincount(pairs.target.values, word_fractions, len(vocabularies.target))
        counts[END] = fractions.sum()
        vocabularies.save(output_directory)
        np.save(output_directory / "target_counts.npy", counts)

        torch.set_num_threads(data.executor.workers)
        torch.manual_seed(data.seed)
        network = self.network_type(settings, len(vocabularies.source), counts)
        network.move_to(select_device())
        runs = split_into_runs(np.flatnonzero(fractions), text.documents)
        run_fractions = fractions[runs.values[runs.offsets[:-1]]]
        with TemporaryDirectory() as temporary_directory:
            trainer = Trainer(
                network, settings, data.seed, data.checkpoints or Path(temporary_directory)
            )
            trainer.train(pairs, runs, run_fractions, output_directory / "network.safetensors")

    def load(self, model_directory: Path, model: Model) -> None:
        """Load the vocabularies and the network for inference."""
        # namt already parallelizes over documents.
        torch.set_num_threads(1)
        self.tokenizer = model.target_tokenizer
        self.vocabularies = Vocabularies.load(model_directory)
        counts = np.load(model_directory / "target_counts.npy")
        network = self.network_type(self.settings, len(self.vocabularies.source), counts)
        network.load_state_dict(load_file(model_directory / "network.safetensors"))
        self.network = network.move_to(select_device()).eval().requires_grad_(False)

    def score(self, document: Document, candidates: Sequence[Hypotheses]) -> list[NDArray]:
        """Return per sentence an array of shape (hypothesis_count, feature_count)."""
        return score_document(self.network, self.encode(document, candidates))

    def encode(self, document: Document, candidates: Sequence[Hypotheses]) -> list[Pairs]:
        """Encode each sentence's n-best list."""
        return [
            self.vocabularies.encode_list(sentence, hypotheses, self.tokenizer)
            for sentence, hypotheses in zip(document.sentences, candidates, strict=True)
        ]


def score_document(network: Network, lists: Sequence[Pairs]) -> list[NDArray]:
    """Return per sentence a row per hypothesis: its unknown word count, then network features."""
    initial_hidden = torch.zeros(network.size, device=network.device)
    scores = []
    for pairs in lists:
        features, initial_hidden = score_nbest(network, pairs, initial_hidden)
        target = pairs.target
        unknown = np.bincount(target.row_of_value[target.values == UNKNOWN], minlength=target.size)
        scores.append(np.column_stack([unknown, features]))
    return scores


def create_birnn(settings: BirnnSettings) -> NetworkReranker:
    """Create the `birnn` reranker."""
    return NetworkReranker("birnn", BagNetwork, settings)


def create_joint_lstm(settings: JointLstmSettings) -> NetworkReranker:
    """Create the `joint_lstm` reranker."""
    return NetworkReranker("joint_lstm", JointNetwork, settings)
