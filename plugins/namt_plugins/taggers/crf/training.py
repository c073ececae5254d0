"""Co-training: fit one language on labels, the other on projections, then the first again."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from namt_core.progress import log
from namt_core.ragged import compute_offsets
from namt_core.text import NAME_TYPES, LanguageSide
from namt_core.training_data import TrainingData
from namt_plugins.taggers.crf import BilingualSettings, partial_labels
from namt_plugins.taggers.crf.corpus_statistics import collect_statistics
from namt_plugins.taggers.crf.features import extract_features
from namt_plugins.taggers.crf.language import LanguageTagger
from namt_plugins.taggers.crf.optimization import Examples, train_crf
from namt_plugins.taggers.crf.sample import ProjectionSample
from namt_plugins.taggers.crf.units import Units
from namt_toolkit.alignment.projection import OTHER_SIDE, SIDES
from namt_toolkit.garbage_collection import defer_garbage_collection
from namt_toolkit.names.annotations import AnnotatedLine, TaggedCorpus, read_annotations
from namt_toolkit.names.capitalization import read_cues, tag_capitalized_names

_LABELED_THRESHOLD, _UNLABELED_THRESHOLD = 0.4, 0.25
"""Minimum confidence for projection. It is lower onto an unlabeled side, to increase recall."""


class Trainer:
    """Trains the taggers of both languages."""

    def __init__(self, settings: BilingualSettings, data: TrainingData) -> None:
        self._settings, self._data = settings, data
        self._annotations = {
            side: [
                row
                for file in getattr(settings, f"{side}_labels")
                for row in read_annotations(file.path, data.config.data.encoding)
            ]
            for side in SIDES
        }
        self._tokenizers = {side: getattr(data.model, f"{side}_tokenizer") for side in SIDES}
        self._statistics = collect_statistics(data.text, data.links)
        self._sample = ProjectionSample(data.text, data.links, settings.projected_pairs, data.seed)

    @defer_garbage_collection()
    def train(self) -> dict[LanguageSide, LanguageTagger]:
        """Return the trained tagger of each side."""
        if not any(self._annotations.values()):
            self._seed_target()
        first: LanguageSide = "target" if self._annotations["target"] else "source"
        second = OTHER_SIDE[first]
        taggers = {first: self._train_side(first, None)}
        taggers[second] = self._train_side(second, taggers[first])
        # An unlabeled side learned only from the first, so projecting back adds nothing.
        if self._annotations[second]:
            taggers[first] = self._train_side(first, taggers[second])
        return taggers

    def _seed_target(self) -> None:
        log.info(
            "The tagger has no labeled files, so it is seeded from capitalization and cue words."
        )
        lines = self._sample.get_lines("target")
        cues = read_cues(self._settings.cues, self._data.config.target.language)
        self._annotations["target"] = list(
            map(AnnotatedLine, lines, tag_capitalized_names(lines, cues))
        )

    def _train_side(self, side: LanguageSide, teacher: LanguageTagger | None) -> LanguageTagger:
        weak = [self._build_projected_examples(side, teacher)] if teacher else []
        if side == "source" and self._settings.source_tagged:
            weak.append(self._build_pos_examples(self._settings.source_tagged))
        crf = train_crf(
            self._build_exact_examples(side), weak, self._settings.epochs, self._data.seed
        )
        return LanguageTagger(self._tokenizers[side], self._statistics[side], crf)

    def _extract_features(self, lines: Sequence[str], side: LanguageSide) -> tuple[Units, NDArray]:
        return extract_features(lines, self._tokenizers[side], self._statistics[side])

    def _build_exact_examples(self, side: LanguageSide) -> Examples:
        rows = self._annotations[side]
        units, columns = self._extract_features([row.text for row in rows], side)
        labels = np.full(len(columns), partial_labels.EXACT, np.uint8)
        partial_labels.mark_names(labels, units, [row.names for row in rows], partial_labels.EXACT)
        return Examples(columns, labels, units.offsets)

    def _build_projected_examples(self, side: LanguageSide, teacher: LanguageTagger) -> Examples:
        sample = self._sample
        threshold = _LABELED_THRESHOLD if self._annotations[side] else _UNLABELED_THRESHOLD
        teacher_names = teacher.tag(sample.get_lines(OTHER_SIDE[side]), threshold)
        units, columns = self._extract_features(sample.get_lines(side), side)
        side_text = getattr(sample.text, side)
        token_starts = units.line_starts[side_text.words.row_of_value] + side_text.spans[:, 0]
        is_uncapitalized = sample.mark_uncapitalized_links(side)[
            units.find_covering_spans(token_starts)
        ]
        labels = np.where(
            is_uncapitalized, partial_labels.LINKED_TO_UNCAPITALIZED, partial_labels.UNKNOWN
        ).astype(np.uint8)
        partial_labels.mark_names(
            labels, units, sample.project_names(teacher_names, side), partial_labels.PROJECTED
        )
        return Examples(columns, labels, units.offsets)

    def _build_pos_examples(self, corpus: TaggedCorpus) -> Examples:
        label_by_tag = {
            t: partial_labels.NAME_WORD + NAME_TYPES.index(n) for t, n in corpus.names.items()
        }
        lines, lengths, labels = [], [], []
        for sentence in corpus.sentences(self._data.config.data.encoding):
            lines.append("".join(word for word, _ in sentence))
            lengths += [len(word) for word, _ in sentence]
            lengths[-1] += 1
            labels += [label_by_tag.get(tag, partial_labels.NON_NAME_WORD) for _, tag in sentence]
        units, columns = self._extract_features(lines, "source")
        words = units.find_covering_spans(compute_offsets(lengths))
        return Examples(columns, np.array(labels, np.uint8)[words], units.offsets)
