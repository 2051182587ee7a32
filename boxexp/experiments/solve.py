"""Runs that train nothing, but work the answers out from the training edges. They are structure-aware."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import torch

from boxexp.data.edges import among
from boxexp.data.exact import exact_boxes
from boxexp.data.graph import Graph
from boxexp.data.splits import Examples, Split
from boxexp.errors import require
from boxexp.experiments.data import load_data
from boxexp.experiments.embed import nested_model
from boxexp.experiments.settings import Settings, build
from boxexp.geometries import convert
from boxexp.runs.folder import write_result
from boxexp.runs.model import Model
from boxexp.runs.storage import save_model
from boxexp.tasks import metrics
from boxexp.tasks.evaluation import Evaluation


def given_graph(split: Split) -> Graph:
    require(split.directed, "This needs directions, and the data has none.")
    return Graph(split.graph.names, np.unique(split.train, axis=0))


def exact_model(split: Split, dim: int, seed: int) -> Model:
    """What `boxexp embed --dim` makes of the training edges."""
    return nested_model(split.graph, exact_boxes(given_graph(split), dim, seed))


def _parts(split: Split) -> dict[str, Examples]:
    """A graph that is too small to split is scored on what it was given."""
    return {"val": split.valid, "test": split.test} if split.test else {"train": split.valid}


def search_graph(split: Split, folder: Path, dim: int, seed: int) -> dict[str, float]:
    """A pair holds if a path of training edges joins it."""
    reached, closure = given_graph(split).closure, split.graph.closure
    measured = {
        f"{name}/f1": metrics.f1(1.0 * among(examples.positives, reached), 1.0 * among(examples.negatives, reached), 1)
        for name, examples in _parts(split).items()
    }
    found = int(among(reached, closure).sum())
    return measured | {"test/all_pairs_f1": metrics.f1_of_counts(found, len(reached) - found, len(closure))}


def nest_boxes(split: Split, folder: Path, dim: int, seed: int) -> dict[str, float]:
    """A pair holds if its boxes nest. All pairs are counted, not sampled."""
    boxes = exact_boxes(given_graph(split), dim, seed)
    save_model(model := nested_model(split.graph, boxes), folder)
    evaluation = Evaluation(split, model.geometry, model.scorer)
    embedded = convert(model.embeddings, lambda corners: torch.from_numpy(corners).double())
    measured: dict[str, float] = {}
    for name, examples in _parts(split).items():
        measured |= evaluation.measure(embedded, examples, name, model.threshold)[0]
    return measured | {"test/all_pairs_f1": boxes.f1}


def solve(settings: Settings, folder: Path, started: float) -> dict[str, Any]:
    split, solving = load_data(settings), time.monotonic()
    measured = build("solver", settings["solver"], split, folder, settings["dim"], settings["seed"])
    if settings["testing"] == "never":
        measured = {name: value for name, value in measured.items() if not name.startswith("test/")}
    return write_result(
        folder,
        experiment=settings["choices"]["experiment"],
        engine="exact",
        protocol="structure-aware",
        data=split.summary() | {"all_pairs_sampled": False},
        chosen_on=f"{next(iter(_parts(split)))}/f1",
        metrics=measured,
        seconds={"train": time.monotonic() - solving, "total": time.monotonic() - started},
        config=settings,
    )
