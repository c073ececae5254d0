import gzip
from pathlib import Path

import pytest

from namt_core import NamtError
from namt_toolkit.documents.tmx import iter_tmx_pairs
from support.documents import translate


def build_tmx(*units):
    body = "".join(
        "<tu>"
        + "".join(f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in unit.items())
        + "</tu>"
        for unit in units
    )
    return f'<tmx version="1.4"><header srclang="zh-CN"/><body>{body}</body></tmx>'


def test_tmx_translation_adds_only_missing_variants():
    units = [{"zh-CN": "北京", "EN-US": "Peking"}, {"zh": "<hi>你好</hi><ph>北京</ph>", "fr": "x"}]
    variant = '<tuv xml:lang="en" changeid="MT!"><seg><hi>hello</hi><ph>北京</ph></seg></tuv>'
    expected = build_tmx(*units).replace("</tu></body>", f"{variant}</tu></body>")
    assert translate(build_tmx(*units), "tmx").endswith(expected)


def test_iter_tmx_pairs_skips_markup_other_languages_and_machine_translation(tmp_path):
    pair = {"en": '<bpt i="1">&lt;b&gt;</bpt>Pe<ept i="1">x</ept>king\nDuck', "zho": "北京烤鸭"}
    path = tmp_path / "memory.tmx.gz"
    path.write_bytes(gzip.compress(translate(build_tmx(pair, {"zh": "你好"}), "tmx").encode()))
    assert list(iter_tmx_pairs(path, ("zh", "en"))) == [("北京烤鸭", "Peking Duck")]
    with pytest.raises(NamtError, match="from zh to fr"):
        list(iter_tmx_pairs(path, ("zh", "fr")))


@pytest.mark.slow
def test_init_with_tmx_infers_languages_and_trains(run_namt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = {"猫": "cat", "狗": "dog", "鱼": "fish", "马": "horse"}
    units = [{"zh-CN": f"{a} {b}", "en": f"{words[a]} {words[b]}"} for a in words for b in words]
    Path("memory.tmx").write_text(build_tmx(*units), "utf-16")
    assert run_namt("init", "memory.tmx").status == 0
    assert run_namt("train", "namt.yaml", "--out", "model", "--threads", 1).status == 0
    assert run_namt("translate", "model", stdin="马 鱼\n").out.lower() == "horse fish\n"
