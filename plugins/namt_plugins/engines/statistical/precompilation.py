"""Compiles the search kernels by translating one word with a minimal model."""

from types import SimpleNamespace
from typing import Any

import numba
import numpy as np

from namt_core.config.schema import Config
from namt_core.files import get_kernel_directory
from namt_core.kernel_key import compute_kernel_key
from namt_core.model import Model
from namt_core.plugin import Kind
from namt_core.ragged import Ragged
from namt_core.search.ngram_table import NgramTable
from namt_core.search.rule_table import RuleTable
from namt_core.text import Document, Sentence, Token
from namt_core.vocabulary import FIRST_WORD, Vocabulary
from namt_core.weights import Weights
from namt_plugins.engines.statistical.sentence_decoder import SentenceDecoder
from namt_toolkit.search.ranking import sort_and_prune_options
from namt_toolkit.search.rule_features import quantize_features

_WORD = "a"


def needs_compilation() -> bool:
    """Return whether the disk cache lacks a kernel that every search calls."""
    if numba.config.DISABLE_JIT:
        return False
    return not (get_kernel_directory() / compute_kernel_key(sort_and_prune_options)).exists()


def compile_search_kernels(config: Config) -> None:
    """Call the kernels of the decoder of `config`, with the argument types of a trained model."""
    sentence = Sentence(_WORD, 0, [Token(_WORD, 0, 1)])
    searcher = SentenceDecoder(_MinimalModel(config), Weights())
    searcher.search(Document([_WORD], [sentence]), sentence, size=2)


class _MinimalModel(Model):
    """The decoder of `config`, one rule and an empty language model."""

    def __init__(self, config: Config) -> None:
        super().__init__(config, {})
        # These shadow cached properties. Without an engine, no rule filter is applied.
        vars(self).update(rules=_create_rule_table(), proposers=[], engine=None)

    def get_components(self, kind: Kind) -> dict[str, Any]:
        mixture = ((NgramTable.empty(1, order=3), 1.0),)
        language_model = SimpleNamespace(adaptive=False, mixture=lambda document: mixture)
        return {"main": language_model} if kind == "language_model" else {}


def _create_rule_table() -> RuleTable:
    vocabulary, symbols = Vocabulary([_WORD]), Ragged.from_rows([[FIRST_WORD]])
    return RuleTable(
        vocabulary,
        vocabulary,
        sources=symbols,
        group_offsets=np.array([0, 1], np.int64),
        targets=symbols,
        links=np.ones(1, np.uint16),
        name_types=np.zeros(1, np.uint8),
        counts=np.ones(1, np.float32),
        features=quantize_features(np.zeros((1, 2), np.float32), np.zeros((1, 2), np.uint8)),
        weights={"first": 0.0, "second": 0.0},
    )
