import json

import numpy as np
import pytest

from namt_core.config.fields import InputFile
from namt_core.config.loading import load_config
from namt_core.errors import NamtError
from namt_core.ragged import Ragged
from namt_core.training import build_training_data
from namt_plugins.taggers.crf import BilingualSettings
from namt_plugins.taggers.crf.tagger import BilingualTagger
from namt_toolkit.executors.local import LocalExecutor
from namt_toolkit.names.capitalization import read_cues, tag_capitalized_names
from support.annotated_text import tag_line, train_tagger, write_labels


@pytest.fixture(scope="module")
def tagger(tiny_config, tmp_path_factory):
    directory = tmp_path_factory.mktemp("labels")
    (directory / "tagged.txt").write_text("阿/nr 凡提/nr 笑/v 了/u 。/w\n" * 60, "utf-8")
    tagged = f"{{file: {directory / 'tagged.txt'}, names: {{nr: PER}}}}"
    labels = write_labels(directory / "zh.jsonl")
    return train_tagger(
        tiny_config, f"{{use: bilingual, source_labels: [{labels}], source_tagged: {tagged}}}"
    )


def test_tag_with_labels_finds_unseen_names(tagger):
    assert tag_line(tagger, "记者赵小刚昨天在湖南省采访。") == [
        ("赵小刚", "PER"),
        ("湖南省", "LOC"),
    ]
    assert tag_line(tagger, "今天的天气很好。") == []


def test_tag_with_pos_corpus_finds_its_names(tagger):
    assert tag_line(tagger, "阿凡提笑了。") == [("阿凡提", "PER")]


def test_tag_traditional_and_full_width_text_gives_same_names(tagger):
    simple, variant = tagger.tag(
        ["张建国说,法国的经济增长很快。", "張建國說，法國的經濟增長很快。"], "source"
    )
    assert simple == variant != []


def test_tag_in_batch_equals_single_line(tagger):
    line = "他们参观了河北银行。"
    names_by_line = tagger.tag(["", "王伟说", line, " \u200b", "😀"], "source")
    assert names_by_line[2] == tagger.tag([line], "source")[0] != []
    assert names_by_line[0] == names_by_line[3] == tagger.tag([], "source") == []


def test_train_without_labels_seeds_both_languages(tiny_config):
    tagger = train_tagger(tiny_config, "bilingual")
    assert ("Beijing", "LOC") in tag_line(tagger, "The meeting was held in Beijing.", "target")
    assert ("北京", "LOC") in tag_line(tagger, "他明天将访问北京。")


def test_train_with_target_labels_projects_to_source(tmp_path):
    people, towns = ["Amina", "Juma", "Neema", "Baraka", "Zawadi"], ["Arusha", "Moshi", "Tanga"]
    pairs = [(person, town) for person in people for town in towns] * 3
    rows = [f"Leo {p} anaishi mjini {t} .\tToday {p} lives in {t} .\n" for p, t in pairs]
    (tmp_path / "sw.tsv").write_text("".join(rows))
    labels = [
        {
            "text": f"Today {p} lives in {t} .",
            "names": [[6, 6 + len(p), "PER"], [16 + len(p), 16 + len(p + t), "LOC"]],
        }
        for p, t in pairs
    ]
    (tmp_path / "en.jsonl").write_text("\n".join(map(json.dumps, labels)))
    (tmp_path / "sw.yaml").write_text(
        "source: {language: sw, tokenizer: latin}\n"
        "target: {language: en, tokenizer: latin, writer: truecase}\n"
        "data: {train: {toy: {tsv: sw.tsv}}}\n"
        "aligner: thot\ndecoder: hiero\nlanguage_models: {main: ngram}\n"
    )
    data = build_training_data(
        load_config(tmp_path / "sw.yaml"), ["text"], executor=LocalExecutor(1)
    )
    diagonal = [[(word, word) for word in range(6)]] * len(data.text)
    vars(data)["links"] = Ragged.from_rows(diagonal, np.int16)
    tagger = BilingualTagger(BilingualSettings(target_labels=[tmp_path / "en.jsonl"]))
    tagger.train(data, tmp_path)
    tagger.load(tmp_path, data.model)
    assert tag_line(tagger, "Leo Rehema anaishi mjini Dodoma.") == [
        ("Rehema", "PER"),
        ("Dodoma", "LOC"),
    ]


def test_tag_capitalized_names_with_cues_at_any_mention_assigns_types():
    lines = [
        "On Monday Foreign Minister Ada Obi left the Bank of Togo.",
        "The Chinese met Obi in Lomé.",
    ]
    names = tag_capitalized_names(lines, read_cues(None, "en"))
    assert [
        [(line[n.start : n.end], n.type) for n in row]
        for line, row in zip(lines, names, strict=True)
    ] == [
        [("Ada Obi", "PER"), ("Bank of Togo", "ORG")],
        [("Obi", "PER"), ("Lomé", "LOC")],
    ]


def test_read_cues_invalid_file_reports_path(tmp_path):
    (tmp_path / "cues.yaml").write_text("title: [mr]")
    with pytest.raises(NamtError, match=r"cues\.yaml"):
        read_cues(InputFile(tmp_path / "cues.yaml"), "en")


@pytest.mark.slow
def test_names_tag_command_writes_row_per_line(run_namt, train_tiny):
    model = train_tiny("names={tagger: bilingual}", "data.tune=null")
    status, out, _ = run_namt("names", "tag", model, stdin="他明天将访问北京。\n\n")
    assert status == 0
    assert list(map(json.loads, out.splitlines())) == [
        {"text": "他明天将访问北京。", "names": [[6, 8, "LOC"]]},
        {"text": "", "names": []},
    ]
    out = run_namt("names", "tag", model, "--side", "target", stdin="He is in Beijing.").out
    assert json.loads(out)["names"] == [[9, 16, "LOC"]]


def test_names_tag_command_without_tagger_fails(run_namt, train_tiny):
    status, _, err = run_namt("names", "tag", train_tiny("data.tune=null"))
    assert status == 1
    assert "no tagger" in err
