from pathlib import Path

import pytest

from namt_core.config.loading import load_config
from namt_core.errors import NamtError
from namt_core.training import build_training_data
from namt_plugins.commands.setup.link_files import compute_error_rate, parse_links

DIAGONAL = "0-0 1-1 2-2"
LINES = [DIAGONAL, "", *[DIAGONAL] * 59]


@pytest.fixture
def align(corpus, run_namt):
    run_namt("init", "a.zh", "a.en")
    return lambda *arguments: run_namt("align", *arguments, "--threads", 1)


def write_lines(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return name


def test_error_rate_counts_possible_links_as_neither_missed_nor_wrong():
    gold = [parse_links("1-1 2-2 2p3 3?3", (3, 3), 1, "")]
    rates = compute_error_rate([[(0, 0), (1, 2), (2, 0)]], gold)
    assert rates == pytest.approx({"AER": 40, "precision": 200 / 3, "recall": 50})


def test_align_output_has_one_line_per_corpus_line(align):
    assert align("namt.yaml", "--tokens", "tokens").out.splitlines() == LINES
    assert align("namt.yaml", "--tokens", "alone", "--no-links").out == ""
    assert Path("alone/source.tokens").read_bytes() == Path("a.zh").read_bytes()
    lines = Path("tokens/target.tokens").read_text().splitlines()
    assert lines[:3] == ["cat dog fish", "", "cat dog bird"]


def test_align_encoding_option_applies_to_corpus(align):
    Path("a.zh").write_bytes(Path("a.zh").read_text("utf-8").encode("gbk"))
    assert "a.zh, line 1: this is not utf-8" in align("namt.yaml").err
    assert align("namt.yaml", "--encoding", "gbk").out.splitlines() == LINES


def test_align_with_two_files_needs_no_config(align):
    assert align("--source", "a.zh", "--target", "a.en").out.splitlines() == LINES


def test_gold_pairs_are_aligned_with_the_corpus(align):
    texts = [
        "--source",
        write_lines("g.zh", ["猫 狗 鱼"]),
        "--target",
        write_lines("g.en", ["Cat dog fish"]),
    ]
    outcome = align("namt.yaml", *texts, "--gold", write_lines("g", ["1-1 2p2 3-1"]), "-o", "links")
    assert outcome.out == "AER 40.0  precision 66.7  recall 50.0\n"
    assert Path("links").read_text() == f"{DIAGONAL}\n"
    assert "g, line 1: the link 0-0" in align(*texts, "--gold", write_lines("g", [DIAGONAL])).err
    assert align("namt.yaml", *texts, "--gold", "g", "--gold-from", 0).out.startswith("AER 0.0")
    assert "g.zh has 1 lines but g has 2" in align(*texts, "--gold", write_lines("g", ["", ""])).err


def test_imported_links_skip_the_dropped_pairs(align):
    write_lines("links", ["2-0 0-2", "7-7", "", *["1-1"] * 58])
    outcome = align("namt.yaml", "--set", "aligner={use: pharaoh, file: links}")
    assert outcome.out.splitlines() == ["0-2 2-0", "", "", *["1-1"] * 58]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (LINES[1:], "has 60 lines but data.train"),
        ([*LINES[:-1], "0-3"], "line 61: the link 0-3 is outside its pair"),
        ([*LINES[:-1], "0:1"], "line 61: '0:1' is not a link"),
    ],
)
def test_pharaoh_rejects_invalid_links(align, lines, message):
    write_lines("links", lines)
    assert message in align("namt.yaml", "--set", "aligner={use: pharaoh, file: links}").err


def test_pharaoh_rejects_realignment(align):
    write_lines("links", LINES)
    config = load_config("namt.yaml", ["aligner={use: pharaoh, file: links}"])
    data = build_training_data(config, ["text"])
    source, target = data.text.source.words, data.text.target.words
    with pytest.raises(NamtError, match="modified text"):
        config.aligner.create().align(source._replace(values=source.values[::-1]), target, data)


@pytest.mark.parametrize("line", ["cat\xa0dog fish", "cat \u200b dog fish", "cat\u3000dog fish"])
def test_pharaoh_rejects_token_count_mismatch(align, line):
    align("namt.yaml", "--tokens", ".", "-o", "links")
    setting = "aligner={use: pharaoh, file: links, target_tokens: target.tokens}"
    assert align("namt.yaml", "--set", setting).out.splitlines() == LINES
    write_lines("target.tokens", [line, *Path("target.tokens").read_text().splitlines()[1:]])
    assert "tokens where namt has 3" in align("namt.yaml", "--set", setting).err
