"""Costs for rules that break a pair of quotation marks or brackets."""

from namt_core.contracts import FeatureFunction
from namt_core.plugin import Registrar, hookimpl


@hookimpl
def namt_register_feature_functions(register: Registrar[FeatureFunction]) -> None:
    """Register the `paired_marks` feature function."""
    register(
        "paired_marks",
        "namt_plugins.feature_functions.paired_marks.feature:PairedMarks",
        "Keeps quotation marks and brackets paired, and around the same words.",
    )
