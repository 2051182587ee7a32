"""Nodes on a cycle contain each other, so a hierarchy can hold them only as one node."""

from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from boxexp.errors import require
from boxexp.hierarchy.edges import Edges, distinct, to_keys
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers.draft import Draft, shown
from boxexp.hierarchy.readers.options import flags

_SHOWN = 20  # edges of a cycle
_SMALL = 20_000  # edges that Python checks in less time than SciPy takes to import


def _any_cycle(edges: Edges) -> list[int]:
    """Nodes from child to parent, ending where they began; none if the edges have no cycle."""
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for child, parent in edges.tolist():
        sorter.add(parent, child)
    try:
        sorter.prepare()
    except CycleError as error:
        return error.args[1]
    return []


def cycle_groups(graph: Graph) -> NDArray[np.int32] | None:
    """A number for each node, shared by nodes that reach each other; None if there is no cycle."""
    if len(graph.edges) < _SMALL and not _any_cycle(graph.edges):
        return None
    from scipy.sparse import csgraph, csr_array

    matrix = csr_array((np.ones(len(graph.edges), bool), graph.edges.T), shape=(len(graph), len(graph)))
    count, groups = csgraph.connected_components(matrix, connection="strong")
    return groups if count < len(graph) else None


def without_cycles(graph: Graph, draft: Draft, merge: bool) -> Graph:
    """One mistyped row can put a whole branch on a cycle, so cycles are merged only on request."""
    if (groups := cycle_groups(graph)) is None:
        return graph
    cycle, merged = _show_cycle(graph, groups, draft), _merge_cycles(graph, groups)
    require(
        len(merged.edges),
        f"{draft.source} has a cycle: {cycle}. Correct the edge that is wrong, since --cycles merge would leave no "
        "edge. If its edges have no direction, pass --undirected (or data.undirected=true).",
    )
    require(
        merge,
        f"{draft.source} has a cycle: {cycle}. Correct the edge that is wrong, "
        f"or pass {flags(cycles='merge')} to make each cycle one node.",
    )
    sizes = np.bincount(groups)
    draft.warnings.append(
        f"Cycles are merged: {sizes[sizes > 1].sum():,} nodes became {(sizes > 1).sum():,}, and each "
        f"name still works. One cycle is {cycle}."
    )
    return merged


def _show_cycle(graph: Graph, groups: NDArray[np.int32], draft: Draft) -> str:
    child, parent = groups[graph.edges].T
    first = child[child == parent][0]
    cycle = _any_cycle(graph.edges[(child == first) & (parent == first)])
    names = [shown(graph.names[node]) for node in cycle]
    path = " -> ".join(names if len(names) <= _SHOWN + 1 else [*names[: _SHOWN + 1], "...", names[-1]])
    keys, steps = to_keys(draft.edges), to_keys(np.array([*pairwise(cycle[: _SHOWN + 1])], np.int32))
    lines = [draft.lines[int((keys == step).argmax())] for step in steps]
    return f"{path} (lines {', '.join(map(str, lines))})" if all(lines) else path


def _merge_cycles(graph: Graph, groups: NDArray[np.int32]) -> Graph:
    """Each group keeps the name that sorts first, whatever the order of rows; the rest become aliases."""
    keeper, keepers, aliases = np.arange(len(graph)), dict[int, int](), {}
    on_cycle = np.flatnonzero(np.bincount(groups)[groups] > 1).tolist()
    for node in sorted(on_cycle, key=graph.names.__getitem__):
        keeper[node] = keepers.setdefault(groups[node], node)
        if keeper[node] != node:
            aliases[graph.names[node]] = graph.names[keeper[node]]
    aliases |= {alias: aliases.get(name, name) for alias, name in graph.aliases.items()}
    kept, position = np.unique(keeper, return_inverse=True)
    edges = position[graph.edges].astype(np.int32)
    edges = distinct(edges[edges[:, 0] != edges[:, 1]])
    return replace(graph, names=[graph.names[node] for node in kept], edges=edges, aliases=aliases)
