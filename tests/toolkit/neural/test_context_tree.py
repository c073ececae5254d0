from hypothesis import given
from hypothesis import strategies as st

from namt_toolkit.neural import context_tree
from namt_toolkit.neural.context_tree import build_trees
from namt_toolkit.neural.settings import ContextSharing

ROWS = st.lists(
    st.lists(st.integers(2, 4), max_size=8).map(lambda tokens: [0, *tokens, 1]),
    min_size=1,
    max_size=12,
)


def get_contexts(trees):
    """Return (context tokens, predicted token) for each prediction of each row index."""
    contexts = {}
    for tree in trees:
        mask = tree.build_mask(len(tree))
        for index, node, token in tree.predictions:
            path = [t for t, is_visible in zip(tree.tokens, mask[node], strict=True) if is_visible]
            contexts.setdefault(index, []).append((path, token))
    return contexts


@given(ROWS, st.none() | st.integers(1, 4))
def test_build_trees_any_rows_keep_the_last_context_tokens(rows, size):
    contexts = get_contexts(build_trees(rows, ContextSharing(context_size=size)))
    start = -(size or 100)
    for index, row in enumerate(rows):
        expected = [(row[:end][start:], row[end]) for end in range(1, len(row))]
        assert [(path[start:], token) for path, token in contexts[index]] == expected
    assert contexts[0] == [(rows[0][:end], rows[0][end]) for end in range(1, len(rows[0]))]


def test_build_trees_context_size_shares_the_suffix():
    rows = [[0, 2, 4, 5, 6, 7, 1], [0, 3, 4, 5, 6, 7, 1]]
    [exact], [merged] = (build_trees(rows, ContextSharing(context_size=n)) for n in (None, 2))
    assert (len(exact), len(merged)) == (11, 8)


def test_build_trees_max_cost_skips_only_the_rows_that_exceed_it():
    rows = [[0, 2, 3, 1], [0, 4, 5, 6, 7, 1], [0, 2, 4, 1]]
    assert get_contexts(build_trees(rows, ContextSharing(max_cost=1.5))).keys() == {0, 2}


def test_build_trees_long_list_is_split(monkeypatch):
    monkeypatch.setattr(context_tree, "MAX_TREE_SIZE", 4)
    trees = build_trees([[0, first, 9, 1] for first in range(2, 8)], ContextSharing())
    assert list(map(len, trees)) == [5, 5, 5]
    assert len(get_contexts(trees)) == 6
