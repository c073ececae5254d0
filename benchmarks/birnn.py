"""Rescoring k-best lists through shared prefixes, beside the batched forward pass of training.

python benchmarks/birnn.py MODEL $NAMT_DATA/zh-en/tune.zh --reranker birnn --size 2000
"""

import time
from pathlib import Path

import numpy as np
import torch
import typer
from numpy.typing import NDArray

from namt_core.lines import read_lines
from namt_core.preprocessing import prepare_document
from namt_core.storage.model_directory import load_model
from namt_plugins.rerankers.birnn.network import Network
from namt_plugins.rerankers.birnn.pairs import Pairs
from namt_plugins.rerankers.birnn.passes import split_batches_by_length
from namt_plugins.rerankers.birnn.prefix_tree import score_nbest


@torch.inference_mode()
def run_forward_pass(network: Network, pairs: Pairs, batch_words: int) -> NDArray:
    size = pairs.target.size
    pairs = pairs._replace(source=pairs.source.take(np.zeros(size, int)))
    features = np.empty((size, len(network.features)))
    for batch in split_batches_by_length(pairs.target.lengths + 1, batch_words):
        start = torch.zeros(len(batch), network.size, device=network.device)
        features[batch] = network(pairs.take(batch), start)[0].cpu().numpy()
    return features


def main(
    model: Path, source: Path, reranker: str = "birnn", size: int = 2000, lines: int = 12
) -> None:
    """Both run in 32 bits on one thread, on lines from all over the source."""
    loaded = load_model(model)
    scorer, searcher = (
        loaded.get_component(f"reranker.{reranker}"),
        loaded.engine.create_searcher(loaded.weights),
    )
    all_lines = read_lines(source)
    document = prepare_document(loaded, all_lines[:: max(1, len(all_lines) // lines)][:lines])
    nbest_lists = [
        searcher.search(document, sentence, size, explain=False) for sentence in document.sentences
    ]
    network, lists = scorer.network, scorer.encode(document, nbest_lists)
    start = torch.zeros(network.size, device=network.device)
    methods = {
        "shared prefixes": lambda pairs: score_nbest(network, pairs, start)[0],
        "batched forward pass": lambda pairs: run_forward_pass(
            network, pairs, scorer.settings.batch_words
        ),
    }
    seconds, features = [], []
    for name, method in methods.items():
        method(lists[0].take(np.arange(1)))
        start_time = time.process_time()
        features.append(np.concatenate([method(pairs) for pairs in lists]))
        seconds.append(time.process_time() - start_time)
        print(f"{name}: {1000 * seconds[-1] / len(lists):.0f} CPU-ms a sentence")
    words = sum(len(pairs.target.values) for pairs in lists)
    print(f"{len(lists)} sentences, {len(features[0]):,} hypotheses, {words:,} words")
    print(f"speed-up: {seconds[1] / seconds[0]:.1f}x")
    print(f"largest difference in a score: {np.abs(features[0] - features[1]).max():.1e}")


if __name__ == "__main__":
    typer.run(main)
