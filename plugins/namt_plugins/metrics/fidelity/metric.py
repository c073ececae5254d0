"""The `fidelity` metric."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Reference
from namt_core.errors import NamtError
from namt_core.metrics import divide_or_zero
from namt_plugins.metrics.fidelity import FidelitySettings
from namt_toolkit.facts.line_facts import (
    FactLanguage,
    Facts,
    count_missing_facts,
    extract_facts,
)
from namt_toolkit.facts.word_classes import find_language

COLUMNS = tuple(product(("lost", "added"), ("numbers", "currencies", "negations")))
"""The error counts in the statistics. The last column, after these, counts lines."""


class Fidelity:
    """The number of facts that are lost or added, per 100 lines."""

    higher_is_better = False
    needs_references = False

    def __init__(self, settings: FidelitySettings) -> None:
        self._scored_columns = [
            column
            for column, (error, fact) in enumerate(COLUMNS)
            if settings.errors in ("all", error) and settings.facts in ("all", fact)
        ]

    def see_references(self, references: Sequence[Reference]) -> None:
        """Raise `NamtError` before any work if the source or a language is missing."""
        for reference in references[:1]:
            _get_source_and_language(reference)

    def statistics(self, hypotheses: Sequence[str], reference: Reference) -> NDArray:
        """Return float64[len(hypotheses), len(COLUMNS) + 1]."""
        source, language = _get_source_and_language(reference)
        rows = [
            (*count_missing_facts(source, target), *count_missing_facts(target, source), 1)
            for target in (extract_facts(language, text) for text in hypotheses)
        ]
        return np.array(rows, float).reshape(len(hypotheses), len(COLUMNS) + 1)

    def score(self, totals: NDArray) -> NDArray:
        return 100 * divide_or_zero(totals[..., self._scored_columns].sum(axis=-1), totals[..., -1])

    def details(self, totals: NDArray) -> dict[str, float]:
        return {" ".join(COLUMNS[column]): float(totals[column]) for column in self._scored_columns}


def _get_source_and_language(reference: Reference) -> tuple[Facts, FactLanguage]:
    """Return the facts of the source line, and the target language."""
    if reference.source is None:
        raise NamtError("The metric 'fidelity' needs the source text. Add --source FILE.")
    if reference.languages is None:
        raise NamtError(
            "The metric 'fidelity' cannot tell the two languages from their scripts. "
            "Add them, as in --languages zh:en."
        )
    source_code, target_code = reference.languages
    return _extract_source_facts(source_code, reference.source), _require_language(target_code)


@lru_cache(maxsize=1 << 12)
def _extract_source_facts(code: str, text: str) -> Facts:
    return extract_facts(_require_language(code), text)


@cache
def _require_language(code: str) -> FactLanguage:
    language = find_language(code)
    if not isinstance(language, FactLanguage):
        raise NamtError(
            f"The metric 'fidelity' has no word classes or number parser for the language "
            f"'{code}'. Install a language plugin for it, or use another metric."
        )
    return language
