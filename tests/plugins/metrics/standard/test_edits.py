import random

import numpy as np
import pytest
from sacrebleu.metrics.lib_ter import translation_edit_rate

from namt_plugins.metrics.standard.edits import count_edits


def generate_pairs(lengths, reference_lengths, vocabulary, count):
    """Yield random (output, reference) pairs.

    Without `reference_lengths`, edit the output instead.
    """
    rng = random.Random(1)
    for _ in range(count):
        output = rng.choices(range(vocabulary), k=rng.randint(*lengths))
        if reference_lengths:
            yield output, rng.choices(range(vocabulary), k=rng.randint(*reference_lengths))
            continue
        reference = [word if rng.random() < 0.9 else -1 for word in output]
        for _ in range(3):
            start, middle, end = sorted(rng.choices(range(len(output)), k=3))
            reference[start:end] = reference[middle:end] + reference[start:middle]
        yield output, reference


@pytest.mark.parametrize(
    "shape",
    [
        pytest.param(((0, 12), (0, 12), 4, 400), id="ties"),
        pytest.param(((5, 30), None, 20, 60), id="moved blocks", marks=pytest.mark.slow),
        pytest.param(((70, 80), None, 200, 2), id="past the band and the farthest shift"),
        pytest.param(((25, 30), (25, 30), 2, 3), id="too many trials"),
        pytest.param(((1, 4), (60, 250), 30, 30), id="far too short"),
        pytest.param(((60, 120), (1, 20), 30, 10), id="far too long"),
    ],
)
def test_count_edits_equals_sacrebleu(shape):
    for sides in generate_pairs(*shape):
        expected, _ = translation_edit_rate(*sides)
        assert count_edits(*(np.array(side, np.int32) for side in sides)) == expected, sides
