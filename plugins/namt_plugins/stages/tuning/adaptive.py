"""Tuning step 2: the weights of adaptive LMs, jointly with the other LMs and length."""

from dataclasses import replace

from numpy.random import Generator

from namt_core.weights import LENGTH, Weights
from namt_plugins.stages.tuning.dense import limit_lm_weight_step
from namt_plugins.stages.tuning.session import Trial, TuningSession
from namt_toolkit.search.feature_set import get_lm_feature_name

_INITIAL_FRACTION = 0.3
"""Initial fraction of each adaptive LM when `tuning.adaptive.method` is `tuner`."""


def tune(session: TuningSession, weights: Weights) -> Weights:
    """Return `weights` with the adaptive LM weights tuned by grid search or by the tuner."""
    models = {
        get_lm_feature_name(name): lm
        for name, lm in session.model.get_components("language_model").items()
    }
    adaptive_names = [name for name, lm in models.items() if lm.adaptive]
    lm_names = list(models)
    # In a model that is tuned again, the static LMs first take back the adaptive LMs' weight.
    adaptive_total = sum(weights.dense.get(name, 0.0) for name in adaptive_names)
    dense = session.fill_missing_weights(weights).dense
    if not dense.keys() >= models.keys():  # The engine does not use the language models.
        return weights
    dense = dense | dict.fromkeys(adaptive_names, 0.0)
    scale = 1 + adaptive_total / (sum(dense[name] for name in lm_names) or 1)
    weights = replace(weights, dense=dense | {name: dense[name] * scale for name in lm_names})
    for name in adaptive_names:
        if session.settings.adaptive.method == "grid":
            weights = _search_grid(session, weights, name, lm_names)
        else:
            weights = _interpolate_weights(weights, name, _INITIAL_FRACTION, lm_names)
    return (
        weights
        if session.settings.adaptive.method == "grid"
        else _run_tuner(session, weights, lm_names)
    )


def _interpolate_weights(
    weights: Weights, name: str, fraction: float, lm_names: list[str]
) -> Weights:
    """Assign `fraction` of the total LM weight to `name`.

    The total is preserved, so a grid search changes nothing wherever the adaptive LM falls back.
    """
    dense = weights.dense | {lm: weights.dense[lm] * (1 - fraction) for lm in lm_names}
    dense[name] = fraction * sum(weights.dense[lm] for lm in lm_names)
    return replace(weights, dense=dense)


def _search_grid(
    session: TuningSession, weights: Weights, name: str, lm_names: list[str]
) -> Weights:
    trials = []
    for fraction in session.settings.adaptive.grid:
        trials.append(
            session.decode_items(
                _interpolate_weights(weights, name, fraction, lm_names), nbest_size=1
            )
        )
        session.log_trial(f"fraction {fraction:g} for {name}", trials[-1])
    best = max(trials, key=session.score)
    session.log_trial("kept", best)
    return best.weights


def _run_tuner(session: TuningSession, weights: Weights, lm_names: list[str]) -> Weights:
    free_names = [name for name in (*lm_names, LENGTH) if name not in session.settings.frozen]

    def run_trial(best: Weights, rng: Generator) -> Trial | None:
        lists = session.accumulator.build_lists(session.objective, best.dense, free_names)
        for name, sparse_weights in best.sparse.items():
            keys, features = session.accumulator.build_sparse_matrix(name)
            lists = replace(lists, fixed=lists.fixed + features @ sparse_weights.lookup_keys(keys))
        proposed = limit_lm_weight_step(
            best.dense, session.propose_weights(lists, best.dense, free_names, rng), lm_names
        )
        return (
            None if proposed == best.dense else session.decode_items(replace(best, dense=proposed))
        )

    return session.optimize_weights(
        lambda: session.decode_items(weights), run_trial, session.settings.adaptive.iterations
    )
