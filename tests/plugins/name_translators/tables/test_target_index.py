from hypothesis import given
from hypothesis import strategies as st

from namt_core.sorted_rows import SortedRows
from namt_plugins.name_translators.tables.target_index import TargetIndex
from namt_toolkit.names.matching import fold_name

TARGETS = st.text("aAá1 -@[李", max_size=3)


@given(st.lists(TARGETS, max_size=30), TARGETS)
def test_find_rows_equals_linear_scan(targets, query):
    rows = SortedRows((f"名{index}", target, "PER", 1) for index, target in enumerate(targets))
    index = TargetIndex(rows.data)
    for target in (query, *targets):
        key = fold_name(target) or target
        expected = [row for row in rows if (fold_name(row[1]) or row[1]) == key]
        assert index.find_rows(target) == expected
