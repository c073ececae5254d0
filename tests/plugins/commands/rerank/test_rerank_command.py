from pathlib import Path

import pytest

PLUGIN = Path(__file__).parents[3] / "support/toy_rerankers.py"


@pytest.fixture
def rerank(run_namt, tiny_model, tmp_path):
    def run_rerank(source, nbest, *options, use="crossings"):
        (tmp_path / "source").write_bytes(source.encode())
        (tmp_path / "nbest").write_bytes(nbest.encode())
        files = ["--source", tmp_path / "source", "--nbest", tmp_path / "nbest"]
        reranker = ["--plugin", PLUGIN, "--set", f"rerankers=[{use}]"]
        return run_namt("rerank", tiny_model, *files, *reranker, *options)

    return run_rerank


def test_rerank_without_links_aligns_and_preserves_text(rerank):
    nbest = "0 ||| Beijing president ||| ||| 0\n0 ||| presiDent  BEIJING &amp; <b> ||| ||| -1\n"
    nbest += "2 ||| ||| ||| 0\n"
    assert rerank("总统北京\n\n好\n", nbest)[:2] == (0, "presiDent  BEIJING & <b>\n\n\n")


def test_rerank_uses_input_links_unless_align_is_set(rerank):
    nbest = "0 ||| Beijing president ||| f= 1 ||| -1 ||| 0-0 1-1\n"
    nbest += "0 ||| president Beijing ||| f= 2 ||| 0 ||| 0-1 1-0\n"
    assert rerank("总统 北京\n", nbest, "--align").out == "president Beijing\n"
    assert rerank("总统 北京\n", nbest, "--pretokenized", "--format", "moses").out == (
        "0 ||| Beijing president ||| f= 1 off_diagonal= 0 ||| -1 ||| 0-0 1-1\n"
        "0 ||| president Beijing ||| f= 2 off_diagonal= 2 ||| -20 ||| 0-1 1-0\n"
    )


def test_rerank_with_zero_weight_preserves_best(rerank, run_namt, tiny_model):
    source = "总统访问了北京 <b>a|||b</b>。\n\n他说了[1]。\n"
    nbest = run_namt("translate", tiny_model, "--format", "moses", "--nbest", 5, stdin=source).out
    expected = run_namt("translate", tiny_model, stdin=source).out
    assert rerank(source, nbest, "--set", "weights.off_diagonal=0").out == expected


def test_rerank_adaptive_reranker_uses_whole_input(rerank):
    nbest = "0 ||| a b ||| ||| 0\n0 ||| b c ||| ||| -1\n1 ||| c ||| ||| 0\n"
    assert rerank("一\n二\n", nbest, use="echo").out == "b c\nc\n"


@pytest.mark.parametrize(
    ("source", "nbest", "use", "message"),
    [
        ("一\n二\n", "1 ||| a ||| ||| 0\n", "crossings", "no entry with id 0"),
        ("", "0 ||| a ||| ||| 0\n", "crossings", "the source has 0 lines"),
        ("一\n", "0 ||| a ||| ||| 0 ||| 0-1\n", "crossings", "line 1: the link 0-1 does not fit"),
        ("一\n", f"0 ||| {'a ' * 1001}||| ||| 0\n", "crossings", "over 1,000 tokens"),
        ("一\n", "0 ||| a ||| ||| 0\n", "", "has no reranker"),
    ],
    ids=["missing", "empty source", "link", "long", "no reranker"],
)
def test_rerank_invalid_input_preserves_output_file(rerank, tmp_path, source, nbest, use, message):
    (tmp_path / "out").write_text("original")
    outcome = rerank(source, nbest, "--output", tmp_path / "out", use=use)
    assert outcome.status == 1 and message in outcome.err
    assert (tmp_path / "out").read_text() == "original"
