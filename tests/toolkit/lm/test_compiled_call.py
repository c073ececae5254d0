import subprocess
import sys

import numpy as np
import pytest

from namt_core.errors import NamtError
from namt_core.jit import inline, no_allocation_kernel
from namt_core.ragged import Ragged
from namt_core.search.compiled_lm import CompiledLm
from namt_toolkit.lm.membership import has_words
from namt_toolkit.lm.state import LmState

RECORDS = np.array([(0, 0.0), (0, -1.5)], [("padding", np.int8), ("score", np.float64)])

SCRIPT = """
import numpy as np
from namt_core.jit import no_allocation_kernel
from namt_core.ragged import Ragged
from namt_core.search.compiled_lm import CompiledLm
from namt_toolkit.lm.state import LmState
from namt_toolkit.lm.word_scoring import score_sentence_words

@no_allocation_kernel
def score_word(parameters, context_keys, context_length, word_key):
    return parameters[context_length]

state = LmState([(((CompiledLm(score_word, np.array([0.0, -1, -2]), 3), 1.0),), 1.0)])
print(state.score_sentences(Ragged.from_rows([[7, 8]]))[0])
print(sum(len(kernel.stats.cache_misses) for kernel in (score_word, score_sentence_words)))
"""


@no_allocation_kernel
def score_last_record(parameters, context_keys, context_length, word_key):
    if word_key == 13:
        raise ValueError("unsupported key")
    return parameters[len(parameters) - 1].score * context_length


MIXTURE = ((CompiledLm(score_last_record, RECORDS, 3), 1.0),)


def score_keys(keys):
    return LmState([(MIXTURE, 1.0)]).score_each_word(Ragged.from_rows([keys])).values


def test_compiled_lm_with_structured_parameters_reads_records():
    assert score_keys([7, 8]).tolist() == [-1.5, -3.0, -3.0]


def test_compiled_lm_with_inline_function_is_callable_by_address():
    mixture = ((CompiledLm(inline(score_last_record.py_func), RECORDS, 3), 1.0),)
    assert LmState([(mixture, 1.0)]).score_sentences(Ragged.from_rows([[7, 8]])) == [-7.5]


def test_compiled_lm_with_exception_scores_nan():
    assert np.isnan(score_keys([7, 13])).tolist() == [False, True, False]


def test_has_words_with_compiled_lm_accepts_every_key():
    assert has_words(MIXTURE, np.array([1, 2])).all()


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ((score_last_record.py_func, RECORDS, 2), "no_allocation_kernel"),
        ((score_last_record, np.zeros((2, 2)), 2), "one-dimensional"),
        ((score_last_record, np.zeros(4)[::2], 2), "contiguous"),
        ((score_last_record, RECORDS, 7), "from 1 to 6, got 7"),
    ],
)
def test_compiled_lm_with_invalid_argument_raises(arguments, expected_message):
    with pytest.raises(NamtError, match=expected_message):
        CompiledLm(*arguments)


@pytest.mark.slow
def test_compiled_lm_in_second_process_loads_from_disk_cache(tmp_path):
    script_path = tmp_path / "provider.py"
    script_path.write_text(SCRIPT, "utf-8")
    for _ in range(2):
        output = subprocess.check_output([sys.executable, script_path], text=True)
    assert output.split() == ["-5.0", "0"]
