"""Tunes feature weights: the last stages of training, and `namt tune`."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    """Register the tuning stages and `namt tune`."""
    return [
        Component(
            "stage",
            "tuning",
            "namt_plugins.stages.tuning.provider:TuningStages",
            "Tunes dense, sparse, adaptive and reranking weights.",
        ),
        Component(
            "command",
            "tune",
            "namt_plugins.stages.tuning.command:tune",
            "Tune a model again, or add a reranker or a language model to it.",
        ),
    ]
