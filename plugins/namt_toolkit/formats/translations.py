"""JSONL and Moses output formats of `namt translate`."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

from namt_core.postprocessing import Translation
from namt_core.ragged import compute_offsets, concatenate_ranges
from namt_core.text import Token
from namt_toolkit.formats.escaping import escape_word
from namt_toolkit.formats.nbest import create_feature_template


def serialize_translation(translation: Translation) -> dict[str, Any]:
    """Return the JSON object of one translation."""
    return {
        "text": translation.text,
        "score": translation.score,
        "features": translation.features,
        "links": [{"source": source, "target": target} for source, target in translation.links],
        "names": [name._asdict() for name in translation.names],
    }


def build_line_record(
    index: int, translations: Sequence[Translation], with_nbest: bool
) -> dict[str, Any]:
    """Return the JSON object of zero-based line `index`: the best translation and the n-best."""
    best = translations[0]
    record = {"line": index + 1, "source": best.source, **serialize_translation(best)}
    if with_nbest:
        record["nbest"] = [serialize_translation(translation) for translation in translations]
    return record


def format_jsonl_line(index: int, translations: Sequence[Translation], with_nbest: bool) -> str:
    """Return `build_line_record` as one newline-terminated line of JSON."""
    # With long lists, the standard library's encoder takes as long as search.
    text = to_json(build_line_record(index, translations, with_nbest)).decode()
    for (
        separator
    ) in "\x85\u2028\u2029":  # JSON allows these bare, but many readers end a line at them.
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text + "\n"


def format_moses_lines(
    index: int, translations: Sequence[Translation], tokens: Sequence[Token]
) -> str:
    """Return Moses n-best lines. Links align `tokens` with the space-separated target words."""
    lines = []
    for translation, links in zip(translations, _format_links(translations, tokens), strict=True):
        features = translation.features
        values = _get_feature_template(tuple(features)) % tuple(features.values())
        text = escape_word(translation.text)
        lines.append(f"{index} ||| {text} ||| {values} ||| {translation.score:.7g} ||| {links}\n")
    return "".join(lines)


@lru_cache(maxsize=16)
def _get_feature_template(names: tuple[str, ...]) -> str:
    return " ".join(map(create_feature_template, names))


def _format_links(translations: Sequence[Translation], tokens: Sequence[Token]) -> list[str]:
    """Return the sorted, distinct `token-word` pairs of each translation."""
    links = [translation.get_link_array() for translation in translations]
    spans = np.concatenate(links)
    rows = np.repeat(np.arange(len(links)), list(map(len, links)))
    token_ends = np.array([token.end for token in tokens], np.int64)
    first_tokens, token_counts = _find_overlaps(token_ends, spans[:, 0], len(tokens))

    # The words of all translations are numbered consecutively.
    texts = [f"{translation.text}\n" for translation in translations]
    text_starts = compute_offsets(list(map(len, texts)))
    is_space = np.char.isspace(np.array(["".join(texts)]).view("U1"))
    word_ends = np.flatnonzero(~is_space[:-1] & is_space[1:]) + 1
    word_offsets = np.searchsorted(word_ends, text_starts, "right")
    target_spans = spans[:, 1] + text_starts[rows, None]
    first_words, word_counts = _find_overlaps(word_ends, target_spans, word_offsets[rows + 1])

    pair_counts = token_counts * word_counts
    link_of_pair = np.repeat(np.arange(len(rows)), pair_counts)
    pair_ranks = concatenate_ranges(np.zeros_like(pair_counts), pair_counts)
    token_steps, word_steps = np.divmod(pair_ranks, word_counts[link_of_pair])
    width = len(word_ends) + 1
    first_keys = first_tokens * width + first_words - word_offsets[rows]
    pair_keys = first_keys[link_of_pair] + token_steps * width + word_steps
    distinct_keys, pair_ids = np.unique(pair_keys, return_inverse=True)
    labels = np.array([f"{key // width}-{key % width}" for key in distinct_keys.tolist()], object)
    entries = np.sort(rows[link_of_pair] * len(labels) + pair_ids)
    entries = entries[np.diff(entries, prepend=-1) != 0]
    bounds = np.searchsorted(entries, np.arange(len(links) + 1) * len(labels)).tolist()
    pairs = labels[entries % max(len(labels), 1)].tolist()
    return [" ".join(pairs[start:end]) for start, end in pairwise(bounds)]


def _find_overlaps(ends: NDArray, spans: NDArray, limit: NDArray | int) -> tuple[NDArray, NDArray]:
    """Return the first index in `ends` that each span overlaps, and their count below `limit`."""
    first = np.searchsorted(ends, spans[:, 0], "right")
    end = np.minimum(np.searchsorted(ends, spans[:, 1]) + 1, limit)
    return first, np.maximum(end - first, 0)
