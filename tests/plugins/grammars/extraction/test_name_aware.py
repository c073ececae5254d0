from types import SimpleNamespace

import numpy as np

from namt_core.ragged import Ragged
from namt_plugins.grammars.extraction import HieroSettings, PhraseSettings, aligned_text
from namt_plugins.grammars.extraction.grammar import Extractor
from support.aligned_text import build_training_data, get_rules_by_text

PER, ORG, LOC = range(3)
# The given name is linked to the verb by mistake, and the first link of all is missing.
VISIT = ("王 小明 访问 了 巴黎", "wang xiaoming visited paris", [(1, 1), (1, 2), (2, 2), (4, 3)])
TEXT = [("你好", "hello", [(0, 0)]), VISIT]
NAMES = [(1, 0, 2, 0, 2, PER), (1, 4, 5, 3, 4, LOC)]


def extract_rules(settings, text=TEXT, names=NAMES, **more):
    return get_rules_by_text(
        Extractor(settings).extract(build_training_data(text=text, names=names, **more))
    )


def test_name_aware_rules_have_linked_types():
    rules = extract_rules(HieroSettings())
    typed = rules["PER 访问 了 LOC", "PER visited LOC"]
    assert typed["links"] == [(0, 0), (1, 1), (3, 2)]
    assert typed["name_types"] == [1 + PER, 0, 1 + LOC]
    assert rules["PER", "PER"]["lexical_forward"] == 0
    assert ("PER X1 了 LOC", "PER X1 LOC") in rules


def test_typed_copies_do_not_recount_ordinary_rules():
    rules = extract_rules(
        PhraseSettings(features=["mutual_information"], discounts=[], quantize=False)
    )
    assert rules["访问", "visited"]["count"] == 1
    assert rules["访问", "visited"]["mutual_forward"] == rules["PER", "PER"]["mutual_forward"] == 0


def test_name_words_link_only_within_name_pair():
    rules = extract_rules(HieroSettings())
    assert rules["王 小明", "wang xiaoming"]["name_types"] == [1 + PER] * 2
    assert ("小明", "wang xiaoming") not in rules
    assert ("访问", "visited") in rules


def test_name_aware_off_only_marks_names():
    rules = extract_rules(HieroSettings(name_aware=False))
    assert rules.keys() == extract_rules(HieroSettings(), names=None).keys()
    assert rules["巴黎", "paris"]["name_types"] == [1 + LOC]


def test_rule_has_at_most_two_types():
    text = [("甲 乙 丙", "a b c", [])]
    rules = extract_rules(PhraseSettings(), text, [(0, i, i + 1, i, i + 1, ORG) for i in range(3)])
    assert {source for source, _ in rules if "ORG" in source} == {"ORG", "ORG ORG"}


def test_empty_name_list_yields_plain_grammar():
    assert extract_rules(HieroSettings(), names=[]) == extract_rules(HieroSettings(), names=None)


def test_chunked_annotation_matches_unchunked(monkeypatch):
    text = [*TEXT, ("12 人", "13 people", [(0, 0), (1, 1)]), VISIT]
    names = [*NAMES, (3, 4, 5, 3, 4, ORG)]
    expected = extract_rules(HieroSettings(), text, names)
    monkeypatch.setattr(aligned_text, "_CHUNK_WORDS", 1)
    assert extract_rules(HieroSettings(), text, names) == expected


def test_realign_updates_links_of_both_copies(monkeypatch):
    monkeypatch.setattr(aligned_text, "_CHUNK_WORDS", 1)

    def align(source, target, data):
        assert (source.lengths.tolist(), target.lengths.tolist()) == ([1, 4], [1, 3])
        return Ragged(np.array([(0, 0), (0, 2), (2, 1)], np.int16), np.array([0, 1, 3]))

    aligner_use = SimpleNamespace(create=lambda: SimpleNamespace(align=align))
    config = SimpleNamespace(require_use=lambda kind: aligner_use)
    rules = extract_rules(HieroSettings(realign=True, loose_words=0), config=config)
    assert rules["PER 访问 了 LOC", "PER visited LOC"]["links"] == [(0, 0), (2, 1), (3, 2)]
    assert ("了", "visited") in rules
    assert ("访问", "visited") not in rules
