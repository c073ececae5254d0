"""Learns the English patterns of suffixes and the forms of words, after Chen and Zong (2008)."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path

from namt_core.sorted_rows import SortedRows
from namt_plugins.name_translators.org_chunks.name_alignment import PREPOSITIONS, AlignedName

NOUN, MODIFIER = "noun", "modifier"
RANK_DECAY = 0.45
_MIN_PATTERN_COUNT = 2
_PRIOR_COUNTS = (30.0, 2.0, 2.0)
"""The pseudocount of the previous estimate, at each level of `_make_contexts`."""
_MAX_PATTERNS = 10
_MAX_HEAD_WORDS = 3


def _make_contexts(chunks: Sequence[str], suffix: str) -> list[str]:
    """Return the keys of the suffix alone, with the first chunk, and with the last chunk."""
    return [suffix, f"{chunks[0]}…{suffix}", f"{chunks[-1]} {suffix}"] if chunks else [suffix]


def count_patterns(
    names: Iterable[AlignedName], proper_words: Container[str]
) -> Iterator[tuple[str, str, int]]:
    """Yield (context, pattern, count). `proper_words` are the lowercase forms of proper nouns."""
    counts: Counter[tuple[str, str]] = Counter()
    for name in names:
        if pattern := _extract_pattern(name, proper_words):
            *body, suffix = name.chunks
            counts.update((context, pattern) for context in _make_contexts(body, suffix))
    for (context, pattern), count in counts.items():
        suffix = context.replace("…", " ").split()[-1]
        if counts[suffix, pattern] >= _MIN_PATTERN_COUNT:
            yield context, pattern, count


def _extract_pattern(name: AlignedName, proper_words: Container[str]) -> str | None:
    """Return the suffix's words, with a variable for a prepositional phrase that follows them."""
    head = _find_words(name, len(name.chunks) - 1)
    if not head or len(head) > _MAX_HEAD_WORDS:
        return None
    text, tail = " ".join(name.words[head.start : head.stop]), name.words[head.stop :]
    if name.words[head.stop - 1].lower() in proper_words:
        return None
    if not tail:
        return text
    if len(tail) < 2 or tail[0] not in PREPOSITIONS:
        return None
    is_place = all(word.lower() in proper_words or word == "the" for word in tail[1:])
    return f"{text} {tail[0]} {{{'place' if is_place else 'field'}}}"


def _find_words(name: AlignedName, chunk_index: int) -> range | None:
    """Return the indices of a chunk's words, unless another chunk's word is among them."""
    indices = [index for index, link in enumerate(name.links) if link == chunk_index]
    if not indices or set(name.links[indices[0] : indices[-1]]) - {chunk_index, None}:
        return None
    return range(indices[0], indices[-1] + 1)


def count_forms(names: Iterable[AlignedName]) -> Iterator[tuple[str, str, str, int]]:
    """Yield (chunk, `NOUN` or `MODIFIER`, translation, count) for the chunks before suffixes."""
    counts: Counter[tuple[str, str, str]] = Counter()
    for name in names:
        for index, chunk in enumerate(name.chunks[:-1]):
            if len(chunk) > 1 and (span := _find_words(name, index)) and len(span) <= 3:
                is_noun = name.words[span.stop : span.stop + 1] in ([], ["and"]) and any(
                    word in PREPOSITIONS for word in name.words[: span.start]
                )
                text = " ".join(name.words[span.start : span.stop]).rstrip(",")
                counts[chunk, NOUN if is_noun else MODIFIER, text] += 1
    return ((*key, count) for key, count in counts.items())


def load_learned_rows(path: Path) -> SortedRows:
    """Return the table at `path`, or an empty one for a model that predates it."""
    return SortedRows.load(path) if path.exists() else SortedRows()


def estimate_patterns(
    counts: SortedRows, chunks: Sequence[str], suffix: str, prior: Sequence[str]
) -> list[tuple[str, float]]:
    """Return the suffix's (pattern, probability) after `chunks`, by descending probability.

    Args:
        counts: The rows of `count_patterns`.
        prior: The written patterns, best first. Their `^` and `{level}` marks are retained.
    """
    marked = {_strip_marks(pattern): pattern for pattern in reversed(prior)}
    level = "{level} " if prior and "{level}" in prior[0] else ""
    weights = {pattern: RANK_DECAY**rank * (1 - RANK_DECAY) for rank, pattern in enumerate(prior)}
    for context, prior_count in zip(_make_contexts(chunks, suffix), _PRIOR_COUNTS, strict=False):
        rows = counts.get(context)
        total = prior_count + sum(int(count) for _, count in rows)
        weights = {pattern: weight * prior_count / total for pattern, weight in weights.items()}
        for text, count in rows:
            pattern = marked.get(text, level + text)
            weights[pattern] = weights.get(pattern, 0.0) + int(count) / total
    return sorted(weights.items(), key=lambda item: -item[1])[:_MAX_PATTERNS]


def _strip_marks(pattern: str) -> str:
    return " ".join(pattern.lstrip("^").replace("{level}", "").split())
