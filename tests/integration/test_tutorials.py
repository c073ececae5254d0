"""Runs the listings and commands of each tutorial, as written, on the trial system."""

import re
import runpy
import shutil
from pathlib import Path

import pytest

from namt_core.registry import load_installed_registry

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
TUTORIALS = sorted((ROOT / "docs" / "tutorials").glob("*.md"))
PLUGIN_TUTORIALS = [path for path in TUTORIALS if path.stem != "getting-started"]
LINE_INDEX_BY_ORDINAL = {"third": 2, "fourth": 3, "fifth": 4, "last": -1}


@pytest.fixture(autouse=True)
def trial_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "trial", tmp_path / "trial"))


@pytest.fixture
def example_package(tmp_path, monkeypatch):
    """Make the example package discoverable by its entry point, as `pip install` would."""
    if "patterns" not in load_installed_registry().list_names("tagger"):
        metadata = tmp_path / "site" / "namt_examples-0.dist-info"
        metadata.mkdir(parents=True)
        (metadata / "METADATA").write_text("Name: namt-examples\nVersion: 0\n")
        (metadata / "entry_points.txt").write_text("[namt]\nexamples = namt_examples\n")
        monkeypatch.syspath_prepend(metadata.parent)
        monkeypatch.syspath_prepend(ROOT / "examples")
    load_installed_registry.cache_clear()
    yield
    load_installed_registry.cache_clear()


def run_commands(page, run_namt):
    """Run the `$ namt` lines of `page`, and return the output lines of `namt translate`."""
    output_by_command = {}
    for command in re.findall(r"^\$ namt (.+)", page, re.MULTILINE):
        result = run_namt(*command.split())
        assert result.status == 0, result.err
        output_by_command[command.split()[0]] = result.out
    return output_by_command["translate"].splitlines()


def test_getting_started_as_written_prints_documented_line(run_namt):
    page = (ROOT / "docs" / "tutorials" / "getting-started.md").read_text("utf-8")
    assert f'"{run_commands(page, run_namt)[-1]}"' in page


@pytest.mark.usefixtures("example_package")
@pytest.mark.parametrize("path", PLUGIN_TUTORIALS, ids=lambda path: path.stem)
def test_plugin_tutorial_as_written_fixes_documented_line(path, run_namt):
    page = path.read_text("utf-8")
    listings = dict(re.findall(r"```\w+\n# (\S+\.(?:py|yaml))\n(.*?)```", page, re.DOTALL))
    for name, content in listings.items():
        Path(name).write_text(content, "utf-8")
    ordinal, expected = re.search(r'The (\w+) line is now "([^"]+)"', page).groups()
    baseline = run_commands(
        "$ namt train system.yaml --out baseline\n$ namt translate baseline --input test.zh",
        run_namt,
    )

    assert expected not in baseline
    assert run_commands(page, run_namt)[LINE_INDEX_BY_ORDINAL[ordinal]] == expected
    (test_file,) = (name for name in listings if name.startswith("test_"))
    runpy.run_path(test_file)["test_contract"]()
