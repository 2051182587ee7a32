"""Judging a saved model against its own data, or against another hierarchy."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from boxexp.config.stored import stored_config
from boxexp.errors import UserError, require
from boxexp.hierarchy.closure import transitive_reduction
from boxexp.hierarchy.edges import distinct
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers import ReaderOptions, read_hierarchy
from boxexp.runs.folder import CONFIG, RESULT, read_config, read_result
from boxexp.tasks.graph.model import GraphModel
from boxexp.tasks.graph.names import Names
from boxexp.tasks.graph.ranking import METRICS, Ranking, Truth, View
from boxexp.training.lifecycle import require_own_components

_NEEDS_DIRECTIONS = (
    "Ranks need a hierarchy with directions. Give labelled pairs with --pairs, or a hierarchy with --truth."
)


def _measure(model: GraphModel, truth: Truth, every: bool, calibrated_here: bool) -> dict[str, Any]:
    ranking = Ranking(model, truth, every, calibrated_here and bool(model.lists), model.list_threshold)
    test = ranking.part("test")
    measured = {name: getattr(test, name)() for name in METRICS}
    measured |= {f"ancestors_{key}": value for key, value in test.lists()._asdict().items()}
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
    truth = Truth(len(known), dict.fromkeys(["val", "test"], View(closure, edges, closure)))
    return _measure(part, truth, every, False), [graph.names[node] for node in np.flatnonzero(rows < 0)]


def against_own_data(model: GraphModel, run: Path, every: bool, trust: bool) -> dict[str, Any]:
    """As the run was tested, with its held-out edges. The data is read again, and must not have changed."""
    other = "Name the hierarchy with --truth."
    require((run / CONFIG).is_file(), f"{run} has no {CONFIG} to say what it was trained on. {other}")
    config = read_config(run)
    path = config["data"].get("path")
    require(
        Path(path).exists() if path else "choices" in config, f"The data of {run} is not at {path or 'hand'}. {other}"
    )
    if "trainer" in config:
        from boxexp.training.assembly import task_and_data  # Lightning is slow to import

        config = stored_config(run)
        if not trust:
            require_own_components({key: config[key] for key in ("task", "data")}, run)
        datamodule = task_and_data(config)[1]
        require(hasattr(getattr(datamodule, "split", None), "graph"), f"That task has no hierarchy of its own. {other}")
        split, fingerprint = datamodule.split, datamodule.summary()["fingerprint"]
        require(split.graph.directed, _NEEDS_DIRECTIONS)
        graph, truth = split.graph, Truth.of(split)
    else:  # made by `embed`
        graph = read_hierarchy(
            path, ReaderOptions(**{key: value for key, value in config["data"].items() if key != "path"})
        )
        fingerprint, truth = graph.fingerprint(graph.edges), Truth.whole(graph)
    same = not (run / RESULT).exists() or read_result(run)["data"]["fingerprint"] == fingerprint
    require(
        same and graph.names == model.names,
        f"The data has changed since {run} was made. To judge it on the new data, use --truth.",
    )
    return _measure(model, truth, every, True)
