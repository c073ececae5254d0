import pytest

from namt_core.errors import NamtError
from namt_core.training import plan_stages
from namt_plugins.commands.ablate.config_diff import iter_config_changes
from namt_plugins.commands.ablate.experiment import load_experiment
from namt_plugins.commands.ablate.results import Change

ORDER = "language_models.main.order"


@pytest.fixture
def load_rows(write_experiment):
    return lambda rows, **keys: load_experiment(write_experiment(rows, **keys)).rows


def get_parents(rows):
    return {name: row.parent for name, row in rows.items()}


def test_rows_extend_base_or_earlier_row(load_rows):
    rows = load_rows(
        {
            "bare": {"remove": ["proposers.chinese_numbers"]},
            "bigram": {"from": "bare", "set": {ORDER: 2}, "seeds": [7]},
            "back": {"from": "bigram", "add": {"proposers": "chinese_numbers"}, "against": "base"},
        },
        seeds=[1, 2],
    )
    assert get_parents(rows) == {"base": None, "bare": "base", "bigram": "bare", "back": "base"}
    configs = [row.config for row in rows.values()]
    assert [len(config.proposers) for config in configs] == [1, 0, 0, 1]
    assert [config.language_models["main"].settings.order for config in configs] == [3, 3, 2, 2]
    assert [row.seeds for row in rows.values()] == [[1, 2], [1, 2], [7], [1, 2]]


def test_row_without_edits_becomes_base(load_rows):
    assert get_parents(load_rows({"mine": None, "b": {"set": {ORDER: 2}}})) == {
        "mine": None,
        "b": "mine",
    }


def test_base_row_with_against_has_parent(load_rows):
    smaller = {"set": {ORDER: 2}}
    rows = load_rows({"small": smaller, "full": {"against": "small"}, "again": smaller})
    assert get_parents(rows) == {"small": None, "full": "small", "again": "full"}


def test_grid_expands_to_every_combination(load_rows):
    rows = load_rows({"g": {"grid": {ORDER: [2, 4], "seed": [5, 6]}}})
    assert list(rows)[1:] == [f"g: order={n}, seed={seed}" for n in (2, 4) for seed in (5, 6)]
    config = rows["g: order=4, seed=5"].config
    assert (config.language_models["main"].settings.order, config.seed) == (4, 5)


def test_grid_row_name_omits_url_credentials(load_rows):
    urls = ["https://reader:secret@localhost/a.zh", "https://localhost/b.zh?token=secret"]
    rows = load_rows({"g": {"grid": {"data.train.toy.source": urls}}})
    assert list(rows)[1:] == [f"g: source=https://localhost/{name}.zh" for name in "ab"]


def test_leave_one_out_accepts_lists_and_mappings(load_rows):
    rows = load_rows(
        {
            "two": {"add": {"language_models": {"extra": "ngram"}}},
            "lm": {"from": "two", "leave_one_out": "language_models"},
            "rules": {"leave_one_out": "proposers"},
            "keys": {"leave_one_out": ["data.tune", "proposers"]},
        }
    )
    assert list(rows["lm: without main"].config.language_models) == ["extra"]
    assert rows["lm: without extra"].parent == "two"
    assert rows["rules: without chinese_numbers"].config.proposers == []
    assert rows["keys: without data.tune"].config.data.tune is None
    assert rows["keys: without proposers"].config.data.tune is not None


def test_row_with_config_starts_from_that_file(load_rows, tiny_config, tmp_path):
    (tmp_path / "other.yaml").write_text(f"extends: {tiny_config}\nseed: 9")
    row = load_rows({"other": {"config": str(tmp_path / "other.yaml")}}, set={ORDER: 2})["other"]
    assert (row.config.seed, row.config.language_models["main"].settings.order) == (9, 2)


def test_select_rows_includes_parents(write_experiment):
    rows = {"a": {"set": {ORDER: 2}}, "b": {"from": "a", "set": {"seed": 2}}, "c": {}}
    selected = load_experiment(write_experiment(rows)).select_rows(["b"])
    assert get_parents(selected.rows) == {"a": None, "b": "a"}


def test_test_sets_are_excluded_from_training(load_rows, tmp_path):
    (tmp_path / "t.txt").write_text("text")
    test = {"source": str(tmp_path / "t.txt"), "references": [str(tmp_path / "t.txt")]}
    [spec] = load_rows({"a": {}}, test={"new": test})["a"].config.data.test.values()
    assert spec.source == test["source"]


def test_lm_or_seed_change_keeps_other_stage_keys(load_rows):
    rows = load_rows({"lm": {"set": {ORDER: 2}}})
    base, lm, seed = map(
        plan_stages, (rows["base"].config, rows["lm"].config, rows["base"].get_seeded_config(2))
    )
    assert [stage_id for stage_id in base if base[stage_id].key != seed[stage_id].key] == [
        "tune.dense"
    ]
    assert {s for s in base if base[s].key != lm[s].key} == {"language_model.main", "tune.dense"}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"remove": ["proposer"]}, r"trial.yaml, line \d+: .* Did you mean 'proposers'"),
        ({"remove": ["proposers.chinese_number"]}, "Did you mean 'chinese_numbers'"),
        ({"set": {"decodr": "phrase"}}, r"row 'r': .*trial.yaml, line \d+: .*mean 'decoder'"),
        ({"from": "bsae"}, r"trial.yaml, line \d+: .* Did you mean 'base'"),
        ({"form": "base"}, "Did you mean 'from'"),
        ({"from": "r"}, "no row above is called 'r'"),
        ({"leave_one_out": "decoder"}, "holds no items"),
        ({"grid": {ORDER: [2, 2]}}, "two rows are called"),
        ({"grid": {ORDER: list(range(40)), "seed": list(range(40))}}, "over 1,000 rows"),
    ],
)
def test_load_experiment_with_invalid_row_raises(load_rows, row, message):
    with pytest.raises(NamtError, match=message):
        load_rows({"r": row})


def test_config_changes_key_list_items_by_component():
    before = {"features": [{"use": "a", "k": 1}, {"use": "b"}], "decoder": {"use": "x", "k": 1}}
    after = {"features": [{"use": "a", "k": 2}], "decoder": {"use": "y"}}
    assert list(iter_config_changes(before, after)) == [
        Change("features.a.k", "1", "2"),
        Change("features.b", '{"use": "b"}', None),
        Change("decoder", '{"use": "x", "k": 1}', '{"use": "y"}'),
    ]


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ({"row": "bigrm"}, r"trial.yaml, line \d+: .* Did you mean 'bigram'"),
        ({"row": "bigram", "metric": "BLUE"}, "names no metric: 'BLUE'"),
        ({"row": "base"}, "no other row to compare 'base' with"),
        ({"row": "bigram", "above": 1, "below": 0}, "above must be less than below"),
    ],
)
def test_load_experiment_with_invalid_claim_raises(load_rows, claim, message):
    with pytest.raises(NamtError, match=message):
        load_rows({"bigram": {"set": {ORDER: 2}}}, claims={"It helps": claim})


def test_warm_start_keeps_only_initial_weights_that_row_sets(load_rows):
    base = {"weights": {"length": 2, "unknown": -3}}
    row = load_rows({"r": {"set": {"weights.unknown": -4}}}, set=base, warm_start=1)["r"]
    assert (row.start_config.weights, row.config.weights) == (base["weights"], {"unknown": -4})
