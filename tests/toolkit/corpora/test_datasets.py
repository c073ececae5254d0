import bz2
import gzip
import json
import lzma
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pytest

from conftest import TOY_DATA
from namt_core.config.data import DataConfig
from namt_core.config.loading import load_config
from namt_core.config.schema import Config, SourceConfig
from namt_core.corpus import ParallelText, ReferenceName, Text
from namt_core.errors import NamtError
from namt_core.training import build_training_data
from namt_core.vocabulary import FIRST_WORD
from namt_toolkit.corpora import datasets
from namt_toolkit.corpora.datasets import store_monolingual, store_parallel_text, validate_corpora
from namt_toolkit.corpora.evaluation_sets import read_evaluation_set, read_reference_names
from namt_toolkit.executors.local import LocalExecutor

SOURCE, TARGET = "我爱北京。\n他是学生。\n", "I love Beijing.\nHe is a student.\n"
PAIRS = list(zip(SOURCE.splitlines(), TARGET.splitlines(), strict=True))


@pytest.fixture
def write_file(tmp_path):
    def write(content, suffix=".txt"):
        path = tmp_path / f"file{len(list(tmp_path.iterdir()))}{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write


def make_config(**data):
    """Return a config with only the sections that corpus reading needs."""
    return Config.model_construct(
        source=SourceConfig(language="zh", tokenizer="chinese"),
        target=SourceConfig(language="en", tokenizer="latin"),
        data=DataConfig(**data),
    )


def store_corpora(**data):
    config = make_config(**data)
    first = next(iter(config.data.train.values()))
    output_directory = Path(mkdtemp(dir=Path(first.tsv or first.source).parent))
    report = store_parallel_text(config, LocalExecutor(1), output_directory)
    return ParallelText.load(output_directory), report


def read_corpus(corpus, **data):
    text, report = store_corpora(train={"news": corpus}, **data)
    return text, report["news"]


def get_pairs(text):
    return [(text.source.line(index), text.target.line(index)) for index in range(len(text))]


def get_words(text):
    return [text.vocabulary.decode(row) for row in text.words.rows()]


@pytest.mark.parametrize(
    ("save", "suffix"),
    [
        (lambda text: "\ufeff" + text, ".txt"),
        (lambda text: text.replace("\n", "\r\n"), ".txt"),
        (str.rstrip, ".txt"),
        (lambda text: gzip.compress(text.encode()), ".gz"),
        (lambda text: bz2.compress(text.encode()), ".bz2"),
        (lambda text: lzma.compress(text.encode()), ".xz"),
    ],
)
def test_store_accepts_bom_crlf_and_compression(write_file, save, suffix):
    text, _ = read_corpus(
        {"source": write_file(save(SOURCE), suffix), "target": write_file(save(TARGET), suffix)}
    )
    assert get_pairs(text) == PAIRS
    table = "".join(f"{source}\t{target}\n" for source, target in PAIRS)
    assert get_pairs(read_corpus({"tsv": write_file(save(table), suffix)})[0]) == PAIRS


@pytest.mark.parametrize("character", "\u2028\u2029\x85\f\r\v\x1c\xa0\u3000\t")
def test_store_unicode_separators_split_tokens_not_lines(write_file, character):
    target = TARGET.replace("love ", f"love{character}")
    text, _ = read_corpus({"source": write_file(SOURCE), "target": write_file(target)})
    assert get_words(text.target) == [
        ["i", "love", "beijing", "."],
        ["he", "is", "a", "student", "."],
    ]


def test_store_treats_reserved_markers_as_text(write_file):
    line = "[X] [1] [] (( ||| <s> </s> <unk> &amp; <b> ORG PER"
    text, _ = read_corpus({"source": write_file(line), "target": write_file(line)})
    assert get_pairs(text) == [(line, line)]
    assert text.target.words.values.min() >= FIRST_WORD


def test_store_normalizes_traditional_and_full_width_forms(write_file):
    text, _ = read_corpus({"tsv": write_file("我爱2008年\tI love\n我愛２００８年\tＩ ｌｏｖｅ\n")})
    for side in (text.source, text.target):
        assert get_words(side)[0] == get_words(side)[1]


@pytest.mark.parametrize("key", ["target", "docs"])
def test_validate_corpus_line_count_mismatch_raises(write_file, key):
    corpus = {
        "source": write_file(SOURCE),
        "target": write_file(TARGET),
        key: write_file("a\nb\nc\n"),
    }
    with pytest.raises(NamtError, match=f"{corpus['source']} has 2 .* {corpus[key]} has 3"):
        validate_corpora(make_config(train={"news": corpus}))


