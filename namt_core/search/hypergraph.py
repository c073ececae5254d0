"""The output of a decoder: a packed hypergraph, and the derivations extracted from it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.ragged import Ragged

EDGE = np.dtype(
    [
        ("score", np.float64),  # of the best derivation that uses this edge
        ("option", np.int32),
        ("first", np.int32),
        ("second", np.int32),
        ("alternative", np.int32),  # the node's next edge, or NONE
    ]
)
"""A hyperedge. A node is identified by the index of its best incoming edge.

If `option` is set, `first` and `second` are the tail nodes that fill its gaps. If it is NONE, the
edge concatenates them. Either tail may be NONE.
"""


class Forest(NamedTuple):
    """A hypergraph: `edges` is EDGE[edge_count]; `root` is NONE if there is no translation."""

    edges: NDArray
    root: int


class Derivations(NamedTuple):
    """The best derivation of each distinct translation, by descending score.

    Every field has one row per derivation: float64 `scores`, int32 target word ids in `words`, and
    int32 (source token, target word) pairs in `links`.
    """

    scores: NDArray
    words: Ragged
    links: Ragged
    options: Ragged
    """Option indices in preorder: a rule, then the contents of its gaps in target order."""
    proposals: Ragged
    """Rows of (proposal in the lattice, first word, end word)."""
    concatenation_counts: NDArray
    """The number of edges that concatenate two nodes, such as glue rule applications."""
