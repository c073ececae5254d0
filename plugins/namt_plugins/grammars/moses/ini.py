"""moses.ini, and the glue grammar."""

import math
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from namt_core.model import Model
from namt_core.weights import LENGTH, UNKNOWN_FEATURE
from namt_plugins.grammars.moses.entries import InputSentence
from namt_plugins.grammars.moses.grammar import ORIENTATIONS
from namt_plugins.grammars.moses.tables import OTHER_WEIGHT
from namt_toolkit.search.feature_set import FeatureSet

GLUE, DISTORTION = "glue", "distortion"
TABLE, REORDERING_TABLE, GLUE_GRAMMAR, BINARY_TABLE = (
    "rule-table",
    "reordering-table",
    "glue-grammar",
    "rule-table.probing",
)

# The first score counts glued constituents. The second cancels the word penalty of <s> and </s>.
GLUE_RULES = f"""\
<s> [X] ||| <s> [S] ||| 1 {math.e} ||| 0-0 ||| 0
[X][S] </s> [X] ||| [X][S] </s> [S] ||| 1 {math.e} ||| 0-0 1-1 ||| 0
[X][S] [X][X] [X] ||| [X][S] [X][X] [S] ||| {math.e} 1 ||| 0-0 1-1 ||| 0
"""

_MOSES_UNKNOWN_SCORE = -100
_PROHIBITIVE_WEIGHT = 100.0
_UNLIMITED_SPAN = 10_000


class Arpa(NamedTuple):
    """An exported ARPA file, with its n-gram order and feature weight."""

    file: str
    order: int
    weight: float


@dataclass(frozen=True)
class Ini:
    """The contents of moses.ini."""

    model: Model
    features: FeatureSet
    directory: Path
    """The export directory, as written in the paths of moses.ini."""
    arpas: Sequence[Arpa]
    inputs: Sequence[InputSentence] | None
    unsupported: Sequence[str]

    @property
    def hierarchical(self) -> bool:
        """Whether the model uses the hierarchical decoder."""
        return GLUE in self.model.decoder.weights

    def render_text(self, binary: bool) -> str:
        """Return the file's text. With `binary`, it refers to the output of CreateProbingPT."""
        features = list(self._iter_features(binary))
        sections = {
            "input-factors": [0],
            **self._build_search_sections(),
            "feature": [f"{kind} name={name} {rest}".rstrip() for kind, name, rest, _ in features],
            "weight": [
                f"{name}= {' '.join(map(repr, weights))}" for _, name, _, weights in features
            ],
        }
        comments = [f"Scores of the table: {' '.join(self.model.rules.weights)} other"]
        comments += [f"First run: {self._format_binarize_command()}"] if binary else []
        comments += [f"Not exported: {description}" for description in self.unsupported]
        return "".join(f"# {comment}\n" for comment in comments) + "".join(
            f"\n[{name}]\n" + "".join(f"{line}\n" for line in lines)
            for name, lines in sections.items()
        )

    def _format_binarize_command(self) -> str:
        options = [
            "--input-pt",
            self.directory / TABLE,
            "--output-dir",
            self.directory / BINARY_TABLE,
        ]
        options += ["--num-scores", len(self.model.rules.weights) + 1, "--log-prob"]
        options += ["--scfg"] if self.hierarchical else []
        options += ["--num-lex-scores", ORIENTATIONS] if self.features.transition_columns else []
        return shlex.join(["CreateProbingPT", *map(str, options)])

    def _build_search_sections(self) -> Mapping[str, Sequence[object]]:
        settings = self.model.config.require_use("decoder").settings
        pop_limit = {"cube-pruning-pop-limit": [getattr(settings, "pop_limit", 1000)]}
        if self.hierarchical:
            return pop_limit | {
                "search-algorithm": [3],
                "mapping": ["0 T 0", "1 T 1"],
                "non-terminals": ["X"],
                "max-chart-span": [self.model.decoder.max_span, _UNLIMITED_SPAN],
            }
        widths = [filler.width for line in self.inputs or () for filler in line.fillers]
        return pop_limit | {
            "search-algorithm": [1],
            "mapping": ["0 T 0"],
            "distortion-limit": [getattr(settings, "distortion_limit", 6)],
            "max-phrase-length": [max([self.model.decoder.max_span, *widths])],
        }

    def _iter_features(self, binary: bool) -> Iterable[tuple[str, str, str, Sequence[float]]]:
        """Yield each Moses feature's type, name, parameters and weights."""
        dense, factors = self.features.weights.dense, "input-factor=0 output-factor=0"
        # With a filter, the proposals include namt's own rules for unknown words.
        unknown = (
            _PROHIBITIVE_WEIGHT if self.inputs else dense[UNKNOWN_FEATURE] / _MOSES_UNKNOWN_SCORE
        )
        yield "UnknownWordPenalty", "UnknownWordPenalty0", "", [unknown]
        yield "WordPenalty", "WordPenalty0", "", [-dense[LENGTH]]
        weights = [*(dense[name] for name in self.model.rules.weights), OTHER_WEIGHT]
        kind, file = ("ProbingPT", BINARY_TABLE) if binary else ("PhraseDictionaryMemory", TABLE)
        size = f"num-features={len(weights)} table-limit={self.model.decoder.rules_per_match}"
        yield kind, "TranslationModel0", f"path={self.directory / file} {size} {factors}", weights
        if self.hierarchical:
            glue = f"path={self.directory / GLUE_GRAMMAR} num-features=2 {factors}"
            yield "PhraseDictionaryMemory", "Glue0", glue, [dense[GLUE], -dense[LENGTH]]
        else:
            yield "Distortion", "Distortion0", "", [dense[DISTORTION]]
        if columns := self.features.transition_columns[:ORIENTATIONS]:
            source = "property-index=0" if binary else f"path={self.directory / REORDERING_TABLE}"
            model = f"type=wbe-msd-bidirectional-fe-allff num-features=6 {source} {factors}"
            weights = self.features.vector[columns].tolist()
            yield "LexicalReordering", "LexicalReordering0", model, weights
        for number, arpa in enumerate(self.arpas):
            parameters = f"path={self.directory / arpa.file} order={arpa.order} factor=0"
            yield "KENLM", f"LM{number}", parameters, [arpa.weight]
