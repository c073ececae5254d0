"""Language model estimation beside KenLM's tools, and the Bloom filter's errors.

python benchmarks/language_model.py compare configs/zh-en/baseline.yaml --kenlm-tools KENLM/bin
python benchmarks/language_model.py bloom configs/zh-en/baseline.yaml
"""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

from namt_core.config.loading import load_config
from namt_core.memory import MemoryBudget
from namt_core.ragged import Ragged
from namt_core.search.ngram_table import NgramTable
from namt_core.training import build_training_data
from namt_core.vocabulary import FIRST_WORD, Vocabulary, hash_word
from namt_plugins.language_models.ngram.kneser_ney import KneserNey
from namt_plugins.language_models.ngram.packing import pack_table
from namt_plugins.language_models.ngram.sharded import estimate_table_on_disk
from namt_toolkit.corpora.texts import concatenate_texts
from namt_toolkit.executors.local import LocalExecutor
from namt_toolkit.lm.arpa.reading import read_arpa
from namt_toolkit.lm.arpa.words import encode_arpa_word
from namt_toolkit.lm.levels import build_table
from namt_toolkit.lm.membership import has_words
from namt_toolkit.lm.state import LmState

app = typer.Typer(help=__doc__, add_completion=False)


@contextmanager
def time_task(task: str) -> Iterator[None]:
    cpu, wall = sum(os.times()[:4]), time.perf_counter()
    yield
    cpu, wall = sum(os.times()[:4]) - cpu, time.perf_counter() - wall
    print(f"{task}: {cpu:.1f} CPU-s, {wall:.1f} s", flush=True)


def read_text(config: Path) -> tuple[Ragged, Vocabulary, Ragged]:
    """What a default `ngram` learns from, and the word keys of the tune set's first references."""
    data = build_training_data(load_config(config), ["text", "monolingual", "tune"])
    sentences = data.text.target.take(np.flatnonzero(data.text.is_sentence))
    text = concatenate_texts([sentences, *data.monolingual.values()])
    used, ids = np.unique(text.words.values, return_inverse=True)
    words = Ragged((ids + FIRST_WORD).astype(np.int32), text.words.offsets)
    tokenize = data.model.target_tokenizer.tokenize
    tune = [[hash_word(t.word) for t in tokenize(line.texts[0])] for line in data.tune.references]
    return words, Vocabulary(text.vocabulary.decode(used)), Ragged.from_rows(tune, np.int64)


def train(sentences: Ragged, vocabulary: Vocabulary, order: int) -> NgramTable:
    """By way of its files, on one core. The table stays mapped after they are gone."""
    with TemporaryDirectory() as name:
        work_directory, budget = Path(name), MemoryBudget(8 * 10**9)
        estimate_table_on_disk(
            work_directory, KneserNey(order), sentences, vocabulary.keys, LocalExecutor(1), budget
        )
        return NgramTable.load(work_directory)


def count_ngrams(table: NgramTable) -> int:
    return int(np.count_nonzero(table.entries["key"]))


def report_errors(table: NgramTable, other: NgramTable, keys: Ragged) -> None:
    first, second = (
        LmState([(((t, 1.0),), 1.0)]).score_each_word(keys).values for t in (table, other)
    )
    errors = np.abs(first - second)
    print(f"tune-set perplexity: {np.exp(-first.mean()):.2f} and {np.exp(-second.mean()):.2f}")
    print(
        f"difference in a word's log-probability: mean {errors.mean():.1e}, most {errors.max():.1e}"
    )


@app.command()
def compare(config: Path, kenlm_tools: Path | None = None, order: int = 5) -> None:
    """From a tokenized file to a loadable model, once compiled."""
    sentences, vocabulary, tune = read_text(config)
    train(sentences.take(np.arange(100)), vocabulary, order)
    spellings = np.array([encode_arpa_word(word) for word in vocabulary.words], object)
    with TemporaryDirectory() as name:
        work_directory = Path(name)
        lines = "".join(" ".join(spellings[row]) + "\n" for row in sentences.rows())
        (work_directory / "text").write_text(lines, "utf-8")
        with time_task("namt, reading the text (training starts after this)"):
            numbered = Vocabulary()
            with (work_directory / "text").open(encoding="utf-8", newline="\n") as file:
                Ragged.from_rows([list(map(numbered.add, line.split())) for line in file])
        with time_task("namt, estimating and saving"):
            table = train(sentences, vocabulary, order)
        print(f"{len(sentences.values):,} words, {count_ngrams(table):,} n-grams")
        if kenlm_tools is None:
            return
        for tool, arguments in {
            "lmplz": f"-o {order} -S 2G -T . --text text --arpa lm.arpa",
            "build_binary": "lm.arpa lm.binary",
        }.items():
            with time_task(tool):
                command = [kenlm_tools.resolve() / tool, *arguments.split()]
                subprocess.run(command, cwd=work_directory, check=True, capture_output=True)
        with time_task("namt, importing lmplz's ARPA file"):
            kenlm_table = build_table(*read_arpa(work_directory / "lm.arpa"))
        print(f"lmplz has {count_ngrams(kenlm_table):,} n-grams")
        report_errors(table, kenlm_table, tune)


@app.command()
def bloom(config: Path, order: int = 5, probes: int = 10_000_000) -> None:
    """The exact table beside its filter."""
    sentences, vocabulary, tune = read_text(config)
    pack_table(train(sentences.take(np.arange(100)), vocabulary, order))
    table = train(sentences, vocabulary, order)
    with time_task("packing"):
        packed = pack_table(table)
    sizes = [t.entries.nbytes / count_ngrams(table) for t in (table, packed)]
    print(f"bytes for each n-gram: {sizes[0]:.2f} and {sizes[1]:.2f}")
    absent = np.random.default_rng(0).integers(-(2**63), 2**63, probes)
    print(f"false positives: {has_words(((packed, 1.0),), absent).mean():.1e} of {probes:,}")
    report_errors(table, packed, tune)


if __name__ == "__main__":
    app()
