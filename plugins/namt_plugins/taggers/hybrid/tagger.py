"""The `hybrid` tagger."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from namt_core.contracts import Tokenizer
from namt_core.errors import NamtError
from namt_core.model import Model
from namt_core.progress import log
from namt_core.text import NAME_TYPES, LanguageSide, Name, NameType
from namt_core.training_data import TrainingData
from namt_plugins.taggers.hybrid import HybridSettings
from namt_plugins.taggers.hybrid.models import ClassModels
from namt_plugins.taggers.hybrid.words import extract_tagged_names, segment_line, tag_words
from namt_toolkit.alignment.projection import SIDES
from namt_toolkit.names.annotations import AnnotatedLine, compute_name_f1, read_annotations

_POS_WEIGHT_GRID = (0.5, 0.0, 0.25, 0.75, 1.0, 1.5, 2.0, 2.8, 4.0)
"""Candidate values of lambda. The earliest wins a tie."""
_HELD_OUT_BLOCK, _HELD_OUT_INTERVAL = 20, 10
"""Lines are held out in blocks, because adjacent lines share names."""
_TUNED_FILE = "tuned.json"


class HybridTagger:
    """Tags each language that has annotated text with class-based trigram models."""

    def __init__(self, settings: HybridSettings) -> None:
        self._settings = settings
        self._estimator = settings.language_model.create()

    def train(self, data: TrainingData, directory: Path) -> None:
        """Estimate the models and tune lambda for each annotated side."""
        encoding, tagged = data.config.data.encoding, self._settings.source_tagged
        for side in SIDES:
            files = getattr(self._settings, f"{side}_labels")
            if rows := [row for file in files for row in read_annotations(file.path, encoding)]:
                extra_names = (
                    list(extract_tagged_names(tagged, encoding))
                    if tagged and side == "source"
                    else []
                )
                tokenizer = getattr(data.model, f"{side}_tokenizer")
                self._train_side(rows, extra_names, tokenizer, directory / side)

    def _train_side(
        self,
        rows: list[AnnotatedLine],
        extra_names: list[tuple[NameType, str]],
        tokenizer: Tokenizer,
        directory: Path,
    ) -> None:
        lines = [list(segment_line(row, tokenizer)) for row in rows]
        held_out = {i for i in range(len(rows)) if i // _HELD_OUT_BLOCK % _HELD_OUT_INTERVAL == 1}
        training_lines = [line for index, line in enumerate(lines) if index not in held_out]
        models = ClassModels.estimate(training_lines, extra_names, self._estimator)
        tuned = self._tune_pos_weight(
            models, [rows[index] for index in sorted(held_out)], tokenizer
        )
        directory.mkdir()
        ClassModels.estimate(lines, extra_names, self._estimator).save(directory)
        (directory / _TUNED_FILE).write_text(json.dumps(tuned), "utf-8")

    def _tune_pos_weight(
        self, models: ClassModels, rows: list[AnnotatedLine], tokenizer: Tokenizer
    ) -> tuple[float, dict[str, float]]:
        """Return the lambda with the best F1, and each type's precision, used as confidence."""
        words = [tag_words(row.text, tokenizer) for row in rows]
        configured_weight = self._settings.pos_weight
        predictions = {
            pos_weight: [models.find_names(line, pos_weight) for line in words]
            for pos_weight in (
                _POS_WEIGHT_GRID if configured_weight is None else [configured_weight]
            )
        }
        scores = {
            pos_weight: compute_name_f1(rows, names) for pos_weight, names in predictions.items()
        }
        pos_weight = max(scores, key=scores.__getitem__)
        curve = ", ".join(
            f"{pos_weight}: {score:.1f}" for pos_weight, score in sorted(scores.items())
        )
        log.info("The hybrid tagger's held-out F1 by lambda: %s", curve)
        outcomes = [
            (name.type, name in row.names)
            for row, names in zip(rows, predictions[pos_weight], strict=True)
            for name in names
        ]
        return pos_weight, {
            name_type: (outcomes.count((name_type, True)) + 1)
            / (sum(t == name_type for t, _ in outcomes) + 2)
            for name_type in NAME_TYPES
        }

    def load(self, directory: Path, model: Model) -> None:
        """Load the models of the trained sides."""
        self._sides: dict[LanguageSide, tuple[Any, ...]] = {
            side: (
                getattr(model, f"{side}_tokenizer"),
                ClassModels.load(directory / side),
                *json.loads((directory / side / _TUNED_FILE).read_bytes()),
            )
            for side in SIDES
            if (directory / side).exists()
        }

    def tag(self, lines: Sequence[str], side: LanguageSide) -> list[list[Name]]:
        """Return each line's names. Raise `NamtError` if `side` was not trained."""
        if side not in self._sides:
            raise NamtError(
                f"The hybrid tagger was trained without labeled {side} text. "
                f"Set names.tagger.{side}_labels and retrain."
            )
        tokenizer, models, pos_weight, precision = self._sides[side]
        predictions = (models.find_names(tag_words(line, tokenizer), pos_weight) for line in lines)
        return [
            [name._replace(confidence=precision[name.type]) for name in row] for row in predictions
        ]
