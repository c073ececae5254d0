import logging
from itertools import pairwise

import pytest

from namt_core.errors import NamtError
from support.annotated_text import tag_line, train_tagger, write_labels


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    return write_labels(tmp_path_factory.mktemp("labels") / "zh.jsonl")


def train_hybrid(config, labels, extra_settings=""):
    return train_tagger(config, f"{{use: hybrid, source_labels: [{labels}], {extra_settings}}}")


def test_train_tunes_lambda_and_finds_unseen_names(tiny_config, labels, caplog):
    with caplog.at_level(logging.INFO, "namt"):
        tagger = train_hybrid(tiny_config, labels)
    assert "F1 by lambda: 0.0" in caplog.text
    assert tag_line(tagger, "记者赵小刚昨天在湖南省采访。") == [
        ("赵小刚", "PER"),
        ("湖南省", "LOC"),
    ]
    assert tag_line(tagger, "他們參觀了 河北研究院。") == [("河北研究院", "ORG")]
    assert tag_line(tagger, "今天的天气很好。") == tag_line(tagger, " ") == []


def test_tag_with_different_pos_weight_changes_names(tiny_config, labels):
    line = "记者诸葛亮昨天在乌鲁木齐采访，伟丽建国说。"
    without, heavy = (train_hybrid(tiny_config, labels, f"pos_weight: {w}") for w in (0, 20))
    assert tag_line(without, line) != tag_line(heavy, line)


def test_tag_long_line_returns_ordered_disjoint_names(tiny_config, labels):
    (names,) = train_hybrid(tiny_config, labels).tag(
        ["王伟说，北京大学校长李建国在法国。" * 20], "source"
    )
    assert len(names) >= 60
    assert all(left.end <= right.start for left, right in pairwise(names))
    assert all(0.5 < name.confidence < 1 for name in names)


def test_tag_side_without_labels_raises(tiny_config, labels):
    with pytest.raises(NamtError, match="target_labels"):
        train_hybrid(tiny_config, labels).tag(["Ann"], "target")
