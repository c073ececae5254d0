"""Preprocessing of the tune set, in which each line is one sentence."""

from collections.abc import Sequence
from typing import NamedTuple

from namt_core.corpus import EvaluationSet, Reference
from namt_core.errors import NamtError
from namt_core.limits import MAX_UNSPLIT_TOKENS
from namt_core.model import Model
from namt_core.preprocessing import prepare_document, tokenize_plain
from namt_core.progress import log
from namt_core.text import Document, Sentence
from namt_toolkit.corpora.document_ids import iter_document_ranges
from namt_toolkit.progress import track_progress


class TuningItem(NamedTuple):
    """A non-blank line of the tune set."""

    document_index: int
    sentence: Sentence
    reference: Reference


def prepare_tune_documents(tune_set: EvaluationSet, model: Model) -> list[Document]:
    """Tag and tokenize `tune_set` and run the proposers. Overlong lines get no sentence."""
    source = _clear_long_lines(tune_set.source, model)
    line_ranges = list(iter_document_ranges(tune_set.documents, len(source)))
    return [
        prepare_document(model, [source[line] for line in line_range], split=False)
        for line_range in track_progress(line_ranges, "Reading the tune set", len(line_ranges))
    ]


def list_tuning_items(tune_set: EvaluationSet, documents: Sequence[Document]) -> list[TuningItem]:
    """Pair each sentence of `documents` with its reference. Raise `NamtError` if there is none."""
    line_ranges = iter_document_ranges(tune_set.documents, len(tune_set.source))
    items = [
        TuningItem(index, sentence, tune_set.references[line_range[sentence.line_index]])
        for index, (document, line_range) in enumerate(zip(documents, line_ranges, strict=True))
        for sentence in document.sentences
    ]
    if not items:
        raise NamtError(
            "The tune set has only blank lines, or lines that are too long. "
            "Check that its source has one sentence on each line."
        )
    return items


def _clear_long_lines(lines: list[str], model: Model) -> list[str]:
    long_indices = {
        index
        for index, line in enumerate(lines)
        if len(tokenize_plain(line, model.source_tokenizer, False)) > MAX_UNSPLIT_TOKENS
    }
    if long_indices:
        log.warning(
            f"Tuning skips {len(long_indices):,} lines of over {MAX_UNSPLIT_TOKENS:,} tokens, "
            f"from line {min(long_indices) + 1} on."
        )
    return ["" if index in long_indices else line for index, line in enumerate(lines)]
