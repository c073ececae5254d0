import re
import runpy
from pathlib import Path

import pytest

from namt_core.config.yaml_tree import read_yaml
from namt_plugins.commands.ablate.results import ClaimResult, Gain, Results, RowResult, Score
from namt_plugins.commands.ablate.scores import write_scores

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
EXPERIMENT = """
rows: {old: {}, new: {}, broken: {}, later: {}}
claims: {It helps: {row: new}, It helps later: {row: later, reported: 0.4}}
"""


@pytest.fixture(scope="module")
def hook():
    pytest.importorskip("matplotlib")
    return runpy.run_path(str(ROOT / "docs" / "hooks" / "generate_experiments.py"))


def test_format_experiment_without_or_with_partial_scores_marks_missing_parts(hook, tmp_path):
    (experiment := tmp_path / "trial.yaml").write_text(EXPERIMENT)
    text = hook["format_experiment"](experiment, scores := tmp_path / "trial.json")
    assert text.count("| not run |") == 2

    gain = Gain(0.5, 0.2, 0.8, 0.001)
    rows = [
        RowResult("old", None, [1], scores={"news": {"BLEU": Score(20, 19, 21, [20], None, None)}}),
        RowResult(
            "new", "old", [1], scores={"news": {"BLEU": Score(20.5, 0, 0, [20.5], None, gain)}}
        ),
        RowResult("broken", "old", error="/private/path is missing"),
    ]
    claims = [ClaimResult("It helps", "new", "old", "BLEU", None, "holds", gain, 1)]
    signatures = {"news": {"BLEU": "signature"}}
    write_scores(Results("trial", {"namt": "9"}, {"BLEU": True}, signatures, rows, claims), scores)
    text = hook["format_experiment"](experiment, scores)
    assert "private" not in scores.read_text()
    assert "| It helps | +0.50 BLEU (+0.20 to +0.80) | 0.001 | 1 |  | holds |" in text
    assert "| It helps later |  |  |  | +0.4 | not run |" in text
    assert "| broken | old | 0 | failed |\n| later |  | 0 | not run |" in text
    assert "<img" in text


def test_experiments_page_has_every_shipped_experiment(hook):
    page = (ROOT / "docs" / "reference" / "experiments.md").read_text("utf-8")
    text = re.sub(r"\\(.)", r"\1", hook["on_page_markdown"](page))
    for path in (ROOT / "configs" / "experiments").glob("*.yaml"):
        assert f"<!-- experiment: {path.stem} -->" in page
        assert all(statement in text for statement in read_yaml(path).get("claims", ()))
