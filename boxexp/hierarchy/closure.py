"""Transitive closure and reduction of an acyclic graph, one layer of nodes at a time."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from boxexp.errors import require
from boxexp.hierarchy.edges import Adjacency, Edges, among, distinct, spans

MAX_CLOSURE = 300_000_000
_SLICE = 1 << 22  # pairs handled at once, which bounds the scratch memory


def _check_size(pairs: int) -> None:
    require(pairs <= MAX_CLOSURE, f"The hierarchy has over {MAX_CLOSURE:,} ancestor pairs, which is the limit.")


def layers(edges: Edges, nodes: int) -> list[NDArray[np.int32]]:
    """The nodes by their longest path to a root: roots first, and every parent before its children."""
    children = Adjacency.of(edges[:, ::-1], nodes)
    waiting = np.bincount(children.targets, minlength=nodes)
    layer = np.flatnonzero(waiting == 0).astype(np.int32)
    levels: list[NDArray[np.int32]] = []
    fewest_pairs = 0
    while len(layer):
        fewest_pairs += len(levels) * len(layer)
        _check_size(fewest_pairs)
        levels.append(layer)
        reached, times = np.unique(children.leaving(layer)[:, 1], return_counts=True)
        waiting[reached] -= times
        layer = reached[waiting[reached] == 0]
    require(not waiting.any(), "The hierarchy has a cycle.")
    return levels


def _slices(nodes: NDArray[np.int32], work: NDArray[np.int64]) -> Iterator[NDArray[np.int32]]:
    yield from np.split(nodes, np.flatnonzero(np.diff(np.cumsum(work) // _SLICE)) + 1)


def transitive_closure(edges: Edges, nodes: int) -> Edges:
    """Every (descendant, ancestor) pair, sorted."""
    parents = Adjacency.of(edges, nodes)
    starts, counts = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    ancestors, used = np.empty(len(edges), np.int32), 0
    for layer in layers(edges, nodes)[1:]:
        child, parent = parents.leaving(layer).T
        work = np.bincount(np.searchsorted(layer, child), counts[parent] + 1).astype(np.int64)
        for part in _slices(layer, work):
            direct = parents.leaving(part)
            child, parent = direct.T
            inherited = [np.repeat(child, counts[parent]), ancestors[spans(starts[parent], counts[parent])]]
            pairs = distinct(np.concatenate([direct, np.stack(inherited, axis=1)]))
            first = np.searchsorted(pairs[:, 0], part)
            starts[part], counts[part] = used + first, np.diff(first, append=len(pairs))
            _check_size(used + len(pairs))
            if used + len(pairs) > len(ancestors):
                ancestors = np.concatenate([ancestors[:used], np.empty(used + len(pairs), np.int32)])
            ancestors[used : used + len(pairs)] = pairs[:, 1]
            used += len(pairs)

    closure, used = np.empty((used, 2), np.int32), 0
    for part in _slices(np.arange(nodes, dtype=np.int32), counts):
        rows = closure[used : used + counts[part].sum()]
        rows[:, 0], rows[:, 1] = np.repeat(part, counts[part]), ancestors[spans(starts[part], counts[part])]
        used += len(rows)
    return closure


def transitive_reduction(edges: Edges, closure: Edges, nodes: int) -> Edges:
    """The basic edges: those that no longer path implies. `closure` is that of `edges`."""
    edges = distinct(edges)
    child, parent = edges.T
    starts = np.searchsorted(closure[:, 0], np.arange(nodes + 1))
    ancestors = Adjacency(starts, closure[:, 1])
    # Only an edge with a rival, another from the same child, can be implied.
    rivals = np.flatnonzero(np.bincount(child, minlength=nodes)[child] > 1).astype(np.int32)
    counts = np.diff(starts)[parent]
    implied = np.zeros(len(edges), bool)
    for part in _slices(rivals, counts[rivals]) if len(rivals) else ():
        beyond = ancestors.leaving(parent[part])
        beyond[:, 0] = np.repeat(child[part], counts[part])
        near = slice(*np.searchsorted(child, [child[part[0]], child[part[-1]] + 1]))
        implied[near] |= among(edges[near], beyond)
    return edges[~implied]
