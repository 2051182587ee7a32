"""Boxes, each stored as its lower corner `z` and its upper corner `Z`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from boxexp.arrays import Array, halves
from boxexp.box import BoxTensor, SortedBoxTensor, UniformBoxInitializer
from boxexp.geometries.geometry import Drawing, Geometry, dimensions_in_words


@dataclass(frozen=True)
class Boxes(Geometry):
    """A node is a box with `2 * dim` parameters. `parameterization` is a `BoxTensor` class, or a partial of one."""

    parameterization: Callable[..., BoxTensor] = SortedBoxTensor

    @property
    def name(self) -> str:
        return "box"

    @property
    def width(self) -> int:
        return 2 * self.dim

    def __call__(self, vectors: Array) -> BoxTensor:
        return BoxTensor.from_zZ(*self.parameterization(halves(vectors)).zZ)

    def invert(self, regions: BoxTensor) -> Array:
        theta = self.parameterization(regions.zZ).theta
        return theta.reshape(*theta.shape[:-2], 2 * self.dim)

    def depth(self, regions: BoxTensor) -> Array:
        return -regions.sides.sum(-1)

    def arrays(self, regions: BoxTensor) -> dict[str, Array]:
        return dict(zip("zZ", regions.zZ, strict=True))

    def from_arrays(self, arrays: dict[str, Array]) -> BoxTensor:
        return BoxTensor.from_zZ(arrays["z"], arrays["Z"])

    def initial(self, count: int, rng: np.random.Generator) -> BoxTensor:
        return UniformBoxInitializer(delta_min=0.1, delta_max=0.1)(count, self.dim, rng)

    def place_children(self, regions: BoxTensor, edges: np.ndarray, rng: np.random.Generator) -> None:
        """A small box at a random place in its narrowest parent, and in the others as far as they overlap that."""
        (z, Z), (child, parent) = regions.zZ, edges[np.argsort(self.depth(regions[edges[:, 1]]))].T
        z[child], Z[child] = z[parent], Z[parent]  # of several, the last stays
        new = np.unique(child)
        narrowest = z[new], Z[new]
        np.maximum.at(z, child, z[parent])
        np.minimum.at(Z, child, Z[parent])
        low, high = np.where(z[new] < Z[new], (z[new], Z[new]), narrowest)
        z[new] = low + (high - low) * rng.uniform(0.05, 0.85, low.shape)
        Z[new] = z[new] + (high - low) / 10

    def place_parents(self, regions: BoxTensor, edges: np.ndarray, placed: np.ndarray) -> None:
        (z, Z), (child, parent) = regions.zZ, edges.T
        first = parent[~placed[parent]]
        z[first], Z[first], placed[first] = np.inf, -np.inf, True
        np.minimum.at(z, parent, z[child])
        np.maximum.at(Z, parent, Z[child])

    def defects(self, regions: BoxTensor) -> list[str]:
        z, Z = regions.zZ
        if not (crossed := int((z > Z).any(-1).sum())):
            return []
        return [
            f"{crossed:,} of the {len(z):,} boxes are crossed: in some dimension Z is below z, so as sets they are "
            "empty, and are exported and drawn with no width there."
        ]

    def exported(self, regions: BoxTensor) -> BoxTensor:
        return BoxTensor.from_zZ(regions.z, np.maximum(*regions.zZ))

    def stored(self) -> Self:
        return replace(self, parameterization=BoxTensor)

    def draw(self, regions: BoxTensor, dimensions: list[int] | None) -> Drawing:
        dimensions = dimensions or [0, 1][: self.dim]
        ends = np.stack(self.exported(regions).zZ, -1)[:, dimensions]
        where = dimensions_in_words(dimensions, self.dim)
        if len(dimensions) == 1:
            return Drawing("intervals", ends[:, 0], f"Intervals in {where}, with a column for each level")
        return Drawing("boxes", ends, f"Boxes in {where}")
