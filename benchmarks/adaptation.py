"""Tune-set perplexity and BLEU of adapted language models.

python benchmarks/adaptation.py topics configs/zh-en/names.yaml
python benchmarks/adaptation.py related configs/zh-en/names.yaml MODEL/weights.json
"""

import logging
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer
from numpy.typing import NDArray

from namt_core.config.loading import load_config
from namt_core.corpus import Reference
from namt_core.executor import create_executor
from namt_core.model import Model
from namt_core.preprocessing import prepare_document
from namt_core.ragged import Ragged
from namt_core.search.ngram_table import Mixture
from namt_core.significance import compare
from namt_core.text import Document
from namt_core.training import build_training_data
from namt_core.training.planner import plan_model_stages
from namt_core.training.stage_cache import StageCache
from namt_core.vocabulary import Vocabulary, hash_word
from namt_core.weights import LENGTH, Weights
from namt_toolkit.cli_options import SetOption
from namt_toolkit.corpora.document_ids import iter_document_ranges
from namt_toolkit.corpora.evaluation_sets import read_evaluation_set
from namt_toolkit.lm.state import LmState

app = typer.Typer()
TuneDocuments = list[tuple[Document, list[Reference]]]

WMT, ARTICLES = "corpora: [news-docs, news]", "corpora: [us-news, reuters-c50]"
ORACLE_SUFFIX = "reference names"
VARIANTS = {
    "none": None,
    "articles, names": f"use: related, {ARTICLES}",
    "articles, words": f"use: related, {ARTICLES}, terms: words",
    "articles, random": f"use: related, {ARTICLES}, terms: random",
    f"articles, {ORACLE_SUFFIX}": f"use: related, {ARTICLES}",
    "WMT, names": f"use: related, {WMT}",
    "WMT, words": f"use: related, {WMT}, terms: words",
    "WMT, random": f"use: related, {WMT}, terms: random",
    "WMT, static": f"use: ngram, {WMT}, order: 4, name_classes: 5",
}
LM_FRACTION, INTERPOLATION_WEIGHT, NBEST_SIZE = 0.3, 0.2, 20


@app.command("topics")
def compare_topic_counts(config: Path, counts: str = "[10, 25, 50, 100]", lda: bool = True) -> None:
    """Log each analyzer's perplexity at each number of topics, as training does."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("namt").setLevel(logging.INFO)
    analyzers = ["cluto, terms: names", "cluto, terms: words", "random"]
    for analyzer in analyzers + ["lda, terms: names", "lda, terms: words"] * lda:
        print(analyzer, flush=True)
        overrides = [f"topics={{use: {analyzer}, k: {counts}}}"]
        build_training_data(load_config(config, overrides), ["topics"])


def load_variant(config_path: Path, overrides: list[str], variant: str | None) -> Model:
    added = [f"language_models.adapted={{{variant}}}"] if variant else []
    config = load_config(config_path, [*overrides, *added])
    directories = StageCache().run_all(plan_model_stages(config), create_executor())
    return Model(config, {slot: path for slot, path in directories.items() if path})


def make_oracle(model: Model, documents: TuneDocuments) -> Callable[[Document], Mixture]:
    """Return a replacement for `estimate_mixture` that queries with the references' names."""
    lm, tokenize = model.get_component("language_model.adapted"), model.target_tokenizer.tokenize
    queries = {
        id(document): Counter(t.word for r in references for n in r.names for t in tokenize(n.text))
        for document, references in documents
    }
    return lambda d: lm.estimate_from_scores(lm.collection.score_documents(queries[id(d)]))


