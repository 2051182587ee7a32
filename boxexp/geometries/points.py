"""Points, whose depth is their distance from the origin."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from boxexp.arrays import Array, learn, length
from boxexp.errors import require
from boxexp.geometries.geometry import Drawing, Geometry, dimensions_in_words
from boxexp.hyperbolic import PoincareBall


@dataclass(frozen=True)
class UniformPoints:
    """Coordinates uniform in ±scale / √dim, so that no point is further than `scale` from the origin."""

    scale: float = 1e-3

    def __call__(self, count: int, dim: int, rng: np.random.Generator) -> np.ndarray:
        return rng.uniform(-1, 1, (count, dim)) * self.scale / np.sqrt(dim)


class Points(Geometry):
    """The base class of geometries in which a node is a point.

    The link and prototype losses train any such geometry, so `distance` and `midpoint` take tensors too.
    """

    symmetric = True  # its energy is its distance

    @abstractmethod
    def distance(self, x: Array, y: Array) -> Array: ...

    @abstractmethod
    def midpoint(self, points: Array) -> Array:
        """(..., count, dim) to (..., dim)."""

    def norm(self, x: Array) -> Array:
        return self.distance(x, 0 * x)

    def depth(self, regions: Array) -> Array:
        return self.norm(regions)

    def energy(self, child: Array, parent: Array) -> Array:
        return self.distance(child, parent)

    def inside(self, parents: Array, rng: np.random.Generator) -> Array:
        """A little further from the origin, on the parent's axis."""
        return self(self.invert(parents) * rng.uniform(1.05, 1.15, (len(parents), 1)))

    def draw(self, regions: Array, dimensions: list[int] | None) -> Drawing:
        flat, where = _plane(regions, dimensions, centred=True)
        return Drawing("points", flat, f"Points in {where}")


@dataclass(frozen=True)
class Euclidean(Points):
    """A node is a point in Euclidean space."""

    @property
    def constants(self) -> dict[str, float]:
        return {"curvature": 0.0}

    def __call__(self, vectors: Array) -> Array:
        return vectors

    def invert(self, regions: Array) -> Array:
        return regions

    def distance(self, x: Array, y: Array) -> Array:
        return length(x - y)[..., 0]

    def midpoint(self, points: Array) -> Array:
        return points.mean(-2)


@dataclass(frozen=True)
class Poincare(Points):
    """A node is a point in the Poincaré ball, whose curvature is minus `curvature`.

    Vectors are tangent at the origin, so any encoder and any ordinary optimiser will do.
    """

    curvature: float = 1.0
    margin: float = 1e-4
    learn_curvature: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            self.ball.margin and self.margin >= 1e-5,
            "margin must be at least 1e-5, or float32 would round points onto the boundary.",
        )
        if self.learn_curvature:
            learn(self, "curvature")

    @property
    def ball(self) -> PoincareBall:
        return PoincareBall(self.curvature, self.margin)

    @property
    def constants(self) -> dict[str, float]:
        return {"curvature": float(self.curvature)}

    def __call__(self, vectors: Array) -> Array:
        return self.ball.expmap0(vectors)

    def invert(self, regions: Array) -> Array:
        return self.ball.logmap0(regions)

    def distance(self, x: Array, y: Array) -> Array:
        return self.ball.distance(x, y)

    def midpoint(self, points: Array) -> Array:
        return self.ball.midpoint(points)

    def degeneracy(self, regions: Array) -> str | None:
        at_the_edge = length(regions) / self.ball.radius > 1 - 1.1 * self.margin
        return "Every point lies at the edge of the ball" if at_the_edge.all() else super().degeneracy(regions)

    def draw(self, regions: Array, dimensions: list[int] | None) -> Drawing:
        """A point's norm is its depth and sets its aperture, so a view of more dimensions keeps it."""
        points = regions / self.ball.radius
        flat, where = _plane(points, dimensions, centred=False)
        bearings = np.arctan2(flat[:, 1], flat[:, 0])
        flat = np.linalg.norm(points, axis=1)[:, None] * np.stack([np.cos(bearings), np.sin(bearings)], -1)
        ball = f"The Poincaré ball: true norms, with bearings from {where}"
        return Drawing("disk", flat, "The Poincaré disk" if self.dim <= 2 else ball)


def _plane(points: np.ndarray, dimensions: list[int] | None, centred: bool) -> tuple[np.ndarray, str]:
    """Two coordinates for each point, and what they are."""
    dim = points.shape[1]
    if dimensions or dim <= 2:
        dimensions = dimensions or list(range(dim))
        require(len(dimensions) == min(dim, 2), "--view takes two dimensions for points, such as 0,1.")
        points, where = points[:, dimensions], dimensions_in_words(dimensions, dim)
    else:
        points = points - centred * points.mean(0)
        axes = np.linalg.svd(points, full_matrices=False).Vh[:2]
        points, where = points @ axes.T, f"the two principal axes of {dim} dimensions"
    return np.pad(points, [(0, 0), (0, 2 - points.shape[1])]), where
