from itertools import permutations
from pathlib import Path

import pytest

WORDS = {"猫": "cat", "狗": "dog", "鱼": "fish", "鸟": "bird", "马": "horse"}


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """In the working directory, 61 lines that match word for word. The second has no source."""
    monkeypatch.chdir(tmp_path)
    rows = [(" ".join(row), " ".join(map(WORDS.get, row))) for row in permutations(WORDS, 3)]
    rows.insert(1, ("", "alone"))
    for name, lines in zip(("a.zh", "a.en"), zip(*rows, strict=True), strict=True):
        Path(name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
