import json
import tomllib

import pytest

from conftest import ROOT
from namt_core.config.loading import read_tree, validate_settings
from namt_core.config.schema import Config


def test_entry_points_cover_every_plugin_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    packages = {
        ".".join(path.parts[-4:-1]) for path in ROOT.glob("plugins/namt_plugins/*/*/__init__.py")
    }
    assert set(project["entry-points"]["namt"].values()) == packages


@pytest.mark.parametrize(
    "path",
    sorted(ROOT.glob("configs/*-*/*.yaml")),
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_shipped_configs_are_valid_apart_from_their_data(path):
    tree = json.loads(json.dumps(read_tree(path)))  # As in a model, whose files need not exist.
    config = validate_settings(Config, tree, str(path), {"stored": {}})
    assert "-".join(config.languages) == path.parent.name
    for use in config.get_all_uses().values():
        use.settings.check(config)
