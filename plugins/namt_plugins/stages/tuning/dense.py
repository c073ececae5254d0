"""Tuning step 1: the dense weights."""

from dataclasses import replace

from numpy.random import Generator

from namt_core.config.fields import InputFile
from namt_core.errors import NamtError, format_suggestion
from namt_core.weights import Weights
from namt_plugins.stages.tuning.session import Trial, TuningSession
from namt_toolkit.search.feature_set import STATIC_LM_WEIGHT, get_lm_feature_name


def tune(session: TuningSession, weights: Weights) -> Weights:
    """Return `weights` with all dense weights outside `tuning.frozen` tuned."""
    settings = session.settings
    dense = session.fill_missing_weights(weights).dense
    for name in settings.frozen:
        if name not in dense:
            raise NamtError(
                f"tuning.frozen: there is no feature '{name}'. {format_suggestion(name, dense)}"
            )
    free_names = [name for name in dense if name not in settings.frozen]
    # An engine that translates text has no LM features, even if the config has language models.
    configured_lms = map(get_lm_feature_name, session.model.config.language_models)
    lm_names = [name for name in configured_lms if name in dense]
    configured_weights = session.model.config.weights
    dense = dense | {
        n: w
        for n, w in _load_initial_weights(settings.start, dense).items()
        if n not in configured_weights
    }
    if lm_names and sum(dense[name] for name in lm_names) <= 0:
        raise NamtError(
            f"The weights of {', '.join(lm_names)} must add up to more than 0. "
            "Increase them in `weights`."
        )

    def decode_rescaled(dense: dict[str, float]) -> Trial:
        # Beam thresholds are in score units, so the weight scale must be constant. A frozen LM
        # weight already fixes the scale.
        scale = (
            STATIC_LM_WEIGHT / sum(dense[name] for name in lm_names)
            if lm_names and set(lm_names) <= set(free_names)
            else 1
        )
        return session.decode_items(
            replace(weights, dense=dense | {n: dense[n] * scale for n in free_names})
        )

    def run_trial(best: Weights, rng: Generator) -> Trial | None:
        lists = session.accumulator.build_lists(session.objective, best.dense, free_names)
        proposed = session.propose_weights(lists, best.dense, free_names, rng)
        return (
            None
            if proposed == best.dense
            else decode_rescaled(limit_lm_weight_step(best.dense, proposed, lm_names))
        )

    return session.optimize_weights(lambda: decode_rescaled(dense), run_trial, settings.iterations)


def _load_initial_weights(
    start: float | InputFile | None, dense: dict[str, float]
) -> dict[str, float]:
    if not isinstance(start, InputFile):
        return {} if start is None else dict.fromkeys(dense, start)
    try:
        loaded_weights = Weights.load(start.path).dense
        return {name: float(loaded_weights[name]) for name in dense if name in loaded_weights}
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise NamtError(
            f"tuning.start: {start} is not a model's weights.json. Set a valid path, or null."
        ) from error


def limit_lm_weight_step(
    old: dict[str, float], new: dict[str, float], lm_names: list[str]
) -> dict[str, float]:
    """Shorten the step from `old` to `new` so that the total LM weight at most halves."""
    before, after = (sum(weights[name] for name in lm_names) for weights in (old, new))
    if after >= before / 2:
        return new
    step_fraction = before / 2 / (before - after)
    return {name: old[name] + step_fraction * (new[name] - old[name]) for name in old}
