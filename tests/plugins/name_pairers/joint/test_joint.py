import re
from types import SimpleNamespace

import numpy as np

from namt_core.corpus import CorpusPart, ParallelText
from namt_core.ragged import Ragged
from namt_core.text import NAME_TYPES, Token
from namt_plugins.name_pairers.joint import JointSettings
from namt_plugins.name_pairers.joint.pairer import JointPairer
from namt_toolkit.corpora.text_building import build_text_from_tokens
from namt_toolkit.executors.local import LocalExecutor
from support.annotated_text import parse_markup

FILLER = [("的 人", "of the people", "0-0 1-2")] * 3


def pair_names(*rows, **settings):
    """Each row has both sides, with the taggers' names marked, and the links."""
    *sides, links = zip(*rows, *FILLER, strict=True)
    annotated = [list(map(parse_markup, side)) for side in sides]
    tagged = {
        row.text: [n._replace(confidence=0.9) for n in row.names] for s in annotated for row in s
    }
    source, target = (make_text([row.text for row in side]) for side in annotated)
    parts = (CorpusPart("all", 0, len(links), False),)
    links = [[tuple(map(int, link.split("-"))) for link in row.split()] for row in links]
    tagger = SimpleNamespace(tag=lambda lines, side: [tagged[line] for line in lines])
    data = SimpleNamespace(
        text=ParallelText(source, target, np.full(len(links), -1), parts),
        links=Ragged.from_rows(links, np.int16),
        model=SimpleNamespace(tagger=tagger),
        executor=LocalExecutor(1),
    )
    return [
        (
            source.get_surface_text(pair, *spans[:2]),
            target.get_surface_text(pair, *spans[2:]),
            NAME_TYPES[name_type],
        )
        for pair, *spans, name_type, _ in JointPairer(JointSettings(**settings)).pair(data).tolist()
    ]


def make_text(lines):
    words = (re.finditer(r"\S+", line) for line in lines)
    return build_text_from_tokens(
        lines, [[Token(w[0].lower(), *w.span()) for w in row] for row in words]
    )


def test_pair_reordered_names_follows_links():
    row = "<PER 王伟> 在 <LOC 北京>", "In <LOC Beijing> , <PER Wang Wei>", "0-3 0-4 1-0 2-1"
    assert pair_names(row) == [("王伟", "Wang Wei", "PER"), ("北京", "Beijing", "LOC")]


def test_pair_trims_articles_and_possessives():
    row = "<ORG 联合国>", "<ORG The United Nations 's> aim", "0-1 0-2"
    assert pair_names(row) == [("联合国", "United Nations", "ORG")]


def test_pair_excludes_separately_linked_title():
    row = "<PER 王> 先生", "Ask <PER Mr Wang>", "0-2 1-1"
    assert pair_names(row) == [("王", "Wang", "PER")]


def test_pair_with_disputed_type_uses_corpus_vote():
    agreed, disputed = (
        ("<ORG 华为>", f"<{name_type} Huawei>", "0-0") for name_type in ("ORG", "PER")
    )
    assert pair_names(disputed, agreed) == [("华为", "Huawei", "ORG")] * 2


def test_pair_one_sided_name_requires_capitalized_projection():
    rows = [("<PER 王伟>", "Ask Wang Wei", "0-1 0-2"), ("<PER 高峰>", "The peak", "0-1")]
    assert pair_names(*rows) == [("王伟", "Wang Wei", "PER")]
    assert pair_names(*rows, one_sided=False) == []


def test_pair_conflicting_spans_are_dropped():
    splits_token = "<LOC 中>美", "<LOC China>", "0-0"
    splits_name = "<LOC 北京> 大学", "At <ORG Peking University>", "0-1 1-2"
    unlinked = "<PER 王伟>", "<PER Li Na>", ""
    assert pair_names(splits_token, splits_name, unlinked) == []
