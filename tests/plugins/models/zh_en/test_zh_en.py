import json

import pytest

from namt_core import NamtError, Translator
from namt_core.storage.model_directory import load_model
from namt_plugins.models.zh_en import builder


@pytest.fixture(params=[False, True], ids=["no_packages", "installed_packages"])
def has_packages(request, monkeypatch, tmp_path):
    """Run in a directory whose `zh-en` is not a model, with or without the data packages."""
    (tmp_path / "zh-en").mkdir()
    monkeypatch.chdir(tmp_path)
    if not request.param:
        monkeypatch.setattr(builder, "get_package_version", lambda package: None)
    return request.param


@pytest.mark.slow
def test_zh_en_builds_once_and_serves_name_commands(has_packages, run_namt, tmp_path):
    first = run_namt("names", "translate", "zh-en", "--type", "LOC", stdin="开普敦\n大阪\n")
    assert first.out == "Cape Town\nOsaka\n"
    assert has_packages or "pip install" in first.err

    (tmp_path / "a.zh").write_text("记者单志强在开普敦报道。\n", "utf-8")
    (tmp_path / "a.en").write_text("Reporter Dan Zhiqiang reports from Cape Town.\n", "utf-8")
    check = run_namt("check", "zh-en", "--source", "a.zh", "--translation", "a.en")
    assert "Shan Zhiqiang" in check.out
    assert "Building" not in check.err

    tagged = run_namt("names", "tag", "zh-en", "--input", "a.zh")
    assert json.loads(tagged.out)["names"][0][:3] == [2, 5, "PER"]
    assert "Cape Town" in run_namt("names", "extract", "zh-en", "--source", "a.zh").out
    with pytest.raises(NamtError, match="cannot translate sentences"):
        Translator.load("zh-en").translate("你好。")


def test_load_model_directory_named_zh_en_takes_precedence(tiny_model, tmp_path, monkeypatch):
    (tmp_path / "zh-en").symlink_to(tiny_model)
    monkeypatch.chdir(tmp_path)
    assert load_model("zh-en").config.engine.name == "statistical"


def test_load_model_unwritable_cache_names_the_variable(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NAMT_CACHE", str(tmp_path / "file"))
    with pytest.raises(NamtError, match="NAMT_CACHE"):
        load_model("zh-en")


@pytest.mark.slow
def test_en_zh_without_packages_checks_chinese_translation(run_namt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(builder, "get_package_version", lambda package: None)
    (tmp_path / "a.en").write_text("President Trump paid $2 million in Cape Town.\n", "utf-8")
    (tmp_path / "a.zh").write_text("总统特郎普在开普敦支付了20万美元。\n", "utf-8")
    check = run_namt("check", "en-zh", "--source", "a.en", "--translation", "a.zh", "--fix", "b.zh")
    assert "20万美元" in check.out
    assert (tmp_path / "b.zh").read_text("utf-8") == "总统特朗普在开普敦支付了20万美元。\n"
