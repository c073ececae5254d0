"""Whole systems with topics and adapted language models, on the toy corpus."""

import json

import pytest

from namt_core.config.loading import load_config
from namt_core.errors import NamtError
from namt_core.training import plan_stages

pytestmark = pytest.mark.slow

ADAPTED = (
    "topics={use: cluto, k: 4}",
    "language_models.topic=topic_selected",
    "language_models.near={use: similar, neighbours: 5}",
)
UNTUNED = ("data.tune=null", "weights={lm.topic: 0.2, lm.near: 0.2}")
FIRST, SECOND = ["他在北京工作。", "公司今年增长很快。"], ["我们今天去上海。", "天气很好。"]


@pytest.fixture
def translate(train_tiny, run_namt, tmp_path):
    def translate(lines, ids):
        (tmp_path / "docs").write_text("\n".join(ids))
        arguments = train_tiny(*ADAPTED, *UNTUNED), "--docs", tmp_path / "docs", "--format", "jsonl"
        outcome = run_namt("translate", *arguments, stdin="\n".join(lines))
        return [json.loads(line)["features"] for line in outcome.out.splitlines()]

    return translate


def test_translate_adapts_to_documents_but_single_sentence_has_no_topic(translate):
    same_document, separate_documents = translate(FIRST, "aa")[0], translate(FIRST, "ab")[0]
    assert same_document["lm.main"] not in (same_document["lm.topic"], same_document["lm.near"])
    assert (
        separate_documents["lm.topic"]
        == separate_documents["lm.main"]
        != separate_documents["lm.near"]
    )


def test_translate_without_topic_distributes_weight_in_proportion(train_tiny, run_namt):
    def translate_line(*overrides):
        second = "language_models.second={use: ngram, order: 2}"
        directory = train_tiny(second, "data.tune=null", *overrides)
        return json.loads(run_namt("translate", directory, "--format", "jsonl", stdin=FIRST[0]).out)

    expected = translate_line("weights={lm.main: 0.125, lm.second: 0.375}")
    actual = translate_line(*ADAPTED[:2], "weights={lm.main: 0.1, lm.second: 0.3, lm.topic: 0.1}")
    assert actual["score"] == pytest.approx(expected["score"], abs=1e-3)
    features = actual["features"]
    mean = 0.25 * features["lm.main"] + 0.75 * features["lm.second"]
    assert features["lm.topic"] == pytest.approx(mean, abs=1e-3)


def test_stored_related_model_translates_with_lexicon_query(train_tiny, run_namt):
    related = "language_models.near={use: related, terms: words, words: 60, segment: 2}"
    directory = train_tiny(related, "data.tune=null", "weights={lm.near: 0.2}")
    outcome = run_namt("translate", directory, "--format", "jsonl", stdin=FIRST[0])
    features = json.loads(outcome.out)["features"]
    assert 0 > features["lm.near"] != features["lm.main"]


def test_translate_document_is_independent_of_other_documents(translate):
    assert translate(FIRST + SECOND, "aabb")[2:] == translate(SECOND, "bb")


def test_adapted_stages_do_not_train_on_references(tiny_config):
    stages = plan_stages(load_config(tiny_config, ADAPTED))
    slots = load_config(tiny_config, ADAPTED).get_model_uses()
    for slot in ("topics", "language_model.topic", "language_model.near"):
        assert slot in stages and "tune" not in slots[slot].trains_on


def test_topics_command_lists_every_topic(train_tiny, tiny_model, run_namt):
    directory = train_tiny(*ADAPTED, *UNTUNED)
    lines = run_namt("topics", directory, "--json", "--top", 3).out.splitlines()
    topics = [json.loads(line) for line in lines]
    assert [(topic["topic"], len(topic["words"])) for topic in topics] == [(n, 3) for n in range(4)]
    assert f"Topic 3: {topics[3]['documents']} documents" in run_namt("topics", directory).out
    assert "has no topics" in run_namt("topics", tiny_model).err


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["language_models.topic=topic_mixture"], "needs an analyzer"),
        (["language_models.near=related"], "needs a names section"),
        (["language_models.near={use: related, corpora: [toys]}"], "Did you mean 'toy'"),
        (["topics={use: cluto, terms: names}"], "needs names.pairer"),
        (["topics={use: cluto, k: [2, 4]}"], "needs data.tune with docs"),
    ],
)
def test_load_config_with_missing_prerequisite_raises(tiny_config, overrides, message):
    with pytest.raises(NamtError, match=message):
        load_config(tiny_config, overrides)
