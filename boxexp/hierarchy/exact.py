"""Boxes whose containment is exactly a known hierarchy.

A walk visits every node, parents before their children. One dimension is two walks: intervals open in the
order of the first and close in the reverse order of the second, so a descendant always nests. A pair is
wrong if it nests though its parent is no ancestor, and any one walk that reaches the child first rules it
out. Exact boxes are thus a set of linear extensions that realise the order (Dushnik and Miller 1941). The
fewest are NP-hard to find (Yannakakis 1982), so walks are added greedily.

The first dimension is a depth-first walk and its mirror image, as in interval labelling (Yildirim et al.
2010), which is exact for a forest. Each later walk takes next the node that would leave the fewest wrong
pairs standing, and leaves until last the nodes that lead to no wrongly held child. While the wrong pairs
are too many to list, they are counted in a k-d tree and the walks see an even sample of them.

Memory is linear in the size of the graph and of the boxes. Time nears quadratic only far from a tree: where
most nodes have several unrelated parents, or where two lineages thousands deep are joined at every level.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from boxexp.errors import require
from boxexp.hierarchy.edges import Adjacency, Edges, distinct
from boxexp.hierarchy.graph import Graph
from boxexp.kernels.nesting import BoxTree, count_nested
from boxexp.kernels.walks import ancestry, mark_ancestors, walk

__all__ = ["MAX_DIM", "MAX_NODES", "ExactBoxes", "count_nested", "exact_boxes", "verify"]

MAX_DIM = 128  # where the search gives up
MAX_NODES = 1 << 23  # a dimension takes two whole numbers a node, and float32 has them all up to 2 ** 24
_LISTED = 1 << 22  # the most pairs held at once
_NO_PAIRS = np.empty((0, 2), np.int32)

Corners = NDArray[np.float32]
Progress = Callable[[int, int], None]
Steps = NDArray[np.int64]  # when a walk visits each node


@dataclass(frozen=True)
class ExactBoxes:
    """Lower and upper corners of shape (nodes, dim), and how they do on all ordered pairs of nodes."""

    z: Corners
    Z: Corners
    true: int  # (descendant, ancestor) pairs
    wrong: int  # other pairs that nest
    missed: int  # true pairs that do not

    @property
    def precision(self) -> float:
        hits = self.true - self.missed
        return hits / (hits + self.wrong) if self.wrong else 1.0

    @property
    def recall(self) -> float:
        return 1 - self.missed / self.true if self.missed else 1.0

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall)


def check_size(nodes: int) -> None:
    require(nodes <= MAX_NODES, f"The hierarchy has {nodes:,} nodes, and exact boxes have room for {MAX_NODES:,}.")


def exact_boxes(graph: Graph, dim: int | None = None, seed: int = 0, progress: Progress | None = None) -> ExactBoxes:
    """Boxes with `dim` dimensions, or else with as many as it takes to be exact, up to `MAX_DIM`.

    Corners are whole numbers below `2 * len(graph)`, and every side is at least 1.
    `progress(dimensions, wrong)` is called after each dimension.
    """
    require(dim is None or dim >= 1, f"Boxes need at least one dimension, not {dim}.")
    check_size(len(graph))
    z, Z = _search(_Hierarchy(graph), dim, np.random.default_rng(seed), progress)
    return verify(graph, z, Z)


def verify(graph: Graph, z: Corners, Z: Corners) -> ExactBoxes:
    """Holds any boxes to the hierarchy, over all ordered pairs of distinct nodes."""
    true = int(_Hierarchy(graph).ancestors.sum()) - len(graph)
    # Containment is transitive, so if every edge nests then so does every true pair.
    missed = 0 if _nests(z, Z, graph.edges).all() else int((~_nests(z, Z, graph.closure)).sum())
    return ExactBoxes(z, Z, true, count_nested(z, Z) - (true - missed), missed)


class _Hierarchy:
    """What the search asks of a graph, answered without its closure, which may be quadratic in size."""

    def __init__(self, graph: Graph) -> None:
        require(graph.directed, "Exact boxes need a hierarchy, and this graph is undirected.")
        self.nodes = len(graph)
        self.parents = Adjacency.of(graph.edges, self.nodes)
        self.children = Adjacency.of(graph.edges[:, ::-1], self.nodes)
        steps = self.walk(_NO_PAIRS, np.arange(self.nodes))
        require((steps >= 0).all(), "The hierarchy has a cycle.")
        self.order = np.argsort(steps)
        self.ancestors, _ = self._ancestry(_NO_PAIRS)  # how many, with the node itself

    def walk(self, wrong: Edges, ties: NDArray[np.int64]) -> Steps:
        """A walk that reaches the child before the parent in many of the `wrong` pairs."""
        cost = np.bincount(wrong[:, 1], minlength=self.nodes)
        if len(wrong):
            useful = np.bincount(wrong[:, 0], minlength=self.nodes) > 0
            mark_ancestors(self.parents, self.order, useful)
            cost[~useful] = 2 * len(wrong) + 1  # dearer than any useful node, however far it falls
        steps = np.full(self.nodes, -1)
        walk(self.children, Adjacency.of(wrong, self.nodes), ties, np.diff(self.parents.starts), cost, steps)
        return steps

    def wrong_among(self, pairs: Edges) -> Edges:
        pairs = distinct(pairs)
        return pairs[~self._ancestry(pairs)[1]]

    def _ancestry(self, pairs: Edges) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        counts, true = np.zeros(self.nodes, np.int64), np.zeros(len(pairs), bool)
        ancestry(self.parents, self.order, Adjacency.of(pairs, self.nodes), counts, true)
        return counts, true


def _search(
    hierarchy: _Hierarchy, dim: int | None, random: np.random.Generator, progress: Progress | None
) -> tuple[Corners, Corners]:
    lower, upper = np.empty((2, dim or MAX_DIM, hierarchy.nodes), np.float32)  # only rows written take memory
    pairs, all_listed = _NO_PAIRS, False
    suspects = np.ones(hierarchy.nodes, bool)  # a child with no wrong parent never gains one
    for axis in range(len(lower)):
        ties, walks = random.permutation(hierarchy.nodes), []
        for mirrored in ties, hierarchy.nodes - 1 - ties:
            steps = hierarchy.walk(pairs, mirrored)
            pairs = pairs[steps[pairs[:, 1]] < steps[pairs[:, 0]]]
            walks.append(steps)
        lower[axis], upper[axis] = _intervals(*walks)
        z, Z = lower[: axis + 1].T, upper[: axis + 1].T

        wrong = len(pairs)
        if not all_listed:
            holders, nested = BoxTree.of(z, Z).holders(suspects, _LISTED)
            suspects = holders > hierarchy.ancestors
            wrong = int((holders - hierarchy.ancestors)[suspects].sum())
            pairs = hierarchy.wrong_among(nested)
            all_listed = len(pairs) == wrong
        if progress:
            progress(axis + 1, wrong)
        if dim is None and not wrong:
            break
    return z.copy(), Z.copy()


def _intervals(first: Steps, second: Steps) -> tuple[Steps, Steps]:
    """Opens in the order of `first` and closes in the reverse order of `second`, each as early as it can.

    Any merging of the two orders nests the same pairs. This one keeps a forest's siblings from overlapping.
    """
    closing = len(second) - 1 - second
    opened = np.empty_like(first)
    opened[closing] = first + 1
    opened = np.maximum.accumulate(opened)  # how many must have opened before each closing
    return first + np.searchsorted(opened, first, side="right"), closing + opened[closing]


def _nests(z: Corners, Z: Corners, pairs: Edges) -> NDArray[np.bool_]:
    (child, parent), inside = pairs.T, np.ones(len(pairs), bool)
    for lower, upper in zip(z.T, Z.T, strict=True):
        inside &= (lower[parent] <= lower[child]) & (upper[child] <= upper[parent])
    return inside
