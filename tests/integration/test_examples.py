"""The example package, on the trial system."""

import shutil
from pathlib import Path

import pytest

from namt_core.config.loading import load_config
from namt_core.testing import check_component

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
# For each experiment row: its parent row, its slot and the translation that it fixes.
EXPECTED_BY_ROW = {
    "punctuation": ("base", "feature.punctuation", "Really happy."),
    "clauses": ("base", "feature.clauses", "It rains, go home."),
    "focused": ("base", "language_model.sport", "The coach wins the match."),
    "keywords": ("one-topic", "topics", "The coach wins the match."),
    "suffixes": ("patterns", "name_translator.suffixes", "Shanghai University."),
    "repeats": ("base", "reranker.repeats", "Happy and glad."),
}


@pytest.fixture
def trial_directory(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    return shutil.copytree(ROOT / "examples" / "trial", tmp_path / "trial")


def read_translations(results, row):
    (path,) = (results / "rows" / row).glob("*.txt")
    return path.read_text("utf-8").splitlines()


def test_examples_when_enabled_fix_translations_and_pass_contracts(trial_directory, run_namt):
    # .ci/check-install finds the package by its entry point. Here it is not installed.
    plugin = f"plugins=[{ROOT / 'examples' / 'namt_examples' / '__init__.py'}]"
    results = trial_directory / "results"
    result = run_namt(
        "ablate", trial_directory / "experiment.yaml", "--out", results, "--set", plugin
    )
    assert result.status == 0, result.err
    lines = (trial_directory / "test.zh").read_text("utf-8").splitlines()
    for row, (parent, slot, expected) in EXPECTED_BY_ROW.items():
        assert expected in read_translations(results, row)
        assert expected not in read_translations(results, parent)
        check_component(load_config(results / "rows" / row / "config.yaml"), slot, lines)
    check_component(results / "rows" / "patterns" / "config.yaml", "tagger", lines)
