"""A user's own split: training edges in one file, and held-out edges in one or two more."""

import logging
from dataclasses import replace

import numpy as np

from boxexp.errors import require
from boxexp.hierarchy.edges import Edges, among, both_ways, distinct
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers import ReaderOptions, Source, read_hierarchy
from boxexp.tasks.graph.splits import Split, held_out_count, with_negatives

log = logging.getLogger(__name__)


def _edges_in(held: Graph, graph: Graph, rows: dict[str, int], key: str) -> Edges:
    """In the numbers of `rows`, which gains the names that are new."""
    require(held.directed == graph.directed, f"One of data.path and {key} has directions, and the other has none.")
    require(not held.aliases, f"{key} has a cycle, so some of its edges cannot be true.")
    names = [graph.aliases.get(name, name) for name in held.names]
    if new := [name for name in names if name not in rows]:
        log.warning(f"{len(new):,} names in {key}, such as {new[0]!r}, have no training edge. Their edges still count.")
    edges = np.array([rows.setdefault(name, len(rows)) for name in names], np.int32)[held.edges]
    return edges[edges[:, 0] != edges[:, 1]]


def _apart(edges: Edges, key: str, others: Edges, other_key: str, directed: bool) -> Edges:
    shared = among(edges, others if directed else both_ways(others))
    if shared.any():
        log.warning(
            f"{shared.sum():,} of the {len(edges):,} edges in {key} are also in {other_key}, so they are dropped."
        )
    return edges[~shared]


def _require_no_cycle(edges: Edges, nodes: int) -> None:
    from scipy.sparse import coo_array, csgraph

    matrix = coo_array((np.ones(len(edges)), tuple(edges.T)), (nodes, nodes))
    fix = "Check that each has its child and parent the same way round, or set data.child and data.parent."
    require(
        csgraph.connected_components(matrix, connection="strong")[0] == nodes, f"The files form a cycle together. {fix}"
    )


def own_split(
    graph: Graph, paths: "list[Source | None]", options: ReaderOptions, hide_directions: bool, seed: int
) -> Split:
    """`paths` are for validation and test. A missing one is drawn from the pairs that training implies."""
    rows, keys = {name: row for row, name in enumerate(graph.names)}, ("data.val_path", "data.test_path")
    directed, none, rng = graph.directed and not hide_directions, graph.edges[:0], np.random.default_rng(seed)
    valid, test = (
        _edges_in(read_hierarchy(p, options), graph, rows, key) if p else none
        for p, key in zip(paths, keys, strict=True)
    )
    whole = replace(graph, names=list(rows), edges=distinct(np.concatenate([graph.edges, valid, test])))
    if graph.directed:
        _require_no_cycle(whole.edges, len(whole))
    test = _apart(test, keys[1], graph.edges, "data.path", directed)
    valid = _apart(_apart(valid, keys[0], graph.edges, "data.path", directed), keys[0], test, keys[1], directed)

    implied = none if all(paths) or not graph.directed else graph.closure[~among(graph.closure, whole.edges)]
    drawn = rng.permutation(implied)[: max(held_out_count(implied), len(valid), len(test))]
    parts = [edges if path else drawn for edges, path in zip((valid, test), paths, strict=True)]
    for key, path, edges in zip(keys, paths, parts, strict=True):
        require(
            len(edges),
            f"{key} has no edge of its own." if path else f"No pairs can be held out in place of {key}. Give it.",
        )
    related = whole.closure if graph.directed else whole.edges
    examples = with_negatives(parts, related if directed else both_ways(related), len(whole), rng)
    require(
        all(len(part.negatives) for part in examples),
        "Every node is linked to every other, so there is nothing to learn.",
    )
    return Split(
        whole,
        graph.edges if directed else both_ways(graph.edges),
        examples[0],
        examples[1],
        "from your own files",
        directed,
    )
