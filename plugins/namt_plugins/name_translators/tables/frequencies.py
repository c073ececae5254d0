"""How often each listed target occurs in English, or in the model's target-language text."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np

from namt_core.corpus import Text
from namt_core.training_data import TrainingData
from namt_toolkit.names.capitalization import CAPITAL_INITIAL
from namt_toolkit.names.packages import get_english_zipf

_CAPITALIZED = rf"{CAPITAL_INITIAL}[\w&-]*"
_CAPITALIZED_RUN = re.compile(
    rf"{_CAPITALIZED}(?:(?:['’]s)? (?:(?:of|for|and|the|on|de|&) ){{0,2}}{_CAPITALIZED})*"
)
_MAX_WORDS = 7
_WORDFREQ_CORPUS_ZIPF = 1.7
"""The Zipf frequency of a word that occurs once in a corpus of 20 million words."""
_EXTRA_WORD_ZIPF = 0.7


def count_in_corpus(data: TrainingData, targets: Collection[str]) -> Counter[str]:
    """Count each of `targets`, with its case, in the running target-language text."""
    runs: Counter[str] = Counter()
    for text in iter_running_text(data):
        for chunk in text.iter_chunks():
            joined = np.insert(chunk.raw.values, chunk.raw.offsets[:-1], ord("\n"))
            runs.update(_CAPITALIZED_RUN.findall(joined.tobytes().decode()))
    counts: Counter[str] = Counter()
    for run, count in runs.items():
        words = run.replace("’", "'").split(" ")
        for start in range(len(words)):
            for end in range(start + 1, min(start + _MAX_WORDS, len(words)) + 1):
                if (phrase := " ".join(words[start:end])) in targets:
                    counts[phrase] += count
    return counts


def iter_running_text(data: TrainingData) -> Iterator[Text]:
    """Yield the target-language text of the corpora, without lexicons."""
    for part in data.text.parts:
        if not part.lexicon and part.end > part.start:
            yield data.text.target.slice_lines(range(part.start, part.end))
    yield from data.monolingual.values()


def estimate_wordfreq_count(target: str) -> float:
    """Return the expected count of `target` in 20 million words, from its rarest word."""
    words = target.split()
    zipf = min(map(get_english_zipf, words)) - _EXTRA_WORD_ZIPF * (len(words) - 1)
    return 10 ** (zipf - _WORDFREQ_CORPUS_ZIPF)
