"""From the keys under `data.` to a split."""

import logging
from typing import Any

import numpy as np

from boxexp.data import wordnet
from boxexp.data.graph import Graph
from boxexp.data.readers import ReaderOptions, Source, read_graph
from boxexp.data.split_files import read_split
from boxexp.data.splits import Split, closure_split, link_split
from boxexp.errors import require

log = logging.getLogger(__name__)


def read_hierarchy(source: Source, options: ReaderOptions) -> Graph:
    """A user's, with its warnings logged."""
    reading = read_graph(source, options)
    for warning in reading.warnings:
        log.warning(warning)
    return reading.graph


def load_split(
    seed: int,
    path: str | None = None,
    split_dir: str | None = None,
    subtree: str | None = None,
    closure_percent: float = 10,
    hide_directions: bool = False,
    train_percent: float = 90,
    **reader: Any,
) -> Split:
    """A user's file, the published WordNet split, or else the WordNet that ships with the package."""
    options = ReaderOptions(**reader)
    require(path or options == ReaderOptions(), "The keys that say how to read a file need data.path.")
    require(not (path and split_dir), "Give data.path or data.split_dir, not both.")
    if split_dir:
        published = read_split(split_dir, subtree, 0 if hide_directions else closure_percent)
        if not hide_directions:
            return published
        graph = published.graph
    else:
        graph = read_hierarchy(path, options) if path else wordnet.benchmark(subtree)
    if hide_directions or not graph.directed:
        return link_split(graph, train_percent, seed)
    return closure_split(graph, closure_percent, seed)


def toy_split(seed: int) -> Split:
    """Section 3.1 of the box paper: Y belongs in X."""
    return closure_split(Graph(["X", "Y"], np.array([[1, 0]], np.int32)), 0, seed)
