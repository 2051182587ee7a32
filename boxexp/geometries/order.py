"""Order embeddings (Vendrov et al. 2016): a child is at least as large as its parent in every coordinate."""

from dataclasses import dataclass

import numpy as np

from boxexp.arrays import Array, clip, namespace
from boxexp.geometries.geometry import Geometry


@dataclass(frozen=True)
class Order(Geometry):
    """Order embeddings (Vendrov et al. 2016): a child is at least as large as its parent in every coordinate.

    The paper keeps coordinates positive. The energy depends on their differences alone, so they are free here.
    """

    def __call__(self, vectors: Array) -> Array:
        return vectors

    def invert(self, regions: Array) -> Array:
        return regions

    def depth(self, regions: Array) -> Array:
        return regions.sum(-1)

    def energy(self, child: Array, parent: Array) -> Array:
        """|[parent - child]+|², which is 0 exactly when the child lies below its parent."""
        return namespace(child).sum(clip(parent - child, 0, None) ** 2, -1)

    def inside(self, parents: Array, rng: np.random.Generator) -> Array:
        return parents + rng.uniform(0, 0.1, parents.shape)
