"""The `names` reranker, whose features come from the name checker."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.errors import NamtError
from namt_core.hypotheses import Hypotheses
from namt_core.model import Model
from namt_core.plugin import Settings
from namt_core.text import Document
from namt_plugins.checkers.names.error_classification import classify_match
from namt_plugins.checkers.names.expected_translations import TranslationLookup
from namt_plugins.checkers.names.language import Language
from namt_plugins.checkers.names.line_pair import MatchType
from namt_plugins.checkers.names.matching import LineMatcher
from namt_plugins.checkers.names.source import SourceLine, SourceReader
from namt_plugins.checkers.names.target import TargetLine


class NameReranker:
    """Scores hypotheses by the summed confidence of their name errors and exact matches."""

    weights: Mapping[str, float] = {"names.faults": -2.0, "names.exact": 1.0}

    def __init__(self, settings: Settings) -> None:
        pass

    def load(self, model_directory: Path, model: Model) -> None:
        if model.tagger is None:
            raise NamtError(
                "The reranker 'names' needs a tagger. Add a names section to the config."
            )
        self._language = Language(model.config.target.language)
        lookup = TranslationLookup(model, self._language)
        self._reader = SourceReader(model.source_tokenizer, model.tagger, lookup)

    def score(self, document: Document, candidates: Sequence[Hypotheses]) -> list[NDArray]:
        lines, names = [], []
        for sentence in document.sentences:
            start = sentence.tokens[0].start
            lines.append(sentence.line[start : sentence.tokens[-1].end])
            names.append(
                [n._replace(start=n.start - start, end=n.end - start) for n in sentence.names]
            )
        return [
            np.array(
                [self._compute_features(line, hypotheses, row) for row in range(len(hypotheses))]
            ).reshape(-1, 2)
            for line, hypotheses in zip(
                self._reader.read(lines, names, None), candidates, strict=True
            )
        ]

    def _compute_features(
        self, source: SourceLine, hypotheses: Hypotheses, row: int
    ) -> tuple[float, float]:
        if not source.mentions:
            return 0.0, 0.0
        # Hypotheses are only partly cased, so compare them in lowercase.
        text = " ".join(word.text for word in hypotheses.words(row)).lower()
        line = LineMatcher(source, TargetLine(text, self._language))
        error_score = sum(
            v.confidence for match in line.matches if (v := classify_match(match, line))
        )
        return error_score, sum(
            m.mention.confidence for m in line.matches if m.match_type is MatchType.EXACT
        )
