"""The Poincaré ball of curvature -c, whose radius is 1 / sqrt(c).

Points and tangent vectors have shape (..., dim) and broadcast. Half precision is promoted to float32.
"""

import math
from dataclasses import dataclass

import numpy as np

from boxexp.arrays import Array, Learned, current, dot, floating, length, namespace
from boxexp.errors import require

_TINY = 1e-12  # a length below which tanh(r) / r and atanh(r) / r are 1


@dataclass(frozen=True)
class PoincareBall:
    """The Poincaré ball of curvature -c, where c > 0 is `curvature`.

    Maps keep their results within (1 - margin) of the radius. The default margin is as small as the dtype bears:
    1e-5 in float32 and 1e-10 in float64.

    A curvature that is a scalar tensor gets a gradient, and the ball follows it as an optimiser changes it.
    """

    curvature: float | Array = 1.0
    margin: float | None = None

    def __post_init__(self) -> None:
        curvature = current(self.curvature)
        require(math.prod(getattr(curvature, "shape", ())) == 1, "curvature must be a single number.")
        if not isinstance(self.curvature, Learned):  # which is always positive, and a GPU need not wait to say so
            require(curvature > 0, f"curvature must be positive (the ball's own is minus this), not {curvature}.")
        require(self.margin is None or 0 < self.margin < 1, f"margin is between 0 and 1, not {self.margin}.")

    @property
    def radius(self) -> float | Array:
        """1 / √c."""
        curvature = current(self.curvature)
        xp = namespace(curvature)
        return 1 / math.sqrt(curvature) if xp is np else xp.reshape(curvature, ()) ** -0.5

    def _to_unit(self, x: Array) -> Array:
        return floating(x) / self.radius

    def _edge(self, x: Array) -> float:
        return 1 - max(self.margin or 0, 1e-5 if x.dtype.itemsize == 4 else 1e-10)

    def project(self, x: Array) -> Array:
        """`x`, pulled in along its ray if it lies beyond the margin."""
        x = floating(x)
        limit = self._edge(x) * self.radius
        return x * (limit / namespace(x).clip(length(x), limit, None))

    def add(self, x: Array, y: Array) -> Array:
        """Möbius addition x ⊕ y, in a form that loses nothing to cancellation when y is near -x."""
        x, y = self._to_unit(x), self._to_unit(y)
        square = dot(x + y, x + y)
        return self.project(self.radius * (room(x) * (x + y) + square * x) / (room(x) * room(y) + square))

    def distance(self, x: Array, y: Array) -> Array:
        """Eq. 6, as (2 / √c) asinh(√c |x - y| / √((1 - c|x|²)(1 - c|y|²))), which is safe at x = y. Gives (...)."""
        x, y = self._to_unit(x), self._to_unit(y)
        xp = namespace(x)
        return 2 * self.radius * xp.asinh(length(x - y) / xp.sqrt(room(x) * room(y)))[..., 0]

    def norm(self, x: Array) -> Array:
        """The distance from the origin (Eq. 1). Gives (...)."""
        return self.distance(x, namespace(x).zeros_like(x))

    def expmap0(self, tangent: Array) -> Array:
        """The exponential map at the origin: tanh(√c |v|) v / (√c |v|)."""
        tangent = floating(tangent)
        xp = namespace(tangent)
        size = xp.clip(length(tangent) / self.radius, _TINY, None)
        return tangent * (xp.clip(xp.tanh(size), None, self._edge(tangent)) / size)

    def logmap0(self, x: Array) -> Array:
        """The inverse of `expmap0`."""
        x = floating(x)
        xp = namespace(x)
        size = xp.clip(length(x) / self.radius, _TINY, None)
        return x * (xp.atanh(xp.clip(size, None, self._edge(x))) / size)

    def expmap(self, x: Array, tangent: Array) -> Array:
        """Where the geodesic from `x` with that velocity is after unit time."""
        return self.add(x, self.expmap0(tangent / room(self._to_unit(x))))

    def logmap(self, x: Array, y: Array) -> Array:
        """The tangent vector at `x` that `expmap` takes to `y`."""
        return room(self._to_unit(x)) * self.logmap0(self.add(-x, y))

    def midpoint(self, points: Array) -> Array:
        """The Einstein midpoint of (..., count, dim), as (..., dim).

        It is the mean in the Klein model, weighted by Lorentz factors, taken back to the ball.
        """
        x = self._to_unit(points)
        xp, weights = namespace(x), 2 / room(x)
        total, moment = weights.sum(-2, keepdims=True), (weights * x).sum(-2, keepdims=True)
        count, spread = x.shape[-2], (weights * dot(x - moment / total, x - moment / total)).sum(-2, keepdims=True)
        # The sum's norm on the hyperboloid, from terms that are all positive.
        size = xp.sqrt(count**2 + total * spread)
        return self.project(self.radius * moment / (total - count + size))[..., 0, :]


def room(x: Array) -> Array:
    """1 - |x|² in the unit ball, with the last axis kept. It stays positive on the boundary."""
    xp = namespace(x)
    return xp.clip(1 - dot(x, x), float(xp.finfo(x.dtype).eps), None)
