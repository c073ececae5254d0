"""The `paired_marks` feature function."""

from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from namt_core.batches import RuleBatch
from namt_core.jit import inline, no_allocation_kernel
from namt_core.model import Model
from namt_core.plugin import Settings
from namt_core.ragged import Ragged
from namt_core.vocabulary import Vocabulary
from namt_toolkit.kernels.intrinsics import prefetch_item

# The depth of a position is the sum of the steps before it. Each kind of mark has its own digit.
_QUOTE_STEP, _BRACKET_STEP = 1, 64
_DEPTH_STEPS = {
    **dict.fromkeys("“《", _QUOTE_STEP),
    **dict.fromkeys("”》", -_QUOTE_STEP),
    **dict.fromkeys("([", _BRACKET_STEP),
    **dict.fromkeys(")]", -_BRACKET_STEP),
}
_SINGLE_QUOTE_STEPS = {"‘": _QUOTE_STEP, "’": -_QUOTE_STEP}
_PUNCTUATION = ",.;:!?、"
_PUNCTUATION_CODE = 127
"""Punctuation may move across a mark, since languages differ in which side it belongs on."""
_PREFETCH_DISTANCE = 12


class PairedMarks:
    """Compares the nesting of quotation marks and brackets on the two sides of a rule."""

    weights: ClassVar = {"unpaired_marks": -3.0, "words_across_marks": -0.6}

    def __init__(self, settings: Settings) -> None:
        pass

    def load(self, model_directory: Path, model: Model) -> None:
        """Look up the marks in both vocabularies of the rule table."""
        self._source_codes = _encode_marks(model.rules.source_vocabulary)
        self._target_codes = _encode_marks(model.rules.target_vocabulary)

    def score_rules(self, rules: RuleBatch) -> NDArray:
        """Return the values of `weights` for each rule."""
        values = np.zeros((len(rules), len(self.weights)))
        table, codes = rules.table, (self._source_codes, self._target_codes)
        _compare_depths(
            rules.ids, rules.groups, table.sources, table.targets, table.links, *codes, values
        )
        return values


def _encode_marks(vocabulary: Vocabulary) -> NDArray:
    """Return the int8 depth step, or `_PUNCTUATION_CODE`, of each symbol. Gaps index the end."""
    word_codes = _DEPTH_STEPS | dict.fromkeys(_PUNCTUATION, _PUNCTUATION_CODE)
    # The `latin` tokenizer cannot distinguish a closing single quote from an apostrophe.
    if "’" in vocabulary:
        word_codes |= _SINGLE_QUOTE_STEPS
    codes = np.zeros(len(vocabulary) + 2, np.int8)
    for word, code in word_codes.items():
        if word in vocabulary:
            codes[vocabulary.ids[word]] = code
    return codes


@no_allocation_kernel
def _compare_depths(
    rule_ids: NDArray,
    groups: NDArray,
    sources: Ragged,
    targets: Ragged,
    links: NDArray,
    source_codes: NDArray,
    target_codes: NDArray,
    values: NDArray,
) -> None:
    last = len(values) - 1
    for row in range(len(values)):
        prefetch_item(sources.offsets, groups[min(row + 2 * _PREFETCH_DISTANCE, last)])
        prefetch_item(sources.values, sources.offsets[groups[min(row + _PREFETCH_DISTANCE, last)]])
        source = sources.values[sources.offsets[groups[row]] : sources.offsets[groups[row] + 1]]
        start, end = targets.offsets[rule_ids[row]], targets.offsets[rule_ids[row] + 1]
        source_depth, _ = _sum_steps(source, source_codes)
        target_depth, has_marks = _sum_steps(targets.values[start:end], target_codes)
        values[row, 0] = source_depth != target_depth
        if not has_marks:
            continue
        for position in range(start, end):
            symbol = targets.values[position]
            target_depth, _ = _sum_steps(targets.values[start:position], target_codes)
            for index in range(len(source)):
                is_linked = source[index] == symbol < 0 or (links[position] >> index) & 1 == 1
                if is_linked and target_codes[symbol] == source_codes[source[index]] == 0:
                    source_depth, _ = _sum_steps(source[:index], source_codes)
                    if source_depth != target_depth:
                        values[row, 1] += 1
                        break


@inline
def _sum_steps(symbols: NDArray, codes: NDArray) -> tuple[int, bool]:
    """Return the depth after `symbols`, and whether any of them is a mark."""
    depth, has_marks = 0, False
    for symbol in symbols:
        if codes[symbol] != 0 and codes[symbol] != _PUNCTUATION_CODE:
            depth, has_marks = depth + codes[symbol], True
    return depth, has_marks
