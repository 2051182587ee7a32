"""A geometry says what width it needs, and turns arrays of that width into boxes or points."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from boxexp.arrays import Array, halves, length
from boxexp.box import BoxTensor
from boxexp.errors import require
from boxexp.hyperbolic import PoincareBall

Embedded = Any  # a BoxTensor, or an array of points

MAX_DIM = 4096


def convert(embedded: Embedded, function: Callable[[Array], Array]) -> Embedded:
    """`function` of the points, or of both corners of the boxes."""
    if isinstance(embedded, BoxTensor):
        return BoxTensor.from_zZ(*map(function, embedded.zZ))
    return function(embedded)


@dataclass(frozen=True)
class Geometry(ABC):
    dim: int

    def __post_init__(self) -> None:
        require(1 <= self.dim <= MAX_DIM, f"dim is from 1 to {MAX_DIM}, not {self.dim}.")

    @property
    def width(self) -> int:
        return self.dim

    @abstractmethod
    def __call__(self, vectors: Array) -> Embedded:
        """From (..., width)."""

    @abstractmethod
    def invert(self, embedded: Embedded) -> Array:
        """Vectors that this geometry turns into `embedded`."""


@dataclass(frozen=True)
class Boxes(Geometry):
    parameterization: Callable[..., BoxTensor] = BoxTensor

    @property
    def width(self) -> int:
        return 2 * self.dim

    def __call__(self, vectors: Array) -> BoxTensor:
        return BoxTensor.from_zZ(*self.parameterization(halves(vectors)).zZ)

    def invert(self, embedded: BoxTensor) -> Array:
        theta = self.parameterization(embedded.zZ).theta
        return theta.reshape(*theta.shape[:-2], self.width)


class Points(Geometry):
    @abstractmethod
    def distance(self, x: Array, y: Array) -> Array: ...

    @abstractmethod
    def midpoint(self, points: Array) -> Array:
        """(..., count, dim) to (..., dim)."""

    def norm(self, x: Array) -> Array:
        return self.distance(x, 0 * x)


@dataclass(frozen=True)
class Euclidean(Points):
    def __call__(self, vectors: Array) -> Array:
        return vectors

    def invert(self, embedded: Array) -> Array:
        return embedded

    def distance(self, x: Array, y: Array) -> Array:
        return length(x - y)[..., 0]

    def midpoint(self, points: Array) -> Array:
        return points.mean(-2)


@dataclass(frozen=True)
class Poincare(Points):
    """Vectors are tangent at the origin, so any encoder and any ordinary optimiser will do."""

    curvature: float = 1.0
    margin: float = 1e-4

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.ball.margin and self.margin >= 1e-5, "margin must be at least 1e-5, for float32's sake.")

    @property
    def ball(self) -> PoincareBall:
        return PoincareBall(self.curvature, self.margin)

    def __call__(self, vectors: Array) -> Array:
        return self.ball.expmap0(vectors)

    def invert(self, embedded: Array) -> Array:
        return self.ball.logmap0(embedded)

    def distance(self, x: Array, y: Array) -> Array:
        return self.ball.distance(x, y)

    def midpoint(self, points: Array) -> Array:
        return self.ball.midpoint(points)
