import pickle
import random

import pytest

from namt_core.sorted_rows import SortedRows


@pytest.mark.parametrize("row_count", [0, 1, 3000])
def test_sorted_rows_with_random_keys_agrees_with_linear_scan(tmp_path, row_count):
    generator = random.Random(0)

    def create_key():
        return "".join(generator.choices("a é中\U00020000", k=generator.randint(0, 6)))

    rows = [[create_key(), "x" * generator.choice([0, 3, 3, 1500])] for _ in range(row_count)]
    SortedRows(rows).save(tmp_path / "rows.tsv")
    table = SortedRows.load(tmp_path / "rows.tsv")
    assert len(table) == row_count
    assert sorted(table) == sorted(pickle.loads(pickle.dumps(table))) == sorted(rows)
    for key in [*(create_key() for _ in range(200)), *(row[0] for row in rows[:50]), "\ud800"]:
        assert table.get(key) == sorted(row[1:] for row in rows if row[0] == key)
        assert table.has_prefix(key) == any(row[0].startswith(key) for row in rows)
