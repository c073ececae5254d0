import shutil

import pytest

from conftest import ROOT, TOY_DATA
from namt_core import NamtError
from namt_core.storage.model_directory import load_model
from namt_toolkit import api

pytestmark = pytest.mark.slow

LINE = "市长访问了一所学校。"
LM_RERANKER = "rerankers=[mbr, {use: language_models, models: {short: {use: ngram, order: 2}}}]"


def test_train_with_local_plugin_returns_saved_model(tiny_config, tiny_model, tmp_path):
    overrides = [f"plugins=[{ROOT / 'tests/support/toy_rerankers.py'}]", "rerankers=[crossings]"]
    model = api.train(str(tiny_config), tmp_path / "model", overrides, threads=1).model
    assert model.weights.dense == load_model(tiny_model).weights.dense
    assert "off_diagonal" in model.weights.rerank


def test_tune_added_rerankers_keep_search_weights(tiny_model, tmp_path):
    translator = api.tune(tiny_model, tmp_path / "new", LM_RERANKER, steps="rerank", threads=1)
    assert translator.model.weights.dense == load_model(tiny_model).weights.dense
    assert {"mbr", "rerank_lm.short"} < translator.model.weights.rerank.keys()
    assert next(translator.stream([LINE]))[0].features["rerank_lm.short"] < 0
    retuned = api.tune(tmp_path / "new", tmp_path / "dense", steps=["dense"], threads=1)
    assert retuned.model.weights.rerank == translator.model.weights.rerank
    removed = api.tune(tmp_path / "new", tmp_path / "plain", "rerankers=[]", threads=1)
    assert removed.model.directories.keys() == load_model(tiny_model).directories.keys()


def test_tune_added_lm_on_new_text_is_trained_and_weighted(tiny_model, tmp_path, caplog):
    (text := tmp_path / "zoo.en").write_text("The mayor visited a zoo.\nA zoo opened.\n")
    overrides = [
        f"data.monolingual.zoo={{file: {text}}}",
        "language_models.zoo={use: ngram, order: 2, corpora: [zoo]}",
        "rerankers=[mbr]",
    ]
    translator = api.tune(tiny_model, tmp_path / "new", overrides, steps=["dense"], threads=1)
    assert "lm.zoo" in translator.model.weights.dense
    frozen = [*overrides, "tuning.frozen=[lm.zoo]"]
    start = api.tune(tiny_model, tmp_path / "frozen", frozen, steps=["dense"], threads=1)
    assert start.model.weights.dense["lm.zoo"] == 0
    assert next(translator.stream([LINE]))[0].features["lm.zoo"] < 0
    assert {r.args for r in caplog.records if "No --step" in r.msg} == {("reranker.mbr",)}
    for path in (tiny_model / "language_model.main").iterdir():
        assert path.read_bytes() == (tmp_path / "new" / path.parent.name / path.name).read_bytes()


def sum_lm_weights(model):
    return sum(weight for name, weight in model.weights.dense.items() if name.startswith("lm."))


@pytest.mark.parametrize("step", ["dense", "adaptive"])
def test_tune_one_step_of_adapted_model_keeps_total_lm_weight(train_tiny, tmp_path, step):
    grid = "tuning.adaptive={method: grid, grid: [0.4]}"
    stored = train_tiny("language_models.near=similar", grid)
    added = "language_models.short={use: ngram, order: 2}"
    model = api.tune(stored, tmp_path / "new", added, steps=step, threads=1).model
    assert sum_lm_weights(model) == pytest.approx(sum_lm_weights(load_model(stored)))


def test_tune_sparse_step_with_added_dense_feature_succeeds(tiny_model, tmp_path):
    overrides = ["features=[sparse, paired_marks]", "tuning.sparse.tuner=ridge"]
    model = api.tune(tiny_model, tmp_path / "new", overrides, steps="sparse", threads=1).model
    assert model.weights.dense.items() > load_model(tiny_model).weights.dense.items()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"overrides": "seed=5"}, "changes how 'seed' is trained"),
        ({"overrides": "data.max_tokens=9"}, "changes how 'data' is trained"),
        ({"overrides": "language_models.x={use: kenlm, file: absent.arpa}"}, "there is no file"),
        ({"steps": ["rerank"]}, "nothing for that step"),
    ],
)
def test_tune_invalid_request_raises(tiny_model, tmp_path, options, message):
    with pytest.raises(NamtError, match=message):
        api.tune(tiny_model, tmp_path / "new", **options)


def test_tune_added_lm_without_corpus_names_file(train_tiny, tmp_path):
    corpus = shutil.copy(TOY_DATA / "train.en", tmp_path / "moved.en")
    model = train_tiny(f"data.train.toy.target={corpus}")
    corpus.unlink()
    with pytest.raises(NamtError, match=r"needs .*moved\.en, which is missing"):
        api.tune(model, tmp_path / "new", "language_models.short={use: ngram, order: 2}")


def test_ablate_returns_results(tiny_config, tmp_path):
    test_set = f"{{source: {TOY_DATA / 'tune.zh'}, references: [{TOY_DATA / 'tune.en'}]}}"
    rows = "{search: {sweep: {decoder.beam: [1]}}, skipped: {set: {seed: 2}}}"
    (path := tmp_path / "a.yaml").write_text(
        f"base: {tiny_config}\ntest: {{toy: {test_set}}}\nrows: {rows}\n"
    )
    results = api.ablate(path, tmp_path / "out", only="search: beam=1", threads=1)
    assert [row["name"] for row in results["rows"]] == ["base", "search: beam=1"]