@pytest.mark.parametrize("key", ["references", "docs"])
def test_validate_test_set_line_count_mismatch_raises(write_file, key):
    short = write_file("a\n")
    test = {"source": write_file(SOURCE), "references": [write_file(TARGET)]}
    test[key] = [write_file(TARGET), short] if key == "references" else short
    config = make_config(train={"news": {"tsv": write_file("我\tI")}}, test={"one": test})
    with pytest.raises(NamtError, match=f"{test['source']} has 2 .* {short} has 1"):
        validate_corpora(config)


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_store_non_utf8_requires_encoding(write_file, encoding):
    corpus = {
        "source": write_file(SOURCE.encode(encoding)),
        "target": write_file(TARGET.encode(encoding)),
    }
    with pytest.raises(NamtError, match=f"{corpus['source']}, line 1.*--encoding"):
        read_corpus(corpus)
    assert get_pairs(read_corpus(corpus, encoding=encoding)[0]) == PAIRS
    assert get_pairs(read_corpus({**corpus, "encoding": encoding})[0]) == PAIRS


def test_store_counts_and_logs_dropped_pairs(write_file, caplog):
    rows = [
        "好\tgood",
        "\tnothing",
        "\u200b\tinvisible",
        "我 " * 21 + "\t" + "I " * 21,
        "好\t" + "good " * 10,
        "我愛北京 。\tanother translation",
        "另一句\tHE IS A STUDENT .",
        "no tab here",
        "坏\tbad",
    ]
    tune = {"source": write_file(SOURCE), "references": [write_file("a\nb\n"), write_file(TARGET)]}
    with caplog.at_level("INFO", "namt"):
        text, report = read_corpus({"tsv": write_file("\n".join(rows))}, tune=tune, max_tokens=20)
    assert get_pairs(text) == [("好", "good"), ("坏", "bad")]
    assert text.kept_lines.nonzero()[0].tolist() == [0, 8]
    assert json.loads(json.dumps(report)) == {
        "kept": 2,
        "dropped": {
            "empty": 2,
            "too long": 1,
            "length ratio": 1,
            "in a tune or test set": 2,
            "not two columns": 1,
        },
    }
    assert "news: kept 2 lines, dropped 7 (empty: 2" in caplog.text


def test_store_with_corpus_max_tokens_replaces_global_limit(write_file):
    table = write_file("好\tgood\n很好\tit is very good\n很好\tit is very good indeed")
    text, _ = read_corpus({"tsv": table, "max_tokens": 4}, max_tokens=2)
    assert text.kept_lines.tolist() == [True, True, False]


def test_store_monolingual_excludes_test_sentences(write_file, tmp_path):
    config = make_config(
        train={"news": {"tsv": write_file("我\tI")}},
        monolingual={"web": {"file": write_file("One.\n\ni love Beijing.\nTwo.\n")}},
        test={"one": {"source": write_file(SOURCE), "references": [write_file(TARGET)]}},
    )
    store_monolingual(config, LocalExecutor(1), tmp_path)
    assert get_words(Text.load(tmp_path / "web")) == [["one", "."], ["two", "."]]


def test_store_monolingual_keeps_ids_of_kept_lines_and_rejects_short_file(write_file, tmp_path):
    text = write_file("One.\n\ni love Beijing.\nTwo.\nThree.\nFour.\n")
    data = {
        "train": {"news": {"tsv": write_file("我\tI")}},
        "test": {"one": {"source": write_file(SOURCE), "references": [write_file(TARGET)]}},
    }
    corpus = {"file": text, "docs": write_file("a\nx\ny\nb \nb\n\n")}
    store_monolingual(make_config(monolingual={"web": corpus}, **data), LocalExecutor(1), tmp_path)
    assert np.load(tmp_path / "web" / "documents.npy").tolist() == [0, 1, 1, -1]
    corpus["docs"] = write_file("a\n")
    with pytest.raises(NamtError, match="has 6 lines but"):
        validate_corpora(make_config(monolingual={"web": corpus}, **data))


def test_store_numbers_documents_across_corpora(write_file):
    train = {
        "blank": {"tsv": write_file("\n一\tone\n二\ttwo\n\t\n\n三\tthree\n\n\tgone\n\n四\tfour\n")},
        "none": {"tsv": write_file("五\tfive\n六\tsix\n\n")},
        "ids": {
            "source": write_file(SOURCE),
            "target": write_file(TARGET),
            "docs": write_file("1\n1 \n"),
        },
    }
    text, _ = store_corpora(train=train)
    assert text.documents.tolist() == [0, 0, 1, 2, -1, -1, 3, 3]
    assert [part[:3] for part in text.parts] == [("blank", 0, 4), ("none", 4, 6), ("ids", 6, 8)]