def compute_perplexity(model: Model, documents: TuneDocuments) -> float:
    """Interpolate the config's models equally, then with the added one. Skip unknown words."""
    models, tokenize = dict(model.get_components("language_model")), model.target_tokenizer.tokenize
    added, scores = models.pop("adapted", None), []
    directories = [model.directories[f"language_model.{name}"] for name in models]
    known_keys = np.concatenate([Vocabulary.load(path, "vocabulary").keys for path in directories])
    weight = (1 - INTERPOLATION_WEIGHT if added else 1) / len(models)
    static = tuple((lm.mixture(None)[0][0], weight) for lm in models.values())
    for document, references in documents:
        mixture = static + (
            ((added.mixture(document)[0][0], INTERPOLATION_WEIGHT),) if added else ()
        )
        rows = [[hash_word(token.word) for token in tokenize(r.texts[0])] for r in references]
        keys = Ragged.from_rows(rows, np.int64)
        is_known = np.insert(np.isin(keys.values, known_keys), keys.offsets[1:], True)
        scores.append(LmState([(mixture, 1.0)]).score_each_word(keys).values[is_known])
    return float(np.exp(-np.concatenate(scores).mean()))


def decode_statistics(model: Model, weights: Weights, documents: TuneDocuments) -> NDArray:
    """Return the first metric's statistics per sentence, at the lists' best length weight."""
    dense = weights.dense
    if "adapted" in model.config.language_models:
        lm_weights = {name: weight for name, weight in dense.items() if name.startswith("lm.")}
        dense = dense | {name: weight * (1 - LM_FRACTION) for name, weight in lm_weights.items()}
        dense["lm.adapted"] = LM_FRACTION * sum(lm_weights.values())
        dense[LENGTH] += dense["lm.adapted"]  # A small model costs about 1 nat more per word.
    searcher = model.engine.create_searcher(replace(weights, dense=dense))
    metric, shifts = model.config.tuning.metrics[0].create(), np.linspace(-0.6, 0.6, 13)
    statistics = []
    for document, references in documents:
        for sentence in document.sentences:
            nbest = searcher.search(document, sentence, NBEST_SIZE, explain=False)
            rows = (nbest.scores + shifts[:, None] * nbest.word_ids.lengths).argmax(1)
            distinct, indices = np.unique(rows, return_inverse=True)
            texts = ["".join(model.writer.write(nbest.words(row))).strip() for row in distinct]
            statistics.append(metric.statistics(texts, references[sentence.line_index])[indices])
    by_shift = np.array(statistics).swapaxes(0, 1)
    return by_shift[metric.score(by_shift.sum(1)).argmax()]


@app.command("related")
def compare_queries(
    config: Path, weights: Path, only: str = "", overrides: SetOption = None
) -> None:
    """Give each variant a fixed fraction of the LM weight. `only` lists labels, split at `;`."""
    model = load_variant(config, overrides or [], None)
    assert model.config.data.tune is not None
    tune = read_evaluation_set(model.config.data.tune, model.config)
    documents = [
        (
            prepare_document(model, tune.source[lines.start : lines.stop], split=False),
            tune.references[lines.start : lines.stop],
        )
        for lines in iter_document_ranges(tune.documents, len(tune.source))
    ]
    metric, results = model.config.tuning.metrics[0].create(), {}
    for label in only.split(";") if only else VARIANTS:
        model = load_variant(config, overrides or [], VARIANTS[label])
        if label.endswith(ORACLE_SUFFIX):
            lm = model.get_component("language_model.adapted")
            lm.estimate_mixture = make_oracle(model, documents)
        perplexity, start_time = compute_perplexity(model, documents), time.process_time()
        results[label] = decode_statistics(model, Weights.load(weights), documents)
        score, seconds = metric.score(results[label].sum(0)), time.process_time() - start_time
        print(f"{label}: perplexity {perplexity:.1f}, BLEU {score:.2f}, {seconds:.0f} CPU-s")
    for label, statistics in results.items():
        for control in ("none", f"{label.partition(',')[0]}, random"):
            if control != label and control in results:
                print(f"{label} against {control}: {compare(metric, results[control], statistics)}")


if __name__ == "__main__":
    app()
