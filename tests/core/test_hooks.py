"""The registration hooks, and the isolation of plugins that fail."""

from importlib.metadata import EntryPoint

import pytest

from namt_core import NamtError, Settings, registry

HEADER = "from namt_core import Component, hookimpl\n"
VALID_HOOK = """
@hookimpl
def namt_register_feature_functions(register):
    register("example", object)
"""
INVALID_HOOKS = {
    "unknown kind 'rernker'. Did you mean 'reranker'": (
        "def namt_components(): return [Component('rernker', 'other', object)]"
    ),
    "unknown hook 'namt_register_rerankrs'": "def namt_register_rerankrs(register): pass",
    "registrar": "def namt_register_rerankers(registrar): pass",
    "ZeroDivisionError": "def namt_register_rerankers(register): 1 / 0",
    "not a Component": "def namt_components(): return ['other']",
}


@pytest.fixture
def load_plugin(tmp_path):
    def load_plugin(source):
        (path := tmp_path / "plugin.py").write_text(HEADER + source)
        return registry.Registry().load_local_plugins([path])

    return load_plugin


@pytest.mark.parametrize(
    ("hook_name", "kind"),
    [
        ("namt_register_feature_functions", "feature"),
        ("namt_register_lm_providers", "language_model"),
        ("namt_register_topic_analyzers", "topic_analyzer"),
        ("namt_register_name_translators", "name_translator"),
        ("namt_register_rerankers", "reranker"),
    ],
)
def test_typed_hook_registers_component_of_its_kind(load_plugin, hook_name, kind):
    [registration] = load_plugin(
        f"@hookimpl\ndef {hook_name}(register):\n"
        "    register('example', 'builtins:dict', 'Summary.', trains_on=['text'], extra='pkg[x]')\n"
    )
    component = registration.component
    assert (component.kind, component.name, component.summary) == (kind, "example", "Summary.")
    assert (component.resolve(), component.settings) == (dict, Settings)
    assert (component.trains_on, component.extra) == (["text"], "pkg[x]")


@pytest.mark.parametrize("expected", INVALID_HOOKS)
def test_local_plugin_with_invalid_hook_raises(load_plugin, expected):
    with pytest.raises(NamtError, match=rf"(?s)plugin\.py failed to load.*{expected}"):
        load_plugin(f"@hookimpl\n{INVALID_HOOKS[expected]}")


@pytest.mark.parametrize("expected", INVALID_HOOKS)
def test_broken_installed_plugin_registers_nothing_and_others_load(tmp_path, monkeypatch, expected):
    sources = {
        f"{tmp_path.name}_before": VALID_HOOK.replace("example", "before"),
        f"{tmp_path.name}_broken": f"{VALID_HOOK}@hookimpl\n{INVALID_HOOKS[expected]}",
        f"{tmp_path.name}_after": VALID_HOOK.replace("example", "after"),
    }
    for module, source in sources.items():
        (tmp_path / f"{module}.py").write_text(HEADER + source)
    monkeypatch.syspath_prepend(tmp_path)
    entry_points = [EntryPoint(module, module, "namt") for module in sources]
    monkeypatch.setattr(registry, "entry_points", lambda group: entry_points)
    loaded = registry.load_installed_registry.__wrapped__()
    assert [registration.component.name for registration in loaded] == ["before", "after"]
    [(plugin, error)] = loaded.load_errors.items()
    assert "_broken" in plugin
    assert expected in error
