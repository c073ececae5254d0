from itertools import islice

import pytest

from namt_core import NamtError
from namt_toolkit.names import packages


def test_require_package_missing_gives_install_command(monkeypatch):
    monkeypatch.setattr(packages, "get_package_version", lambda package: None)
    with pytest.raises(NamtError, match="pip install --no-deps rigour"):
        next(packages.iter_wikidata_name_words())


@pytest.mark.slow
def test_readers_yield_known_entries():
    assert ("悉尼", "Sydney") in {name[:2] for name in packages.iter_geonames_cities()}
    assert ("佐藤", "Sato", "PER", "s") in packages.iter_jmnedict_names()
    assert ("愛", "korean", "애") in islice(packages.iter_character_readings(), 1000)
    assert packages.get_jyutping("陈") == "can4"
    assert packages.get_english_zipf("Tokyo") > packages.get_english_zipf("Tonkin")


@pytest.mark.slow
@pytest.mark.skipif(not packages.get_package_version("rigour"), reason="needs rigour")
def test_iter_wikidata_name_words_yields_cased_spellings():
    assert ("史密斯", "Smith", "PER", "") in packages.iter_wikidata_name_words()
