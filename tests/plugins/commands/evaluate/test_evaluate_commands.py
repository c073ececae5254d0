from itertools import product

import pytest
from sacrebleu import corpus_bleu

from conftest import TOY_DATA
from namt_core import Translator
from namt_core.corpus import Reference
from namt_core.lines import read_lines
from namt_core.metrics import line_statistics
from namt_core.registry import load_installed_registry
from namt_toolkit.evaluation.oracle import compute_oracle_scores

SOURCE, REFERENCE = TOY_DATA / "test.zh", TOY_DATA / "test.en"
TEST_SET = ["--source", SOURCE, "--ref", REFERENCE, "--threads", 1]


def read_table(outcome):
    assert outcome.status == 0, outcome.err
    return [line.split() for line in outcome.out.splitlines()[1:]]


def format_bleu(translator):
    output = translator.translate(read_lines(SOURCE))
    return f"{corpus_bleu(output, [read_lines(REFERENCE)]).score:.2f}"


@pytest.mark.parametrize(("name", "select_best"), [("bleu", max), ("ter", min)])
def test_compute_oracle_scores_small_lists_equal_exhaustive_search(name, select_best):
    component = load_installed_registry().get("metric", name)
    metric = component.resolve()(component.settings())
    references = [Reference(("a b c d e",)), Reference(("f g h i",)), Reference(("",))]
    lists = [["a x c d e", "a b c d", "a b c d e e"], ["f h g i", "x", "f g h i"], [""]]
    for size, score, rows in compute_oracle_scores(lists, references, metric, [3, 1, 2]):
        scores = {
            choice: metric.score(line_statistics(metric, choice, references).sum(axis=0))
            for choice in product(*(texts[:size] for texts in lists))
        }
        assert score == pytest.approx(select_best(scores.values()))
        assert score == pytest.approx(scores[tuple(map(list.__getitem__, lists, rows))])


def test_oracle_starts_at_output_score_and_grows(run_namt, tiny_model, tiny_translator):
    outcome = run_namt("oracle", tiny_model, *TEST_SET, "--nbest", 30, "-m", "bleu", "-m", "ter")
    sizes, bleu, ter = zip(*read_table(outcome), strict=True)
    assert sizes == ("1", "10", "30") and bleu[0] == format_bleu(tiny_translator)
    assert float(bleu[2]) > float(bleu[0]) and float(ter[2]) < float(ter[0])
    assert len(read_table(run_namt("oracle", tiny_model, "--nbest", 1))) == 1


def test_sweep_scores_each_value_under_stored_weights(run_namt, tiny_model):
    grid = ["decoder.pop_limit=1,50", "weights.length=-3,2"]
    rows = read_table(run_namt("sweep", tiny_model, *grid, *TEST_SET))
    assert len(rows) == 4
    for pop_limit, length, bleu, *_ in rows:
        overrides = [f"decoder.pop_limit={pop_limit}", f"weights.length={length}"]
        assert bleu == format_bleu(Translator.load(tiny_model, overrides=overrides))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["decoder.beam"], "expected a key and its values"),
        (["decoder.beam=3,-1"], "greater than 0"),
        (["language_models.main.order=2"], "is trained"),
        (["decoder.beam=3", "--source", SOURCE], "--ref"),
    ],
)
def test_sweep_invalid_argument_fails(run_namt, tiny_model, arguments, message):
    assert message in run_namt("sweep", tiny_model, *arguments).err
