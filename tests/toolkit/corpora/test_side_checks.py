"""Corpora and tune sets that would train a useless model are rejected before training."""

import random

import pytest

from conftest import TOY_DATA
from namt_core.config.loading import load_config
from namt_core.errors import NamtError
from namt_core.lines import read_lines
from namt_toolkit.corpora.datasets import validate_corpora
from namt_toolkit.corpora.overlap import compute_line_checksums, load_line_checksums
from namt_toolkit.corpora.side_checks import find_side_error

CHINESE, ENGLISH = (read_lines(TOY_DATA / f"train.{language}") for language in ("zh", "en"))


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def make_lines(words, lengths):
    generator = random.Random(1)
    return [" ".join(generator.choices(words.split(), k=length)) for length in lengths]


LENGTHS = random.Random(1).choices(range(3, 30), k=2000)
SOURCE, TARGET = make_lines("na kwa katika", LENGTHS), make_lines("und der nicht", LENGTHS)


def find_error(source, target, languages=("sw", "de"), tune_rows=(), is_lexicon=False):
    rows = zip(source, target, strict=True)
    return find_side_error(rows, len(source), languages, tune_rows, is_lexicon)


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        (ENGLISH, CHINESE, "swapped"),
        (CHINESE, CHINESE, "identical"),
        (ENGLISH, [line.upper() for line in ENGLISH], "identical"),
        (CHINESE, ["Title", *ENGLISH[:-1]], r"shifted: at lines 1 to .* line n\+1"),
    ],
)
def test_validate_corpora_bad_sides_raise(tiny_config, tmp_path, source, target, message):
    overrides = [
        f"data.train.toy.{side}={write_lines(tmp_path / side, lines)}"
        for side, lines in (("source", source), ("target", target))
    ]
    with pytest.raises(NamtError, match=f"The corpus 'toy' .*{message}"):
        validate_corpora(load_config(tiny_config, overrides))
    validate_corpora(load_config(tiny_config, [*overrides, "data.train.toy.check_sides=false"]))


def test_find_side_error_shift_from_middle_names_first_window():
    error = find_error(SOURCE, [*TARGET[:1000], *TARGET[1002:], "und", "der"])
    assert "at lines 1,001 to 1,100, source line n is translated by target line n-2" in error


def test_find_side_error_sorted_side_is_unrelated():
    assert "unrelated" in find_error(SOURCE, sorted(TARGET))


def test_find_side_error_noisy_or_locally_shifted_corpus_is_accepted():
    noisy = [TARGET[-index] if index % 3 == 0 else line for index, line in enumerate(TARGET)]
    assert find_error(SOURCE, noisy) is None
    assert find_error(SOURCE, [*TARGET[1:101], *TARGET[100:]]) is None


def test_find_side_error_same_script_swap_is_found_by_words():
    assert "source is English" in find_error(ENGLISH, SOURCE[: len(ENGLISH)], ("sw", "en"))
    tune_rows = [("na kwa", "und der")]
    assert "swapped" in find_error(TARGET, SOURCE, tune_rows=tune_rows)
    assert find_error(SOURCE, TARGET, tune_rows=tune_rows) is None


def test_find_side_error_same_script_name_list_may_be_identical():
    assert find_error(SOURCE, SOURCE, is_lexicon=True) is None


def write_tune_set(directory, training_line_count):
    """Write 10 held-out lines after the training lines, whose case and punctuation are changed."""
    return [
        write_lines(
            directory / name,
            [f"{line.upper()} !" for line in lines[:training_line_count]]
            + read_lines(TOY_DATA / name)[:10],
        )
        for name, lines in (("tune.zh", CHINESE), ("tune.en", ENGLISH))
    ]


def test_validate_corpora_tune_set_mostly_from_training_text_raises(tiny_config, tmp_path):
    def validate_tune_set(training_line_count):
        source, reference = write_tune_set(tmp_path, training_line_count)
        override = f"data.tune={{source: {source}, references: [{reference}]}}"
        validate_corpora(load_config(tiny_config, [override]))

    validate_tune_set(5)
    with pytest.raises(NamtError, match="largely training text: 30 of its 40 lines"):
        validate_tune_set(30)


def test_tune_command_with_training_text_is_rejected(run_namt, tiny_model, tmp_path):
    source, reference = write_tune_set(tmp_path, 30)
    result = run_namt(
        "tune", tiny_model, "--source", source, "--ref", reference, "--out", tmp_path / "out"
    )
    assert (result.status, "largely training text: 30 of" in result.err) == (1, True)


def test_load_line_checksums_without_stored_file_reads_corpora(tiny_config):
    checksums = load_line_checksums(load_config(tiny_config), None)
    assert set(checksums) == set(compute_line_checksums(CHINESE + ENGLISH))
