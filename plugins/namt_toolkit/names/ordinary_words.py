"""Finds the ordinary words in a Chinese name, which must not be transliterated or romanized."""

from functools import lru_cache

_PROPER_TAGS = ("nr", "ns", "nt", "nz", "j", "x", "eng")
"""Prefixes of jieba's tags for names, abbreviations and non-words."""
_MIN_FREQUENCY = 50
"""Rarer entries of jieba's dictionary are often fragments of names."""


@lru_cache(maxsize=10_000)
def find_ordinary_words(
    text: str, min_frequency: int = _MIN_FREQUENCY
) -> tuple[tuple[int, int], ...]:
    """Return the (start, end) of each common word of two or more characters in `text`."""
    if not any("\u4e00" <= character <= "\u9fff" for character in text):
        return ()
    import rjieba

    spans, start = [], 0
    # jieba rejects lone surrogates.
    for word, tag in rjieba.tag(text.encode(errors="replace").decode(), False):
        is_common = len(word) > 1 and not tag.startswith(_PROPER_TAGS) and rjieba.has_word(word)
        if is_common and rjieba.suggest_freq(word) >= min_frequency:
            spans.append((start, start + len(word)))
        start += len(word)
    return tuple(spans)


def is_ordinary_phrase(text: str) -> bool:
    """Return whether `text` consists of two or more common words and nothing else."""
    spans = find_ordinary_words(text)
    return len(spans) > 1 and sum(end - start for start, end in spans) == len(text)
