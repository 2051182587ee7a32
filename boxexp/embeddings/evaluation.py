"""Judging a saved model against a hierarchy."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from boxexp.embeddings.model import GraphModel
from boxexp.embeddings.names import Names
from boxexp.embeddings.ranking import METRICS, GroundTruth, Ranking, View
from boxexp.errors import UserError, require
from boxexp.hierarchy.closure import transitive_reduction
from boxexp.hierarchy.edges import distinct
from boxexp.hierarchy.graph import Graph

_NEEDS_DIRECTIONS = (
    "Ranks need a hierarchy with directions. Give labelled pairs with --pairs, or a hierarchy with --truth."
)


def measure(model: GraphModel, truth: GroundTruth, every: bool, calibrated_here: bool) -> dict[str, Any]:
    ranking = Ranking(model, truth, every, calibrated_here and bool(model.calibration), model.threshold)
    test = ranking.part("test")
    measured = {name: getattr(test, name)() for name in METRICS}
    measured |= {"ancestors_threshold": model.threshold}
    measured |= {"ancestors_precision": test.listed().precision, "ancestors_recall": test.listed().recall}
    counts = {"children": len(ranking.sample), "nodes": truth.nodes}
    return {key: None if np.isnan(value) else value for key, value in measured.items()} | counts


def against_hierarchy(model: GraphModel, graph: Graph, every: bool) -> tuple[dict[str, Any], list[str]]:
    """On the nodes that both have, with the paths through the others kept. Also gives the unknown names."""
    require(graph.directed, _NEEDS_DIRECTIONS)
    rows = np.full(len(graph), -1)
    for node, name in enumerate(graph.names):
        with suppress(UserError):  # a label that several nodes have
            rows[node] = model.index.find(name) if model.index.has(name) else -1
    known, places = np.unique(rows[rows >= 0], return_inverse=True)
    numbers = np.full(len(graph), -1, np.int32)
    numbers[rows >= 0] = places
    pairs = numbers[graph.closure]
    closure = distinct(pairs[(pairs >= 0).all(1) & (pairs[:, 0] != pairs[:, 1])])
    require(
        len(closure),
        f"The model knows both ends of no pair in that hierarchy, whose names are like {graph.names[0]!r}.",
    )
    edges = transitive_reduction(closure if (rows < 0).any() else numbers[graph.edges], closure, len(known))
    part = replace(
        model,
        index=Names([model.names[row] for row in known]),
        arrays={key: array[known] for key, array in model.arrays.items()},
    )
    truth = GroundTruth(len(known), dict.fromkeys(["val", "test"], View(closure, edges, closure)))
    return measure(part, truth, every, False), [graph.names[node] for node in np.flatnonzero(rows < 0)]
