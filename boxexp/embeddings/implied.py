"""The whole hierarchy that a model implies. It agrees with `parents` and `ancestors`, and is far quicker."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from boxexp.embeddings.model import GraphModel, Rows
from boxexp.embeddings.relatives import Relatives, TooLarge, listed_pairs
from boxexp.hierarchy.closure import MAX_CLOSURE
from boxexp.hierarchy.edges import Edges
from boxexp.kernels.nesting import BoxTree, direct_pairs

_CHILDREN_AT_ONCE = 512


class ImpliedHierarchy(NamedTuple):
    edges: Edges  # (child, parent)
    descendants: NDArray[np.int64]  # how many each node has
    listed: Edges | None  # every (descendant, ancestor) of a learned model; for exact boxes they follow from the edges


def implied_hierarchy(model: GraphModel) -> ImpliedHierarchy:
    every = np.arange(len(model.names))
    if model.is_exact:
        held = boxes_held(model, every)
        if held.sum() > MAX_CLOSURE:
            raise TooLarge
        return ImpliedHierarchy(direct_pairs(*model.embeddings.zZ), held, None)
    listed = listed_pairs(model, every)
    child, parent = model.depths[listed.T]
    edges = Relatives(model, model.threshold).edges_among(_direct(listed[child > parent], len(every)))
    return ImpliedHierarchy(edges, np.bincount(listed[:, 1], minlength=len(every)), listed)


def boxes_held(model: GraphModel, rows: Rows) -> NDArray[np.int64]:
    """How many of these exact boxes lie in each. With its corners swapped, a box lies in those that it holds."""
    z, Z = model.embeddings[rows].zZ
    return BoxTree.of(Z, z).holders(np.ones(len(rows), bool))[0] - 1


def all_ancestors(model: GraphModel, rows: Rows) -> Rows:
    """The ancestors of any of `rows`."""
    if not model.is_exact:
        return np.unique(listed_pairs(model, rows)[:, 1])
    tree, is_child = BoxTree.of(*model.embeddings.zZ), np.isin(np.arange(len(model.names)), rows)
    counts, _ = tree.holders(is_child)
    if counts.sum() > MAX_CLOSURE:
        raise TooLarge
    return np.unique(np.concatenate([np.unique(pairs[:, 1]) for pairs in tree.pairs(counts)]))


def _direct(below: Edges, nodes: int) -> Edges:
    """The pairs with no node between them, which are those that the square of their matrix lacks."""
    matrix, edges = csr_array((np.ones(len(below), bool), tuple(below.T)), (nodes, nodes)), []
    for start in range(0, nodes, _CHILDREN_AT_ONCE):
        some = matrix[start : start + _CHILDREN_AT_ONCE]
        child, parent = (some > some @ matrix).nonzero()
        edges.append(np.stack([start + child, parent], 1))
    return np.concatenate(edges).astype(np.int32)
