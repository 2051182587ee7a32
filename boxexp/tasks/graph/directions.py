"""Giving directions to the edges of a graph that has none, so that boxes or any other directed model can learn it.

Each source gives every node a level, and an edge points from the deeper end to the other.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from boxexp.errors import UserError, require
from boxexp.hierarchy.closure import transitive_closure
from boxexp.hierarchy.edges import Adjacency, Edges, among, both_ways, distinct
from boxexp.metrics.classification import f1_of_counts
from boxexp.tasks.graph.splits import Split

SOURCES = ("norms", "peeling", "degree", "random")


class Directions(NamedTuple):
    edges: Edges  # (child, parent)
    source: str
    scores: dict[str, float]  # of each source, if validation chose among them


def peeling_depths(links: Edges, nodes: int) -> np.ndarray:
    """The leaves are deepest, then those that are leaves without them, and so on. `links` has each edge both ways.

    Where only cycles are left, the nodes of least degree go next.
    """
    neighbours, degrees = Adjacency.of(links, nodes), np.bincount(links[:, 0], minlength=nodes)
    depths, is_left = np.zeros(nodes), np.ones(nodes, bool)
    peeled: np.ndarray = np.flatnonzero(degrees <= 1)
    for round_number in range(nodes):
        if not len(peeled):
            if not is_left.any():
                break
            peeled = np.flatnonzero(is_left & (degrees == degrees[is_left].min()))
        depths[peeled], is_left[peeled] = -round_number, False
        touched, losses = np.unique(neighbours.leaving(peeled)[:, 1], return_counts=True)
        degrees[touched] -= losses
        peeled = touched[is_left[touched] & (degrees[touched] <= 1)]
    return depths


def directed_by(depths: np.ndarray, links: Edges, rng: np.random.Generator) -> Edges:
    """Ties go by chance, since the order of the nodes in a file can give the true direction away."""
    places = np.argsort(np.lexsort((rng.random(len(depths)), depths)))
    return distinct(links[places[links[:, 0]] > places[links[:, 1]]])


def _validation_f1(edges: Edges, split: Split) -> float:
    """Of taking two nodes as linked if a path of these edges joins them, either way round."""
    with suppress(UserError):  # their closure is too large to be a hierarchy's
        joined = both_ways(transitive_closure(edges, len(split.graph)))
        hits, false = (among(pairs, joined).sum() for pairs in split.valid)
        return float(f1_of_counts(hits, false, len(split.valid.positives)))
    return 0.0


def infer_directions(split: Split, sources: list[str], norms: Callable[[], np.ndarray], seed: int) -> Directions:
    """From the source that does best on validation data. With nothing held out, that is the first."""
    nodes, rng = len(split.graph), np.random.default_rng([seed, 5])
    depths = {
        "norms": norms,
        "peeling": lambda: peeling_depths(split.train, nodes),
        "degree": lambda: -split.degrees,
        "random": lambda: np.zeros(nodes),
    }
    tried = sources if split.test else sources[:1]
    edges = {source: directed_by(depths[source](), split.train, rng) for source in tried}
    scores = {source: _validation_f1(edges[source], split) for source in tried} if tried[1:] else {}
    source = max(tried, key=lambda source: scores.get(source, 0))
    logging.getLogger(__name__).info(f"The edges are directed by {source}.")
    return Directions(edges[source], source, scores)


def require_sources(sources: object) -> None:
    are_known = isinstance(sources, list) and sources and set(sources) <= set(SOURCES)
    require(are_known, f"directions.sources is a list of some of {', '.join(SOURCES)}.")
