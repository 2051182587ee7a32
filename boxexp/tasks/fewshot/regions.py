"""Boxes, and other regions that contain one another, as the prototypes of few-shot classes."""

from dataclasses import dataclass

from boxexp.arrays import Array, length
from boxexp.geometries import Geometry, Points
from boxexp.geometries.scores import Score


@dataclass(frozen=True)
class RegionPrototypes(Points):
    """An image is the vector of a region's parameters, so that episodes can treat it as a point.

    A class is the region of its examples' mean vector. A query is near it as far as it lies inside it.
    """

    regions: Geometry
    score: Score

    symmetric = False

    @property
    def width(self) -> int:
        return self.regions.width

    def __call__(self, vectors: Array) -> Array:
        return vectors

    def invert(self, regions: Array) -> Array:
        return regions

    def distance(self, x: Array, y: Array) -> Array:
        return -self.score(self.regions(x), self.regions(y))

    def midpoint(self, points: Array) -> Array:
        return points.mean(-2)

    def norm(self, x: Array) -> Array:
        return length(x)[..., 0]
