import pytest

from namt_core import Translator
from namt_core.config.loading import load_config
from namt_core.lines import read_lines

UNTUNED = "data.tune=null"
ABLATION = "engine.preserve_facts=false"
# The rules that change a fact have the higher scores.
PHRASES = {
    "他": {"he": 1},
    "不": {"does": 1, "not": 1e-9},
    "去": {"go": 1},
    "不 去": {"goes": 1},
    "不去": {"goes": 1},
    "受伤": {"killed": 1, "injured": 1e-9},
    "死亡": {"died": 1e-9},
    "他 受伤 , 他": {"he injured , he": 1e-12},
    "上海": {"beijing": 1, "shanghai": 1e-9},
    "不到": {"less than a": 1, "cannot reach": 1e-9},
    "价格": {"prices": 1},
    "下降": {"fell to": 1, "fell": 1e-9},
    "了": {"to": 1, "by": 1e-9},
    "至": {"by": 1, "to": 1e-9},
    "下降 了": {"dropped to": 1},
}
GAP_RULES = {"[X][X] 去": ("go [X][X]", "0-1 1-0"), "[X][X] 死亡": ("killed [X][X]", "0-1 1-0")}


@pytest.fixture(scope="module", params=["phrase", "hiero"])
def model(request, train_tiny, tmp_path_factory):
    label = " [X]" if request.param == "hiero" else ""
    lines = [
        f"{source}{label} ||| {target}{label} ||| {score} ||| 0-0"
        for source, targets in PHRASES.items()
        for target, score in targets.items()
    ]
    if label:
        lines += [f"{s} [X] ||| {t} [X] ||| 1 ||| {links}" for s, (t, links) in GAP_RULES.items()]
    table = tmp_path_factory.mktemp("table") / "table"
    table.write_text("\n".join(lines), "utf-8")
    grammar = {"use": "moses", "table": str(table), "scores": {"direct": 1}}
    return train_tiny(UNTUNED, f"decoder={request.param}", f"grammar={grammar}")


def list_translations(model, line, *overrides):
    translator = Translator.load(model, overrides=["decoder.beam=1000", *overrides])
    (results,) = translator.stream([line], nbest=200)
    return [result.text.lower() for result in results]


@pytest.mark.parametrize(
    ("line", "wrong_word", "correct_word"),
    [("他不去", "does", "not"), ("他受伤", "killed", "injured"), ("上海", "beijing", "shanghai")],
)
def test_search_with_imported_table_uses_no_rule_that_changes_a_fact(
    model, line, wrong_word, correct_word
):
    assert correct_word not in list_translations(model, line, ABLATION)[0]
    for text in list_translations(model, line):
        assert correct_word in text
        assert wrong_word not in text


def test_search_before_amount_keeps_by_and_to_apart(model):
    assert "to 5" in list_translations(model, "价格下降了5%", ABLATION)[0]
    assert "to 5" not in list_translations(model, "价格下降了5%")[0]
    # The quantity grammar forces "to" here, whatever the rules for 至 are.
    assert all("by 5" not in text for text in list_translations(model, "价格下降至5%"))
    assert list_translations(model, "价格下降至5%")[0].endswith("to 5%")


def test_search_reads_less_than_only_before_amount(model):
    assert "less than" in list_translations(model, "他去不到上海", ABLATION)[0]
    assert all("less than" not in text for text in list_translations(model, "他去不到上海"))
    assert "less than" in list_translations(model, "他不到30岁")[0]


def test_search_keeps_a_negator_with_its_word(model):
    if Translator.load(model).model.config.decoder.name == "hiero":
        assert "he go not" in list_translations(model, "他不去", ABLATION)
        assert list_translations(model, "他不去") == ["he not go"]
    else:
        deletion = ["decoder.max_deleted=2", "weights.deletion=100"]
        assert "not" not in list_translations(model, "他不去", ABLATION, *deletion)[0]
        assert all("not" in text for text in list_translations(model, "他不去", *deletion))


def test_search_keeps_a_casualty_word_in_its_clause(model):
    line = "他受伤，他死亡"
    is_hierarchical = Translator.load(model).model.config.decoder.name == "hiero"
    assert ("killed he injured, he" in list_translations(model, line, ABLATION)) == is_hierarchical
    assert "killed he injured, he" not in list_translations(model, line)


def test_export_omits_rejected_rules_and_names_sentence_constraints(model, run_namt, tmp_path):
    outcome = run_namt("export", model, "--moses", tmp_path / "on")
    run_namt("export", model, "--moses", tmp_path / "off", "--set", ABLATION)
    on, off = ("\n".join(read_lines(tmp_path / name / "rule-table")) for name in ("on", "off"))
    assert "beijing" in off and "beijing" not in on and "shanghai" in on
    assert "keep negators" in outcome.err
    assert "keep negators" not in (tmp_path / "off" / "moses.ini").read_text()


def test_config_dump_has_engine_only_with_changed_settings(tiny_config):
    assert "engine" not in load_config(tiny_config).model_dump(mode="json")
    dumped = load_config(tiny_config, [ABLATION]).model_dump(mode="json")
    assert dumped["engine"] == {"use": "statistical", "preserve_facts": False}
