"""Judging a saved model against its own data, or against another hierarchy."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from boxexp.config.instantiation import without
from boxexp.config.stored import stored_config
from boxexp.errors import UserError, require
from boxexp.hierarchy.closure import transitive_reduction
from boxexp.hierarchy.edges import distinct
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers import ReaderOptions, read_hierarchy
from boxexp.metrics.classification import best_threshold
from boxexp.runs.files import CONFIG, RESULT
from boxexp.runs.folder import read_config, read_result
from boxexp.tasks.graph.metrics import GraphPredictions, all_pairs_f1, degree_baseline, score_pairs
from boxexp.tasks.graph.model import GraphModel
from boxexp.tasks.graph.names import Names
from boxexp.tasks.graph.provenance import Provenance, pair_keys
from boxexp.tasks.graph.ranking import METRICS, Ranking, Truth, View, own_metrics
from boxexp.tasks.graph.splits import Split
from boxexp.training.lifecycle import require_own_components

_NEEDS_DIRECTIONS = (
    "Ranks need a hierarchy with directions. Give labelled pairs with --pairs, or a hierarchy with --truth."
)
_USE_TRUTH = "Name the hierarchy with --truth."


def _measure(model: GraphModel, truth: Truth, every: bool, calibrated_here: bool) -> dict[str, Any]:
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
    truth = Truth(len(known), dict.fromkeys(["val", "test"], View(closure, edges, closure)))
    return _measure(part, truth, every, False), [graph.names[node] for node in np.flatnonzero(rows < 0)]


def _stored_data(run: Path, trust: bool) -> Split | Graph:
    """Read again, and refused if it has changed. A run of `embed` has no split."""
    require((run / CONFIG).is_file(), f"{run} has no {CONFIG} to say what it was trained on. {_USE_TRUTH}")
    config = read_config(run)
    path = config["data"].get("path")
    at_hand = Path(path).exists() if path else "choices" in config
    require(at_hand, f"The data of {run} is not at {path or 'hand'}. {_USE_TRUTH}")
    if "trainer" in config:
        from boxexp.training.assembly import task_and_data  # Lightning is slow to import

        config = stored_config(run)
        if not trust:
            require_own_components({key: config[key] for key in ("task", "data")}, run)
        datamodule = task_and_data(config)[1]
        data = getattr(datamodule, "split", None)
        if not isinstance(data, Split):
            raise UserError(f"That task has no hierarchy of its own. {_USE_TRUTH}")
        fingerprint = datamodule.summary()["fingerprint"]
    else:
        data = read_hierarchy(path, ReaderOptions(**without(config["data"], "path")))
        fingerprint = data.fingerprint(data.edges)
    require(not (run / RESULT).exists() or read_result(run)["data"]["fingerprint"] == fingerprint, _changed(run))
    return data


def _changed(run: Path) -> str:
    return f"The data has changed since {run} was made. To judge it on the new data, use --truth."


def _on_held_out_pairs(model: GraphModel, split: Split) -> dict[str, float]:
    """The figures of a run that need no ranks."""
    pairs = split.test or split.valid
    validated = score_pairs(model, split.valid.positives), score_pairs(model, split.valid.negatives)
    threshold = model.threshold if model.is_exact else best_threshold(*validated)
    positives, negatives = (score_pairs(model, side) for side in pairs)
    predictions = GraphPredictions(positives, negatives, threshold, model, pairs, split, lambda: None, lambda: model)
    measured = {name: metric(predictions) for name, metric in own_metrics(split).items() if not metric.costly}
    if not split.directed:
        return measured | (degree_baseline(split, pairs) if split.test else {})
    return measured if model.is_exact else measured | {"all_pairs_f1": all_pairs_f1(model, split)}


def against_own_data(model: GraphModel, run: Path, every: bool, trust: bool) -> dict[str, Any]:
    """As the run was tested, with its held-out edges."""
    data = _stored_data(run, trust)
    graph = data.graph if isinstance(data, Split) else data
    require(graph.names == model.names, _changed(run))
    if not isinstance(data, Split):
        return _measure(model, Truth.whole(graph), every, True)
    ranked = _measure(model, Truth.of(data), every, data.directed) if graph.directed else {}
    return _on_held_out_pairs(model, data) | ranked


def recovered_provenance(run: Path, split: Split) -> Provenance | None:
    """Of a model of release 0.2 or 0.1, which stored none. Its data must be this `split`, or still be at hand."""
    with suppress(UserError):
        result = read_result(run)
        if result["config"].get("start_from") in (None, "exact"):
            fingerprint = result["data"]["fingerprint"]
            trained = split if fingerprint == split.summary["fingerprint"] else _stored_data(run, trust=False)
            assert isinstance(trained, Split)
            return Provenance(result["protocol"], fingerprint, pair_keys(trained.graph.names, trained.train))
    return None
