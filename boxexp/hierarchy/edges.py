"""Sets of edges as arrays. An edge is a row (child, parent) of node numbers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Edges = NDArray[np.int32]  # shape (edges, 2)
Keys = NDArray[np.int64]


def to_keys(edges: Edges) -> Keys:
    """One integer an edge, which sorts by child and then by parent."""
    return edges[:, 0].astype(np.int64) << 32 | edges[:, 1]


def from_keys(keys: Keys) -> Edges:
    edges = np.empty((len(keys), 2), np.int32)
    edges[:, 0], edges[:, 1] = keys >> 32, keys  # whose low half is all that fits
    return edges


def _sorted_keys(edges: Edges) -> Keys:
    keys = to_keys(edges)
    if (keys[1:] < keys[:-1]).any():  # a closure comes sorted
        keys.sort()
    return keys


def distinct(edges: Edges) -> Edges:
    """Sorted, without repeats."""
    keys = _sorted_keys(edges)
    repeats = np.flatnonzero(keys[1:] == keys[:-1])
    return from_keys(np.delete(keys, repeats) if len(repeats) else keys)


def both_ways(edges: Edges) -> Edges:
    return np.concatenate([edges, edges[:, ::-1]])


def among(edges: Edges, others: Edges) -> NDArray[np.bool_]:
    """Which of `edges` are also in `others`."""
    keys, known = to_keys(edges), np.append(_sorted_keys(others), -1)
    return known[np.searchsorted(known[:-1], keys)] == keys


def spans(starts: NDArray[np.integer], counts: NDArray[np.integer]) -> NDArray[np.int64]:
    """`range(start, start + count)` for each start and count, end to end."""
    return np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())


class Adjacency(NamedTuple):
    """Compressed rows: the edges from `node` end at `targets[starts[node]:starts[node + 1]]`, sorted."""

    starts: NDArray[np.int64]
    targets: NDArray[np.int32]

    @classmethod
    def of(cls, edges: Edges, nodes: int) -> "Adjacency":
        edges = distinct(edges)
        starts = np.concatenate([[0], np.cumsum(np.bincount(edges[:, 0], minlength=nodes))])
        return cls(starts, np.ascontiguousarray(edges[:, 1]))

    def leaving(self, nodes: NDArray[np.integer]) -> Edges:
        """The edges that start at `nodes`."""
        counts = self.starts[nodes + 1] - self.starts[nodes]
        return np.stack([np.repeat(nodes, counts), self.targets[spans(self.starts[nodes], counts)]], axis=1)
