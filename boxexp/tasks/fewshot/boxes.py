"""Boxes as the prototypes of few-shot classes."""

from dataclasses import dataclass

from boxexp.arrays import Array, halves, namespace
from boxexp.box import BoxTensor
from boxexp.geometries import Boxes, Points
from boxexp.geometries.scores import Score


@dataclass(frozen=True)
class BoxPrototypes(Points):
    """An image is a box, given as its lower corner and then its upper one, so that episodes can treat it as a point.

    A class has the mean corners of its examples, and a query is as far from it as -log P(class | query).
    """

    boxes: Boxes
    score: Score

    symmetric = False

    @property
    def width(self) -> int:
        return self.boxes.width

    def __call__(self, vectors: Array) -> Array:
        return namespace(vectors).concatenate(self.boxes(vectors).zZ, -1)

    def invert(self, regions: Array) -> Array:
        return self.boxes.invert(_boxes(regions))

    def distance(self, x: Array, y: Array) -> Array:
        return -self.score(_boxes(x), _boxes(y))

    def midpoint(self, points: Array) -> Array:
        return points.mean(-2)

    def norm(self, x: Array) -> Array:
        """Small boxes are the specific ones, as points far from the origin are."""
        return 1 / _boxes(x).sides.mean(-1)


def _boxes(corners: Array) -> BoxTensor:
    return BoxTensor(halves(corners))
