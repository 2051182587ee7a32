"""A hierarchy in, a run folder of exact boxes out."""

import logging
import time
from contextlib import suppress
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import Any

from boxexp.box import BoxTensor
from boxexp.config.settings import without
from boxexp.embeddings.model import NESTED, NESTING, GraphModel
from boxexp.embeddings.names import Names
from boxexp.embeddings.provenance import inexact_warning
from boxexp.errors import UserError, require
from boxexp.geometries import Boxes
from boxexp.hierarchy.exact import MAX_DIM, ExactBoxes, check_size, exact_boxes
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers import ReaderOptions, Source, read_hierarchy
from boxexp.io.messages import collected_warnings
from boxexp.runs.files import ARRAYS, CONFIG, DESCRIPTION, RESULT, running_in
from boxexp.runs.folder import lock_folder, read_config, read_result, require_new, write_config, write_result
from boxexp.runs.source import source_digest

log = logging.getLogger(__name__)


def nested_model(graph: Graph, boxes: ExactBoxes) -> GraphModel:
    model = GraphModel.of(
        Names.of(graph), Boxes(boxes.z.shape[1]), BoxTensor.from_zZ(boxes.z, boxes.Z), NESTING, NESTED
    )
    return replace(model, wrong_pairs=boxes.wrong + boxes.missed)


def _clear_unfinished(folder: Path) -> None:
    """Removes what an `embed` left when it was stopped, or the disk was full. It has no other way to carry on."""
    with suppress(UserError):
        if not (folder / RESULT).exists() and list(read_config(folder)) == ["dim", "seed", "data"]:
            for name in (ARRAYS, DESCRIPTION, CONFIG):
                (folder / name).unlink(missing_ok=True)


def embed(
    hierarchy: Source, out: str | PathLike[str], *, dim: int | None = None, seed: int = 0, **reader: Any
) -> GraphModel:
    """Builds exact boxes as `boxexp embed` does, saves them as the run folder `out`, and returns the `GraphModel`.

    The hierarchy is a file, a networkx graph whose edges run from child to parent, (child, parent) pairs, or a dict
    that gives each parent the list of its children. Nodes become text, so 7 is "7". `reader` takes the keys that say
    how to read a file, such as `child` and `cycles`. Bad data raises a ValueError.
    """
    write_exact_run(hierarchy, ReaderOptions(**reader), dim, seed, Path(out), time.monotonic())
    return GraphModel.load(out)


def write_exact_run(
    source: Source, options: ReaderOptions, dim: int | None, seed: int, folder: Path, started: float
) -> dict[str, Any]:
    require(dim is None or 1 <= dim <= MAX_DIM, f"--dim is from 1 to {MAX_DIM}, not {dim}.")
    require(seed >= 0, f"--seed cannot be negative, as {seed} is.")
    with lock_folder(folder), running_in(folder), collected_warnings() as warnings:
        _clear_unfinished(folder)
        require_new(folder)
        graph = read_hierarchy(source, options, check_size)
        require(
            graph.directed,
            "Exact boxes need directions. Without them: boxexp train experiment=wordnet_uhcone data.path=FILE",
        )
        searching = time.monotonic()
        boxes = exact_boxes(graph, dim, seed, lambda done, wrong: log.info(f"dim {done}: {wrong:,} wrong pairs"))
        seconds, dim_used, wrong = time.monotonic() - searching, boxes.z.shape[1], boxes.wrong + boxes.missed
        fix = f"To accept that, give --dim {dim_used}."
        require(dim or not wrong, f"No exact boxes were found: at dim {dim_used}, {wrong:,} pairs are wrong. {fix}")

        path = str(Path(source).expanduser().absolute()) if isinstance(source, str | PathLike) else None
        config = {"dim": dim_used, "seed": seed, "data": {"path": path} | asdict(options)}
        write_config(folder, config, {"digest": source_digest()})
        model = nested_model(graph, boxes)
        model.save(folder)
        measured = {"f1": boxes.f1, "precision": boxes.precision, "recall": boxes.recall}
        counts = {"nodes": len(graph), "edges": len(graph.edges), "closure": boxes.true}
        return write_result(
            folder,
            [*warnings, *filter(None, [inexact_warning(model, folder)])],
            experiment="embed",
            engine="exact",
            protocol="structure-aware",
            exact=not wrong,
            wrong_pairs=wrong,
            metrics={f"test/all_pairs_{key}": value for key, value in measured.items()},
            seconds={"train": seconds, "total": time.monotonic() - started},
            data=counts | {"fingerprint": graph.fingerprint(graph.edges)},
            config=config,
        )


def embedded_hierarchy(run: Path) -> Graph:
    """The one that `embed` was given, read again."""
    data, fix = read_config(run)["data"], "Name the hierarchy with --truth."
    require(
        data["path"] and Path(data["path"]).exists(), f"The data of {run} is not at {data['path'] or 'hand'}. {fix}"
    )
    graph = read_hierarchy(data["path"], ReaderOptions(**without(data, "path")))
    is_unchanged = graph.fingerprint(graph.edges) == read_result(run)["data"]["fingerprint"]
    require(is_unchanged, f"The data has changed since {run} was made. {fix}")
    return graph
