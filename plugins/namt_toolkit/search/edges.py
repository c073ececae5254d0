"""Kernels that add edges to a decoder's hypergraph."""

from typing import Any

from numpy.typing import NDArray

from namt_core.jit import inline
from namt_core.search.task import NONE


@inline
def set_edge(edge: Any, score: float, option: int, first: int, second: int) -> None:
    """Initialize an EDGE record that has no alternative."""
    edge.score, edge.option, edge.first, edge.second = score, option, first, second
    edge.alternative = NONE


@inline
def recombine_edge(edges: NDArray, node: int, edge: int) -> int:
    """Add `edge` to `node`, which may be NONE, and return the node's new id.

    The id changes if `edge` is the best, so no other edge may refer to the node yet.
    """
    if node == NONE or edges[edge].score > edges[node].score:
        edges[edge].alternative = node
        return edge
    edges[edge].alternative = edges[node].alternative
    edges[node].alternative = edge
    return node