def test_store_strips_qualifiers_only_from_lexicon(write_file):
    table = write_file(
        "格鲁吉亚\tGeorgia (country)\n科科斯（基林）群岛\tCocos (Keeling) Islands\n（笑）\t(laughs)"
    )
    assert get_pairs(read_corpus({"tsv": table, "lexicon": True})[0]) == [
        ("格鲁吉亚", "Georgia"),
        ("科科斯群岛", "Cocos Islands"),
        ("（笑）", "(laughs)"),
    ]
    assert get_pairs(read_corpus({"tsv": table})[0])[0] == ("格鲁吉亚", "Georgia (country)")


def test_store_removes_spreadsheet_quotes_and_keeps_literal_quotes(write_file):
    saved, _ = read_corpus({"tsv": write_file('说好\t"Say ""yes"""\t\t\n"好"\t"Yes, good"\n')})
    assert get_pairs(saved) == [("说好", 'Say "yes"'), ("好", "Yes, good")]
    handwritten, _ = read_corpus({"tsv": write_file('好\t"Yes"\n是\t"Yes, he\n')})
    assert get_pairs(handwritten) == [("好", '"Yes"'), ("是", '"Yes, he')]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no text"),
        ("\n\t\n", "has no text"),
        ("我\t\n", r"Nothing is left of the corpus 'news' \(empty: 1\)"),
        ("我,I\n你,you\n", "line 1: it has 0 tabs"),
        ("1.2\t我\tI\n", "line 1: it has 2 tabs"),
    ],
)
def test_store_empty_or_malformed_corpus_raises(write_file, content, message):
    with pytest.raises(NamtError, match=message):
        read_corpus({"tsv": write_file(content)})


@pytest.mark.parametrize("limit", ["SHARD_LINES", "SHARD_CHARACTERS"])
def test_store_is_independent_of_shard_size(write_file, monkeypatch, limit):
    corpus = {"tsv": write_file("一\tone\n\t\n\tgone\n二\ttwo one\n三\tthree\n")}
    unsharded, _ = read_corpus(corpus)
    monkeypatch.setattr(datasets, limit, 1)
    sharded, _ = read_corpus(corpus)
    assert get_pairs(sharded) == get_pairs(unsharded)
    assert sharded.target.words.values.tolist() == unsharded.target.words.values.tolist()


def test_read_evaluation_set_loads_references_documents_and_names(write_file):
    test = {
        "source": write_file(SOURCE),
        "references": [write_file(TARGET), write_file("a\nb\n")],
        "docs": write_file("x\ny\n"),
        "names": write_file('line\ttype\trarity\tname\n1\tloc\tRare\t"Beijing"\n\t\t\t\n'),
    }
    config = make_config(train={"news": {"tsv": write_file("我\tI")}}, tune=test)
    tune = read_evaluation_set(config.data.tune, config)
    assert tune.documents == ["x", "y"]
    assert [reference[:2] for reference in tune.references] == [
        (("I love Beijing.", "a"), (ReferenceName("Beijing", "LOC", True),)),
        (("He is a student.", "b"), ()),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("3\tPER\trare\tLi", "from 1 to 2"),
        ("0\tPER\trare\tLi", "from 1 to 2"),
        ("1\tMISC\trare\tLi", "not a type"),
        ("1\tPER\toften\tLi", "not a rarity"),
        ("1,PER,rare,Li", "with tabs"),
    ],
)
def test_read_reference_names_invalid_row_reports_line(tmp_path, row, message):
    (tmp_path / "names.tsv").write_text(f"1\tPER\trare\tWang\n{row}\n")
    with pytest.raises(NamtError, match=f"names.tsv, line 2: .*{message}"):
        read_reference_names(tmp_path / "names.tsv", 2)


def test_tune_stage_stores_set_with_names_and_documents(tiny_config, tmp_path):
    (tmp_path / "names").write_text("1\tPER\trare\tWang\n")
    overrides = [
        f"data.tune.names={tmp_path / 'names'}",
        f"data.tune.docs={TOY_DATA / 'tune.docs'}",
    ]
    config = load_config(tiny_config, overrides)
    tune_set = build_training_data(config, ["tune"], executor=LocalExecutor(1)).tune
    assert tune_set == read_evaluation_set(config.data.tune, config)
    assert tune_set.references[0].names[0].text == "Wang"
