"""Hard negatives: the pairs whose boxes nest although the training edges give no path between them."""

from dataclasses import dataclass

import numpy as np

from boxexp.box import BoxTensor
from boxexp.errors import require
from boxexp.geometries import Boxes, Geometry
from boxexp.hierarchy.edges import Edges, from_keys, to_keys
from boxexp.kernels.nesting import BoxTree

_MOST_A_NODE = 40  # nested pairs listed at once; beyond that they are sampled


@dataclass(frozen=True)
class Mining:
    start_share: float = 0.1  # of the run, before the first search
    every: int = 2  # epochs from one search to the next
    repeats: float = 2.0  # how often a mined pair is drawn in an epoch, at most once for each edge of its child
    margin: float = 0.0  # a box that sticks out by less than this counts as nested

    def __post_init__(self) -> None:
        require(0 <= self.start_share <= 1, f"start_share is from 0 to 1, not {self.start_share}.")
        require(self.every >= 1 and self.repeats > 0, "every must be at least 1, and repeats must be positive.")
        require(self.margin >= 0, f"margin cannot be negative, as {self.margin} is.")

    def require_suited(self, geometry: Geometry) -> None:
        fix = "so it needs geometry=box. Use mining=none."
        require(isinstance(geometry, Boxes), f"Mining looks for nested boxes, {fix}")

    def is_due(self, epochs_done: int, epochs: int) -> bool:
        return self.start_share * epochs <= epochs_done != epochs and epochs_done % self.every == 0

    def false_pairs(self, boxes: BoxTensor, known: np.ndarray, threads: int) -> Edges:
        """`known` has the sorted keys of the pairs that are true."""
        count = len(boxes)
        pairs = BoxTree.of(*boxes.zZ).near_holders(self.margin, len(known) + _MOST_A_NODE * count, threads)
        return unknown_pairs(pairs, known)


def unknown_pairs(pairs: Edges, known: np.ndarray) -> Edges:
    """Sorted, and without self-loops."""
    keys = np.sort(to_keys(pairs[pairs[:, 0] != pairs[:, 1]]))
    return from_keys(keys[np.append(known, -1)[np.searchsorted(known, keys)] != keys])
