"""Cost is linear in the input size. It is measured in executed Python lines, not in time."""

import random
import sys
from pathlib import Path

import pytest

from namt_core import Translator
from namt_plugins.checkers.names import CheckSettings
from namt_plugins.checkers.names.checker import NameChecker
from namt_toolkit.formats.translations import format_jsonl_line
from support.named_system import NAME_MEMORY_OVERRIDES

pytestmark = pytest.mark.slow

GIVEN_NAME_CHARACTERS = "建国明远文静晓华春雨海涛立群志强"
PERSON_NAMES = [
    surname + first + last
    for surname in "王李张"
    for first in GIVEN_NAME_CHARACTERS
    for last in GIVEN_NAME_CHARACTERS
]
random.Random(1).shuffle(PERSON_NAMES)


def count_executed_lines(run_workload):
    count = 0

    def trace_event(*_):
        nonlocal count
        count += 1
        return trace_event

    previous_trace = sys.gettrace()
    sys.settrace(trace_event)
    try:
        run_workload()
    finally:
        sys.settrace(previous_trace)
    return count


def measure_growth(run_workload, size):
    """Return the cost per unit at `4 * size` divided by that at `size`: 1 linear, 4 quadratic."""
    run_workload(size // 10)  # Components load on first use.
    base_count = count_executed_lines(lambda: run_workload(size))
    return count_executed_lines(lambda: run_workload(4 * size)) / base_count / 4


@pytest.fixture
def translator(train_tiny):
    return Translator.load(
        train_tiny(*NAME_MEMORY_OVERRIDES), overrides=["rerankers=[]", "decoder.beam=1"]
    )


INPUT_BUILDERS = {
    "no punctuation": lambda n: (["中国经济增长" * n], {}),
    "digits": lambda n: (["12 345 " * n], {}),
    "one name": lambda n: (["王建国" * 2 * n], {}),
    "a name list": lambda n: (["、".join(PERSON_NAMES[:n])], {}),
    "tags": lambda n: (["<b>好</b>" * n], {}),
    "markup": lambda n: (['<n translation="A">好</n>，' * n], {"markup": True}),
    "a document": lambda n: ([f"部长{name}说。" for name in PERSON_NAMES[:n]], {"docs": [0] * n}),
    "a glossary": lambda n: (
        ["，".join(PERSON_NAMES[:n])],
        {"glossary": dict.fromkeys(PERSON_NAMES[:n], "A")},
    ),
}


@pytest.mark.parametrize("shape", INPUT_BUILDERS)
def test_translate_cost_is_linear(translator, shape):
    def run_workload(size):
        lines, options = INPUT_BUILDERS[shape](size)
        for translations in translator.stream(lines, nbest=2, **options):
            format_jsonl_line(0, translations, True)

    assert measure_growth(run_workload, 100) < 1.4


@pytest.mark.parametrize("order", [1, -1], ids=["other names", "reversed"])
def test_check_name_list_cost_is_subquadratic(translator, order):
    checker, romanize = NameChecker(CheckSettings()), translator.model.source_tokenizer.romanize
    checker.load(Path(), translator.model)

    def run_workload(size):
        target_names = PERSON_NAMES[:size][::-1] if order < 0 else PERSON_NAMES[-size:]
        translation = ", ".join(
            f"{romanize(name[0])} {romanize(name[1:])}" for name in target_names
        )
        checker.check(["，".join(f"部长{name}" for name in PERSON_NAMES[:size])], [translation])

    assert measure_growth(run_workload, 40) < 2
