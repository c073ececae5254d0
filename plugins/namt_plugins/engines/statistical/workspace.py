"""The weighted language models of a searcher, and a pool of query caches."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from namt_core.contracts import LanguageModel
from namt_core.errors import NamtError
from namt_core.ragged import Ragged
from namt_core.search.compiled_lm import CompiledLm
from namt_core.search.ngram_table import Mixture, NgramTable
from namt_core.text import Document
from namt_toolkit.kernels.read_ahead import MIN_NGRAM_TABLE_BYTES, advise_random_access
from namt_toolkit.lm.compiled_call import compile_score_word
from namt_toolkit.lm.fallback import compute_fallback_fractions
from namt_toolkit.lm.state import SCORING_CAPACITY, SEARCH_CAPACITY, LmState, WeightedModels


class Workspace:
    """The query caches of one search. Not thread-safe."""

    def __init__(self, background: WeightedModels) -> None:
        self.background = LmState(background, SEARCH_CAPACITY)
        """The unadapted models, under which rules are ranked once for all documents."""
        self._states: dict[str, LmState] = {}

    def get_search_state(self, models: WeightedModels) -> LmState:
        """Return the state for searching with `models`, reusing its cache if possible."""
        if models == self.background.models:
            return self.background
        return self._get_state("", models, SEARCH_CAPACITY)

    def get_feature_state(self, name: str, mixture: Mixture) -> LmState:
        """Return the state that computes the unweighted LM feature `name`."""
        return self._get_state(name, [(mixture, 1.0)], SCORING_CAPACITY)

    def _get_state(self, name: str, models: WeightedModels, capacity: int) -> LmState:
        if name not in self._states:
            self._states[name] = LmState(models, capacity)
        return self._states[name].use(models)


class LanguageModels:
    """Language models and their weights, both keyed by feature name."""

    def __init__(self, models: Mapping[str, LanguageModel], weights: Mapping[str, float]) -> None:
        self._models, self._weights = models, weights
        mixtures = {name: _get_mixture(name, lm, None) for name, lm in models.items()}
        self._fallback_fractions = compute_fallback_fractions(
            {name: weights[name] for name, lm in models.items() if not lm.adaptive}
        )
        # Training creates a searcher, so a function that does not compile is reported there.
        for mixture in mixtures.values():
            for member, _ in mixture:
                if isinstance(member, CompiledLm):
                    compile_score_word(member)
                else:
                    advise_random_access(member.entries, MIN_NGRAM_TABLE_BYTES)
        self._idle_workspaces: list[Workspace] = []

    def get_mixtures(self, document: Document | None) -> dict[str, Mixture]:
        """Return each model's mixture, which is empty if an adaptive model falls back."""
        return {name: _get_mixture(name, lm, document) for name, lm in self._models.items()}

    def apply_weights(self, mixtures: Mapping[str, Mixture]) -> WeightedModels:
        """Pair mixtures with feature weights, merging equal mixtures and dropping zero weights."""
        weights: dict[Mixture, float] = {}
        for name, mixture in mixtures.items():
            for member, fraction in ({name: 1.0} if mixture else self._fallback_fractions).items():
                key = mixtures[member]
                weights[key] = weights.get(key, 0.0) + fraction * self._weights[name]
        return [item for item in weights.items() if item[1]] or [(next(iter(weights)), 0.0)]

    def score_features(
        self, workspace: Workspace, mixtures: Mapping[str, Mixture], keys: Ragged
    ) -> Iterator[tuple[str, NDArray]]:
        """Yield each feature's name and its unweighted scores for the sentences `keys`."""
        scores = {
            name: workspace.get_feature_state(name, mixture).score_sentences(keys)
            for name, mixture in mixtures.items()
            if mixture
        }
        yield from scores.items()
        for name in mixtures.keys() - scores.keys():
            yield name, np.sum([f * scores[n] for n, f in self._fallback_fractions.items()], axis=0)

    @contextmanager
    def acquire_workspace(self) -> Iterator[Workspace]:
        """Take a workspace from the pool, or create one. It is discarded after an exception."""
        try:
            workspace = self._idle_workspaces.pop()
        except IndexError:
            workspace = Workspace(self.apply_weights(self.get_mixtures(None)))
        yield workspace
        self._idle_workspaces.append(workspace)


def _get_mixture(feature_name: str, lm: LanguageModel, document: Document | None) -> Mixture:
    """Return `lm.mixture(document)` as a tuple, or raise `NamtError` if it is not a mixture."""
    result = lm.mixture(document)
    pairs = tuple(result) if isinstance(result, Iterable) else (result,)
    method = f"{type(lm).__name__}.mixture (feature '{feature_name}')"
    if not all(map(_is_weighted_member, pairs)):
        raise NamtError(
            f"{method} must return a tuple of (NgramTable or CompiledLm, weight) pairs, "
            f"such as ((table, 1.0),). It returned {result!r:.100}."
        )
    if not pairs and not lm.adaptive:
        raise NamtError(f"{method} returned an empty mixture, which requires adaptive = True.")
    return pairs


def _is_weighted_member(pair: Any) -> bool:
    return (
        isinstance(pair, tuple)
        and len(pair) == 2
        and isinstance(pair[0], NgramTable | CompiledLm)
        and isinstance(pair[1], Real)
    )
