"""The Lorentz model of hyperbolic space (Nickel and Kiela 2018), of curvature -1.

A point is stored as its `dim` coordinates of space, x. Its coordinate of time is x0 = √(1 + <x, x>).
"""

from dataclasses import dataclass

from boxexp.arrays import Array, dot, length, namespace
from boxexp.geometries.points import Points


def time_of(x: Array) -> Array:
    """x0, with the last axis kept."""
    return namespace(x).sqrt(1 + dot(x, x))


@dataclass(frozen=True)
class Lorentz(Points):
    """A node is a point in the Lorentz model of hyperbolic space (Nickel and Kiela 2018).

    Every vector is a point, so an ordinary optimiser stays on the manifold.
    """

    def __call__(self, vectors: Array) -> Array:
        return vectors

    def invert(self, regions: Array) -> Array:
        return regions

    def distance(self, x: Array, y: Array) -> Array:
        """arcosh(x0 y0 - <x, y>), by way of the Poincaré ball, where float32 loses nothing to cancellation."""
        xp, over_x, over_y = namespace(x), 1 + time_of(x), 1 + time_of(y)
        return 2 * xp.asinh(length(x / over_x - y / over_y) * xp.sqrt(over_x * over_y) / 2)[..., 0]

    def midpoint(self, points: Array) -> Array:
        """The mean, scaled back to the hyperboloid (Law et al. 2019)."""
        space, time = points.mean(-2), time_of(points).mean(-2)
        return space / namespace(points).sqrt(namespace(points).clip(time**2 - dot(space, space), 1, None))
