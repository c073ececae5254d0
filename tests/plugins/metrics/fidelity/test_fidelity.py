import pytest

from namt_core import NamtError
from namt_core.corpus import Reference
from namt_core.testing import check_component
from namt_plugins.metrics.fidelity import FidelitySettings
from namt_plugins.metrics.fidelity.metric import Fidelity
from namt_toolkit.evaluation.metric_reporting import get_details


def count_errors(source, translation, languages=("zh", "en")):
    metric = Fidelity(FidelitySettings())
    (totals,) = metric.statistics([translation], Reference((), (), source, languages))
    return {label: count for label, count in get_details(metric, totals).items() if count}


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("人口约为14亿。", "The population is about 1.4 billion."),
        ("投资3.5亿美元", "an investment of $350 million"),
        ("票价是20元", "A ticket costs RMB 20."),
        ("造成5人受伤", "Five people were injured."),
        ("他没有来。", "He didn’t come."),
        ("结果不稳定", "The results are unstable."),
        ("你去不去？", "Are you going?"),
        ("他不得不离开。", "He had to leave."),
        ("不到3年", "within three years"),
        ("他不仅唱歌", "He not only sings"),
        ("这里缺乏水", "There is no water here"),
        ("欧元的走势", "the euro's trend"),
        ("", ""),
    ],
)
def test_statistics_for_faithful_translation_count_nothing(source, translation):
    assert count_errors(source, translation) == {}
    assert count_errors(translation, source, ("en", "zh")) == {}


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("人口约为14亿。", "The population is US $1.4 billion.", ["added currencies"]),
        ("票价是20元", "A ticket costs $20.", ["lost currencies", "added currencies"]),
        ("有37人", "There are 73 people.", ["lost numbers", "added numbers"]),
        ("有37人", "There are people.", ["lost numbers"]),
        ("蔬菜卖不出", "Vegetables sold out", ["lost negations"]),
        ("他不吃肉，也不喝酒", "He does not eat meat, and drinks", ["lost negations"]),
        ("他永远爱她", "He never loves her", ["added negations"]),
    ],
)
def test_statistics_for_changed_fact_count_it_once(source, translation, expected):
    assert count_errors(source, translation) == dict.fromkeys(expected, 1)


def test_score_with_settings_counts_only_selected_errors():
    reference = Reference((), (), "他没有20元", ("zh", "en"))
    for settings, expected in [({}, 300), ({"errors": "lost"}, 200), ({"facts": "numbers"}, 0)]:
        metric = Fidelity(FidelitySettings(**settings))
        assert metric.score(metric.statistics(["He has $20"], reference)[0]) == expected


def test_statistics_for_unsupported_language_raise():
    with pytest.raises(NamtError, match="for the language 'xx'"):
        count_errors("a", "b", ("xx", "en"))


@pytest.mark.slow
def test_fidelity_as_tuning_metric_meets_contract_and_trains(tiny_config, train_tiny):
    override = "tuning.metrics=[bleu, fidelity]"
    check_component(tiny_config, "metric.fidelity", overrides=[override])
    assert (train_tiny(override) / "weights.json").exists()
