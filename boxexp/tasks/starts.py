"""Where the nodes start: drawn afresh, or taken by name from an earlier run."""

import logging
from dataclasses import dataclass

import numpy as np

from boxexp.box import BoxInitializer, BoxTensor
from boxexp.data.closure import layers
from boxexp.data.edges import Adjacency, Edges
from boxexp.data.splits import Split
from boxexp.errors import require
from boxexp.geometries import Boxes, Embedded, Geometry, convert
from boxexp.runs.model import Model

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class UniformPoints:
    """Coordinates uniform in ±scale / √dim, so that no point is further than `scale` from the origin."""

    scale: float = 1e-3

    def __call__(self, count: int, dim: int, rng: np.random.Generator) -> np.ndarray:
        return rng.uniform(-1, 1, (count, dim)) * self.scale / np.sqrt(dim)


class ToyBoxes(BoxInitializer):
    """The two disjoint boxes of the box paper's listing 11."""

    def __call__(self, count: int, dim: int, rng: np.random.Generator) -> BoxTensor:
        require(count == 2, f"initializer=toy makes two boxes, not {count}.")
        z = 1 / np.arange(1, dim + 1)
        return BoxTensor.from_zZ(np.stack([np.full(dim, -2.0), z]), np.stack([np.zeros(dim), 1 + z[::-1]]))


def continue_from(
    earlier: Model, fresh: Embedded, geometry: Geometry, split: Split, rng: np.random.Generator
) -> Embedded:
    """`fresh`, with known nodes where `earlier` has them and new ones inside their parents in training."""
    theirs, ours = (_in_words(space) for space in (earlier.geometry, geometry))
    require(theirs == ours, f"start_from: that run has {theirs}, and this one has {ours}. Make them agree.")
    rows = np.array([earlier.index.rows.get(name, -1) for name in split.graph.names])
    placed = rows >= 0
    require(placed.any(), "start_from: that run shares no name with this data.")
    log.info(f"Starting from an earlier run: it knows {placed.sum():,} of the {len(placed):,} nodes.")

    start, known = convert(fresh, np.copy), earlier.embeddings[rows[placed]]
    parents = Adjacency.of(split.train, len(rows))
    generations = layers(split.train, len(rows)) if split.directed else [np.arange(len(rows), dtype=np.int32)]
    if isinstance(start, BoxTensor):
        start.z[placed], start.Z[placed] = known.zZ
        for nodes in reversed(generations):  # a new node above known ones covers them
            edges = parents.leaving(nodes[placed[nodes]])
            _cover(start, edges[rows[edges[:, 1]] < 0], placed)
    else:
        start[placed] = known
    for nodes in generations:
        edges = parents.leaving(nodes[~placed[nodes]])
        edges = edges[placed[edges[:, 1]]]
        if isinstance(start, BoxTensor):
            _inside_boxes(start, edges, rng)
        else:
            _beyond_points(start, edges, geometry, rng)
        placed[nodes] = True
    return start


def _in_words(geometry: Geometry) -> str:
    kind = "box" if isinstance(geometry, Boxes) else type(geometry).__name__.lower()
    curvature = f" geometry.curvature={geometry.curvature:g}" if hasattr(geometry, "curvature") else ""
    return f"geometry={kind} dim={geometry.dim}{curvature}"


def _cover(boxes: BoxTensor, edges: Edges, placed: np.ndarray) -> None:
    (z, Z), (child, parent) = boxes.zZ, edges.T
    first = parent[~placed[parent]]
    z[first], Z[first], placed[first] = np.inf, -np.inf, True
    np.minimum.at(z, parent, z[child])
    np.maximum.at(Z, parent, Z[child])


def _inside_boxes(boxes: BoxTensor, edges: Edges, rng: np.random.Generator) -> None:
    """A small box at a random place in its narrowest parent, and in the others as far as they overlap that."""
    (z, Z), (child, parent) = boxes.zZ, edges[np.argsort(-boxes[edges[:, 1]].sides.sum(1))].T
    z[child], Z[child] = z[parent], Z[parent]  # of several, the last stays
    new = np.unique(child)
    narrowest = z[new], Z[new]
    np.maximum.at(z, child, z[parent])
    np.minimum.at(Z, child, Z[parent])
    low, high = np.where(z[new] < Z[new], (z[new], Z[new]), narrowest)
    z[new] = low + (high - low) * rng.uniform(0.05, 0.85, low.shape)
    Z[new] = z[new] + (high - low) / 10


def _beyond_points(points: np.ndarray, edges: Edges, geometry: Geometry, rng: np.random.Generator) -> None:
    """A little further from the origin than its deepest parent, on that parent's axis."""
    child, parent = edges[np.argsort(np.linalg.norm(points[edges[:, 1]], axis=1))].T
    outwards = geometry.invert(points[parent]) * rng.uniform(1.05, 1.15, (len(parent), 1))
    points[child] = geometry(outwards)  # of several, the last stays
