import json

import jsonschema
import pytest
import yaml

from namt_core.config.loading import load_config
from namt_core.errors import NamtError


@pytest.fixture
def write_config(tmp_path, tiny_config):
    def write_config(text, name="mine.yaml"):
        path = tmp_path / name
        path.write_bytes(f"extends: {tiny_config}\n{text}".encode())
        return path

    return write_config


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("decodr: hiero", ["line 2", "decodr", "'decoder'"]),
        ("seed: 1\ndecoder:\n  pop_limt: 5", ["line 4", "decoder.pop_limt", "'pop_limit'"]),
        ("decoder: {use: heiro}", ["line 2", "Unknown decoder 'heiro'", "'hiero'"]),
        ("proposers:\n  - chinese_numbers\n  - numbrs", ["line 4", "proposers.1", "numbrs"]),
        ("language_models:\n  main: {order: many}", ["line 3", "main.order", "integer"]),
        ("data:\n  train:\n    toy: {source: missing.zh}", ["line 4", "missing.zh", "no file"]),
        ("data: {train: {toy: {source: $NOT_SET/a}}}", ["NOT_SET is not set"]),
        ("seed: 1\nseed: 2", ["line 3", "duplicate key 'seed'"]),
        ("decoder:\n\tbeam: 3", ["line 3", "Indent with spaces"]),
        ("aligner: null", ["aligner", "missing"]),
        ("decoder: null", ["the key 'decoder' is missing. Add it."]),
        ("proposers: [chinese_numbers, chinese_numbers]", ["listed 2 times"]),
        ("source: {language: no}", ["line 2", "source.language", "quotes"]),
        ("proposers: chinese_numbers", ["line 2", "brackets"]),
        ("language_models: {my lm: ngram}", ["language_models.my lm:", "only letters"]),
        ("data: {train: {toy: {source: 2024-13-01}}}", ["line 2", "no file"]),
        ("data: {train: {toy: {source: ~nobody_at_all/a}}}", ["line 2", "no file"]),
        ("weights: {length: 1.0e+308}", ["weights.length", "10,000"]),
        ("plugins: [missing.py]", ["line 2", "plugins", "no file"]),
    ],
)
def test_load_config_invalid_value_reports_location_and_fix(write_config, text, expected):
    with pytest.raises(NamtError) as error_info:
        load_config(write_config(text))
    for fragment in ("mine.yaml", *expected):
        assert fragment in str(error_info.value)


def test_load_config_error_in_parent_names_parent(write_config, tmp_path):
    write_config("decoder: {beem: 2}", "parent.yaml")
    child = tmp_path / "child.yaml"
    child.write_text("extends: parent.yaml\ndecoder: {pop_limit: 3}")
    with pytest.raises(NamtError, match=r"parent\.yaml, line 2: decoder\.beem"):
        load_config(child)


def test_load_config_cyclic_extends_raises(tmp_path):
    (tmp_path / "a.yaml").write_text("extends: a.yaml")
    with pytest.raises(NamtError, match="extends itself"):
        load_config(tmp_path / "a.yaml")


def test_overrides_merge_settings_unless_component_changes(write_config):
    path = write_config("decoder: {pop_limit: 7}\ngrammar: {discounts: []}")
    config = load_config(path, ["decoder.beam=2"])
    assert (config.decoder.settings.pop_limit, config.decoder.settings.beam) == (7, 2)
    for override in ("decoder=phrase", "decoder.use=phrase", "decoder={use: phrase}"):
        config = load_config(path, [override])
        assert config.decoder.settings.pop_limit != 7
        assert (config.grammar.name, list(config.grammar.settings.discounts)) == ("phrase", [])


def test_overrides_address_list_items_and_dotted_weights(tiny_config):
    overrides = ["proposers.zero_fertility={words: 3}", "proposers.zero_fertility.words=4"]
    overrides += ["proposers.chinese_numbers=null", "weights.lm.main=0.4"]
    config = load_config(tiny_config, overrides)
    assert [(use.name, use.settings.words) for use in config.proposers] == [("zero_fertility", 4)]
    assert config.weights == {"lm.main": 0.4}


def test_overrides_invalid_key_reports_set_option(tiny_config):
    with pytest.raises(NamtError, match=r"--set: decoder\.bean.*'beam'"):
        load_config(tiny_config, ["decoder.bean=3"])
    with pytest.raises(NamtError, match="key=value"):
        load_config(tiny_config, ["decoder.beam"])


def test_load_config_resolves_paths_relative_to_yaml_file(write_config, tmp_path, monkeypatch):
    (tmp_path / "more.en").write_text("More text.\n")
    path = write_config("data: {monolingual: {more: {file: more.en}}}")
    monkeypatch.chdir("/")
    assert load_config(path).data.monolingual["more"].file.path == tmp_path / "more.en"


def test_load_config_with_bom_and_crlf_is_equal(tiny_config, tmp_path):
    path = tmp_path / "windows.yaml"
    path.write_bytes(b"\xef\xbb\xbf" + tiny_config.read_bytes().replace(b"\n", b"\r\n"))
    assert load_config(path) == load_config(tiny_config)


@pytest.mark.slow
def test_json_schema_accepts_valid_config_and_rejects_typos(run_namt, tiny_config):
    schema = json.loads(run_namt("plugins", "--schema").out)
    valid_tree = yaml.safe_load(tiny_config.read_text())
    jsonschema.validate(valid_tree | {"extends": "base.yaml"}, schema)
    for invalid_keys in (
        {"decoder": "heiro"},
        {"decoder": {"use": "hiero", "beem": 1}},
        {"sed": 1},
    ):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(valid_tree | invalid_keys, schema)


def test_extends_expands_environment_variables(tiny_config, tmp_path, monkeypatch):
    monkeypatch.setenv("CONFIGS", str(tiny_config.parent))
    (tmp_path / "child.yaml").write_text(f"extends: $CONFIGS/{tiny_config.name}")
    assert load_config(tmp_path / "child.yaml") == load_config(tiny_config)


def test_overrides_removing_absent_key_warns(tiny_config, caplog):
    load_config(tiny_config, ["data.tune=null", "language_models.mian=null"])
    assert caplog.messages == ["--set language_models.mian=null removes nothing. Check the key."]
