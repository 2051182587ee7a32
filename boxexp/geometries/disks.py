"""Euclidean disks (Suzuki et al. 2019). A vector is a centre and then a radius, which may be negative."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from boxexp.arrays import Array, length
from boxexp.geometries.geometry import Geometry


class Disk(NamedTuple):
    centre: Array  # (..., dim)
    radius: Array  # (...)


@dataclass(frozen=True)
class Disks(Geometry):
    """A node is a Euclidean disk (Suzuki et al. 2019), with a centre of `dim` numbers and a radius."""

    @property
    def name(self) -> str:
        return "disk"

    @property
    def width(self) -> int:
        return self.dim + 1

    def __call__(self, vectors: Array) -> Disk:
        return Disk(vectors[..., :-1], vectors[..., -1])

    def invert(self, regions: Disk) -> Array:
        return np.concatenate([regions.centre, regions.radius[..., None]], -1)

    def arrays(self, regions: Disk) -> dict[str, Array]:
        return regions._asdict()

    def from_arrays(self, arrays: dict[str, Array]) -> Disk:
        return Disk(**arrays)

    def depth(self, regions: Disk) -> Array:
        return -regions.radius

    def energy(self, child: Disk, parent: Disk) -> Array:
        """How far the child sticks out of its parent. It is inside if that is at most 0."""
        return length(child.centre - parent.centre)[..., 0] + child.radius - parent.radius

    def inside(self, parents: Disk, rng: np.random.Generator) -> Disk:
        return Disk(parents.centre, parents.radius - 0.1)
