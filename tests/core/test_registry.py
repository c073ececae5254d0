from importlib.metadata import EntryPoint

import pytest

from namt_core import Component, NamtError, registry
from namt_core.config.loading import validate_settings
from namt_core.config.schema import Config
from namt_core.config.yaml_tree import read_yaml


def test_broken_plugin_fails_only_configs_that_use_it(monkeypatch, tiny_config):
    entries = [*registry.entry_points(group="namt"), EntryPoint("bad", "no_such_plugin", "namt")]
    monkeypatch.setattr(registry, "entry_points", lambda group: entries)
    context, tree = (
        {"registry": registry.load_installed_registry.__wrapped__()},
        read_yaml(tiny_config),
    )
    assert validate_settings(Config, tree, "tiny", context).decoder.name == "hiero"
    with pytest.raises(NamtError, match=r"no_such_plugin .*failed to load"):
        validate_settings(Config, tree | {"features": ["its_feature"]}, "tiny", context)


def test_resolve_missing_extra_reports_install_command():
    component = Component("reranker", "big", "not_installed:Big", extra="namt[big]")
    with pytest.raises(NamtError, match=r'pip install "\.\[big\]"'):
        component.resolve()


def test_get_duplicate_name_reports_both_packages(tmp_path):
    duplicate = tmp_path / "duplicate.py"
    duplicate.write_text(
        "from namt_core import Component, hookimpl\n"
        "@hookimpl\n"
        "def namt_components():\n"
        "    return [Component('decoder', 'hiero', object)]\n"
    )
    with pytest.raises(NamtError, match=r"Both namt .* and .*duplicate\.py"):
        registry.load_installed_registry().load_local_plugins([duplicate]).get("decoder", "hiero")
