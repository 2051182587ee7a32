"""Runs that train nothing, but work the answers out from the training edges. They are structure-aware."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from boxexp.embeddings.exact_run import nested_model
from boxexp.embeddings.model import GraphModel
from boxexp.embeddings.ranking import METRICS, Ranking
from boxexp.embeddings.scoring import score_pairs
from boxexp.errors import require
from boxexp.hierarchy.edges import Edges, among
from boxexp.hierarchy.exact import exact_boxes
from boxexp.hierarchy.graph import Graph
from boxexp.metrics import F1, Predictions
from boxexp.metrics.classification import f1_of_counts
from boxexp.tasks.graph.metrics import ground_truth
from boxexp.tasks.graph.splits import Split


def _given_graph(split: Split) -> Graph:
    require(split.directed, "This needs directions, and the data has none.")
    return Graph(split.graph.names, np.unique(split.train, axis=0))


def exact_model(split: Split, dim: int, seed: int) -> GraphModel:
    """What `boxexp embed --dim` makes of the training edges."""
    return nested_model(split.graph, exact_boxes(_given_graph(split), dim, seed))


def _f1(split: Split, score: Callable[[Edges], np.ndarray], threshold: float) -> dict[str, float]:
    """A graph that is too small to split is scored on what it was given."""
    parts = {"val": split.valid, "test": split.test} if split.test else {"train": split.valid}
    return {f"{name}/f1": F1()(Predictions(score(p), score(n), threshold)) for name, (p, n) in parts.items()}


def search_graph(split: Split, folder: Path) -> dict[str, float]:
    """A pair holds if a path of training edges joins it."""
    reached, closure = _given_graph(split).closure, split.graph.closure
    hits = int(among(reached, closure).sum())
    all_pairs = f1_of_counts(hits, len(reached) - hits, len(closure))
    return _f1(split, partial(among, others=reached), 1) | {"test/all_pairs_f1": all_pairs}


def nest_boxes(split: Split, folder: Path, dim: int, seed: int) -> dict[str, float]:
    """A pair holds if its boxes nest. All pairs are counted, not sampled."""
    boxes = exact_boxes(_given_graph(split), dim, seed)
    model = nested_model(split.graph, boxes)
    model.save(folder)
    ranking = Ranking(model, ground_truth(split), calibrate=False, threshold=model.threshold)
    parts = {"val": "val", "test": "test"} if split.test else {"train": "val"}
    ranked = {f"{shown}/{name}": getattr(ranking.part(parts[shown]), name)() for shown in parts for name in METRICS}
    return _f1(split, partial(score_pairs, model), model.threshold) | ranked | {"test/all_pairs_f1": boxes.f1}
