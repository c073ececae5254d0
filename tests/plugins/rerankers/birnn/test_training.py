import logging
from dataclasses import replace

import numpy as np
import pytest

from namt_core.errors import NamtError
from namt_core.vocabulary import Vocabulary
from namt_plugins.rerankers.birnn import BirnnSettings
from namt_plugins.rerankers.birnn.passes import RUN_LENGTH, BatchRunner, split_into_runs
from namt_plugins.rerankers.birnn.training import Schedule

pytestmark = pytest.mark.slow


def simulate_halvings(perplexities, **settings):
    schedule, seen = Schedule(), []
    while not schedule.finished:
        seen.append(schedule.halvings)
        schedule.advance_epoch(perplexities[schedule.epoch], BirnnSettings(**settings))
    return seen


def test_schedule_halves_after_first_plateau_and_stops_after_second():
    assert simulate_halvings([100, 80, 79.9, 70, 65, 64.9, 50]) == [0, 0, 0, 1, 2, 3]
    assert simulate_halvings([100, 80, 60, 40, 20], halve_after=2, epochs=4) == [0, 0, 1, 2]


def test_split_into_runs_breaks_at_documents_and_gaps():
    documents = np.array([0] * (RUN_LENGTH + 2) + [1] * 5)
    runs = split_into_runs(np.delete(np.arange(len(documents)), -3), documents)
    assert runs.lengths.tolist() == [RUN_LENGTH, 2, 2, 2]


@pytest.mark.parametrize("variant", ["paper", "joint"])
def test_train_after_interrupt_resumes_to_same_weights(toy, variant, tmp_path, monkeypatch):
    monkeypatch.setattr("namt_plugins.rerankers.birnn.training.GROUP_RUNS", 4)
    monkeypatch.setattr("namt_plugins.rerankers.birnn.training.CHECKPOINT_INTERVAL_SECONDS", 0)
    uninterrupted, resumed, checkpoints = directories = [tmp_path / name for name in "abc"]
    for directory in directories:
        directory.mkdir()
    data, reranker = (
        toy.build_data(a=toy.generate_pairs(100)),
        toy.create_reranker(variant, epochs=2),
    )
    reranker.train(data, uninterrupted)
    resumable_data = replace(data, checkpoints=checkpoints)
    vars(resumable_data).update(text=data.text, links=data.links)
    train_runs, groups = BatchRunner.train_runs, []

    def train_until_interrupted(*arguments):
        train_runs(*arguments)
        groups.append(None)
        if len(groups) == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(BatchRunner, "train_runs", train_until_interrupted)
    with pytest.raises(KeyboardInterrupt):
        reranker.train(resumable_data, resumed)
    reranker.train(resumable_data, resumed)
    assert len(groups) == 5, "two groups an epoch, and only the killed one again"
    weights = [
        (directory / "network.safetensors").read_bytes() for directory in (uninterrupted, resumed)
    ]
    assert weights[0] == weights[1]


@pytest.mark.parametrize("bfloat16", [False, True])
def test_train_reduces_held_out_perplexity(toy, tmp_path, caplog, bfloat16):
    with caplog.at_level(logging.INFO, "namt"):
        toy.create_reranker("paper", bfloat16=bfloat16).train(toy.build_data(), tmp_path)
    perplexities = [float(record.message.split()[-1]) for record in caplog.records]
    assert perplexities[-1] < perplexities[0] < 12


def test_train_samples_corpora_by_fraction(toy, tmp_path, monkeypatch):
    batches = []
    monkeypatch.setattr(
        BatchRunner, "train_runs", lambda _, pairs, runs, *rest: batches.append(runs.values)
    )
    corpora = {
        "half": toy.generate_pairs(160),
        "none": toy.generate_pairs(16, words=[50, 51]),
        "lexicon": toy.generate_pairs(16, words=[60, 61]),
    }
    reranker = toy.create_reranker("paper", corpora={"half": 0.5, "none": 0}, held_out=0.1)
    reranker.train(toy.build_data(**corpora), tmp_path)
    both = np.concatenate(batches)
    assert len(set(both)) == len(both) == 144, "two epochs read all but the held-out run, once"
    assert both.max() < 160
    assert not {"e50", "e60"} & set(Vocabulary.load(tmp_path, "target_words").words)


def test_train_accepts_one_sentence_and_rejects_none(toy, tmp_path):
    reranker = toy.create_reranker("joint", epochs=1)
    reranker.train(toy.build_data(a=toy.generate_pairs(1)), tmp_path)
    reranker.load(tmp_path, toy.model)
    assert np.isfinite(
        reranker.score(toy.build_document("f1"), [toy.build_hypotheses("e1")])[0]
    ).all()
    with pytest.raises(NamtError, match="no sentences"):
        reranker.train(toy.build_data(lexicon=toy.generate_pairs(5)), tmp_path)
