import json
from importlib.util import find_spec

import pytest

from namt_core.errors import NamtError
from support.annotated_text import tag_line, train_tagger

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not find_spec("transformers"), reason="transformers is not installed"),
]
MODEL = "dslim/bert-base-NER"


def test_tag_short_and_overlong_lines_finds_names(tiny_config):
    import transformers

    try:
        transformers.AutoConfig.from_pretrained(MODEL)
    except OSError:
        pytest.skip(f"{MODEL} cannot be downloaded")
    tagger = train_tagger(tiny_config, f"{{use: huggingface, target: {MODEL}}}")
    line = "Angela Merkel visited Siemens in Munich."
    expected = [("Angela Merkel", "PER"), ("Siemens", "ORG"), ("Munich", "LOC")]
    assert tag_line(tagger, line, "target") == expected
    assert tag_line(tagger, "It rained all day. " * 105 + line, "target") == expected
    assert tagger.tag([""], "target") == [[]]


def test_load_model_with_custom_code_never_runs_it(tiny_config, tmp_path):
    classes = {"AutoConfig": "own.Config", "AutoModelForTokenClassification": "own.Model"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    with pytest.raises(NamtError, match="no custom code"):
        train_tagger(tiny_config, f"{{use: huggingface, target: {tmp_path}}}").tag(["A"], "target")
    assert not (tmp_path / "ran").exists()
