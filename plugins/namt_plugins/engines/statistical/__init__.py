"""The default engine: a grammar, a decoder, language models and feature functions."""

from namt_core import Component, Settings, hookimpl
from namt_core.config.schema import Config


class StatisticalSettings(Settings):
    """Settings of the `statistical` engine, which requires the config keys of its components."""

    preserve_facts: bool = True
    """Skip rules that add a number, currency, name, casualty or negation, or drop a negation."""

    def check(self, config: Config) -> None:
        for key in ("aligner", "decoder", "grammar", "language_models"):
            if not getattr(config, key):
                raise ValueError(f"the key '{key}' is missing. Add it")


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "engine",
            "statistical",
            "namt_plugins.engines.statistical.engine:StatisticalEngine",
            "Log-linear search over translation rules, with n-gram language models.",
            StatisticalSettings,
        ),
        Component(
            "stage",
            "fact_checks",
            "namt_plugins.engines.statistical.fact_checks:FactChecksStage",
            "Finds the rules that change a fact.",
        ),
    ]
