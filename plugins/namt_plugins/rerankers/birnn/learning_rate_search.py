"""Selection of the adaptation learning rates by perplexity on the tune set.

Only the two rates are saved. Networks that were trained on references are discarded.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from namt_core.progress import log
from namt_core.ragged import Ragged, compute_offsets
from namt_core.text import Document
from namt_core.training_data import TrainingData
from namt_plugins.rerankers.birnn import AdaptedSettings
from namt_plugins.rerankers.birnn.adaptation import MAX_BATCH_WORDS, Sample, adapt_network
from namt_plugins.rerankers.birnn.network import Network
from namt_plugins.rerankers.birnn.pairs import Pairs, Vocabularies
from namt_plugins.rerankers.birnn.passes import BatchRunner, count_words
from namt_toolkit.alignment.lexicon_aligner import link_words
from namt_toolkit.topics.evaluation import prepare_tune_documents

MAX_TRIAL_TOPICS = 3
"""Rates are evaluated on this many topics, those with the most tune sentences."""


class Trial(NamedTuple):
    """A network, the data to adapt it on, and the data to evaluate it on."""

    network: Network
    training: Sample
    validation: Sample


class LearningRateSearch:
    """Searches rates on the tune set's first references, which are not read for a single rate."""

    def __init__(
        self,
        data: TrainingData,
        vocabularies: Vocabularies,
        get_topic: Callable[[Document], int],
        settings: AdaptedSettings,
    ) -> None:
        self._rates, self._freeze_words = sorted(settings.rates), settings.freeze_words
        by_topic = defaultdict(list)
        for document, references in prepare_tune_documents(data) if len(self._rates) > 1 else ():
            by_topic[get_topic(document)].append(
                _align_document(data, vocabularies, document, references)
            )
        samples = [
            (topic, Sample.from_documents(documents)) for topic, documents in by_topic.items()
        ]
        self._samples = sorted(samples, key=lambda item: -item[1].pairs.target.size)

    def select_topic_rate(self, base_network: Network, training: Mapping[int, Sample]) -> float:
        """Return the best rate for a topic's training text, evaluated on its tune text."""
        return self._select_rate(
            "topics",
            [
                Trial(base_network, training[t], sample)
                for t, sample in self._samples
                if t in training
            ][:MAX_TRIAL_TOPICS],
        )

    def select_output_rate(self, get_network: Callable[[int], Network]) -> float:
        """Return the best rate for self-adaptation.

        No system output exists yet, so this adapts on even references and evaluates on odd ones.
        """
        return self._select_rate(
            "own output",
            [
                Trial(
                    get_network(topic), _select_by_parity(sample, 0), _select_by_parity(sample, 1)
                )
                for topic, sample in self._samples[:MAX_TRIAL_TOPICS]
            ],
        )

    def _select_rate(self, label: str, trials: Sequence[Trial]) -> float:
        word_count = sum(count_words(*trial.validation) for trial in trials)
        if not word_count:
            return self._rates[0]

        def compute_mean_loss(rate: float) -> float:
            loss = 0.0
            for network, training, validation in trials:
                if rate:
                    network = adapt_network(network, training, rate, self._freeze_words)
                loss += BatchRunner(network, MAX_BATCH_WORDS).compute_loss(*validation)
            return np.nan_to_num(loss / word_count, nan=np.inf)

        losses = {rate: compute_mean_loss(rate) for rate in (0, *self._rates)}
        with np.errstate(over="ignore"):
            report = [f"{np.exp(loss):.2f} at rate {rate:g}" for rate, loss in losses.items()]
        log.info("Tune set perplexity after adaptation to %s: %s.", label, ", ".join(report))
        return min(self._rates, key=losses.__getitem__)


def _select_by_parity(sample: Sample, parity: int) -> Sample:
    runs = sample.runs
    keep_mask = runs.values % 2 == parity
    return Sample(
        sample.pairs, Ragged(runs.values[keep_mask], compute_offsets(keep_mask)[runs.offsets])
    )


def _align_document(
    data: TrainingData, vocabularies: Vocabularies, document: Document, references: Sequence[str]
) -> Pairs:
    lines = []
    for line, reference in zip(document.lines, references, strict=True):
        source = [token.word for token in data.model.source_tokenizer.tokenize(line)]
        target = [token.word for token in data.model.target_tokenizer.tokenize(reference)]
        sides = (
            vocabularies.encode_source(source),
            vocabularies.target.encode(target),
            link_words(data.lexicon, source, target),
        )
        lines.append(Pairs(*(Ragged(side, np.array([0, len(side)])) for side in sides)))
    return Pairs.concatenate(lines)
