"""Tuning step 3: the sparse weights, with the dense weights fixed.

Thousands of weights can overfit a small tune set completely, so the training score is
uninformative. Each fold is decoded with weights trained on the other folds, and only that
held-out score is used.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse import hstack

from namt_core.progress import log
from namt_core.weights import SparseWeights, Weights
from namt_plugins.stages.tuning.cross_validation import (
    assign_folds,
    average_fold_weights,
    cross_validate,
)
from namt_plugins.stages.tuning.session import Trial, TuningSession

_DENSE_IN_SAMPLE_BIAS = 0.01
"""The dense weights were fitted on every fold, and any other weights lose that advantage. It is
about this fraction of the score, so a smaller held-out loss is no reason to reject them."""


def tune(session: TuningSession, weights: Weights) -> Weights:
    """Return `weights` with cross-validated sparse weights, if they improve the held-out score."""
    settings, weights = session.settings.sparse, session.fill_missing_weights(weights)
    documents = np.array([item.document_index for item in session.items])
    folds = assign_folds(documents, settings.folds)
    if not folds.any():
        log.warning("Sparse features get no weights: the tune set needs two documents or more.")
        return weights

    def run_trial(_: Weights, rng: Generator) -> Trial | None:
        accumulator = session.accumulator
        names = sorted({name for sentence in accumulator.sentences for name in sentence.sparse})
        if not names:
            return None
        keys, matrices = zip(*map(accumulator.build_sparse_matrix, names), strict=True)
        lists = replace(
            accumulator.build_lists(session.objective, weights.dense, free_names=[]),
            features=hstack(matrices, format="csr"),
            lengths=np.concatenate([sentence.lengths for sentence in accumulator.sentences]),
        )
        vectors = cross_validate(lists, documents, folds, settings, rng, session.executor)
        if not vectors.any():
            return None
        columns = dict(zip(names, keys, strict=True))
        held_out = [
            session.decode_items(
                _unpack_weights(weights, vector, columns),
                item_indices=np.flatnonzero(folds == fold).tolist(),
            )
            for fold, vector in enumerate(vectors)
        ]
        totals = np.sum([trial.totals for trial in held_out], axis=0)
        return Trial(
            _unpack_weights(weights, average_fold_weights(vectors, lists), columns), totals
        )

    tuned = session.optimize_weights(
        lambda: session.decode_items(weights),
        run_trial,
        settings.iterations,
        in_sample_bias=_DENSE_IN_SAMPLE_BIAS,
    )
    if count := sum(len(sparse_weights.keys) for sparse_weights in tuned.sparse.values()):
        log.info(
            "%s sparse features have weights. The scores above are on held-out folds.", f"{count:,}"
        )
    else:
        log.info("Sparse features gain nothing on held-out folds, so they get no weights.")
    return tuned


def _unpack_weights(weights: Weights, vector: NDArray, columns: dict[str, NDArray]) -> Weights:
    """Split `vector` among the feature functions in `columns`, dropping zero weights."""
    sparse = {}
    for name, keys in columns.items():
        values, vector = np.split(vector, [len(keys)])
        sparse[name] = SparseWeights(keys[values != 0], values[values != 0])
    return replace(weights, sparse=sparse)
