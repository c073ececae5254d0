from math import exp

import numpy as np
import pytest

from namt_core import NamtError, Settings
from namt_core.corpus import Reference, ReferenceName
from namt_core.metrics import line_statistics
from namt_plugins.metrics.names import AccuracySettings, NameBleuSettings
from namt_plugins.metrics.names.accuracy import NameAccuracy
from namt_plugins.metrics.names.f1 import NameF1, NamePrecision
from namt_plugins.metrics.names.name_bleu import NameAwareBleu

TEXTS = ["Lü Wei went to Xi'an on a slow train last week", "we went to the show on a wet day"]
NAMES = (ReferenceName("Lü Wei", "PER", True), ReferenceName("Xi'an", "LOC", False))
REFERENCES = [Reference((TEXTS[0],), NAMES), Reference((TEXTS[1],))]


def sum_statistics(metric, first_line):
    metric.see_references(REFERENCES)
    return line_statistics(metric, [first_line, TEXTS[1]], REFERENCES).sum(axis=0)


def test_accuracy_ignores_case_accents_and_punctuation_but_not_word_boundaries():
    metric = NameAccuracy(AccuracySettings())
    summed = sum_statistics(metric, "LU-WEI's trip to Xi'anyang")
    assert metric.score(summed) == 50
    assert metric.details(summed) == {"PER": 100, "LOC": 0, "rare": 100, "common": 0}
    assert NameAccuracy(AccuracySettings(group="PER")).score(summed) == 100


def test_name_bleu_penalizes_name_errors_more_than_other_errors():
    metric = NameAwareBleu(NameBleuSettings())
    assert metric.score(sum_statistics(metric, TEXTS[0])) == pytest.approx(100)
    wrong_name = sum_statistics(metric, TEXTS[0].replace("Lü Wei", "Lou Way"))
    wrong_words = sum_statistics(metric, TEXTS[0].replace("last week", "one day"))
    assert metric.score(wrong_name) < metric.score(wrong_words) < 100
    assert metric.details(wrong_name)["name penalty"] == pytest.approx(exp(-((1 / 3 - 1) ** 2) / 2))
    assert metric.score(0 * wrong_name) == 0


def test_name_metrics_without_annotations_raise():
    for metric in (NameAccuracy(AccuracySettings()), NameAwareBleu(NameBleuSettings())):
        with pytest.raises(NamtError, match="--names"):
            metric.see_references(REFERENCES[1:])


def test_name_f1_with_false_name_lowers_precision_but_not_recall():
    metric = NameF1(Settings())
    summed = sum_statistics(metric, "Then Lu Wei took the Slow Train to Xi'an. It was late")
    assert metric.details(summed) == {"precision": pytest.approx(200 / 3), "recall": 100}
    assert metric.score(summed) == pytest.approx(80)
    assert NamePrecision(Settings()).score(summed) == pytest.approx(200 / 3)


def test_name_f1_of_batched_empty_totals_is_zero():
    assert NameF1(Settings()).score(np.zeros((2, 3, 4))).tolist() == [[0] * 3] * 2
