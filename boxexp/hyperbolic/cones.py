"""Entailment cones (Ganea et al. 2018): a parent's cone opens away from the origin and holds its children.

Points have shape (..., dim), results have shape (...), and angles are in radians.
"""

import math
from dataclasses import dataclass, field

from boxexp.arrays import Array, dot, floating, length, namespace
from boxexp.errors import require
from boxexp.hyperbolic.ball import PoincareBall, room

NEAR_ORIGIN = 1e-6  # within this a parent has no axis
COINCIDENT = 1e-30  # a squared length below which a child has no bearing from its parent


@dataclass(frozen=True)
class EntailmentCones:
    """The cones of Ganea et al. 2018: each point of the ball has one, which opens away from the origin.

    A larger `K` gives wider cones. Within a radius of about K a cone is a half-space, and outside that radius
    nesting is transitive.
    """

    ball: PoincareBall = field(default_factory=PoincareBall)
    K: float = 0.1

    def __post_init__(self) -> None:
        require(self.K > 0, f"K must be positive, not {self.K}.")

    def aperture(self, parent: Array) -> Array:
        """The half-aperture asin(K (1 - |x|²) / |x|) of x = √c parent. Near the origin it is π / 2."""
        x = floating(parent) / self.ball.radius
        xp = namespace(x)
        sine = (self.K * room(x) / xp.clip(length(x), NEAR_ORIGIN, None))[..., 0]
        return xp.where(sine >= 1, math.pi / 2, xp.asin(xp.where(sine >= 1, 0, sine)))

    def angle(self, child: Array, parent: Array) -> Array:
        """The angle at the parent, from 0 to π, between its cone's axis and the geodesic to the child.

        This is Eq. 8 as an arctangent, whose gradient is finite on the axis. The geodesic leaves x
        towards y along (1 - |x|²)(y - x) - |y - x|² x. A point lies on its own axis.
        """
        x, y = floating(parent) / self.ball.radius, floating(child) / self.ball.radius
        xp = namespace(x)
        axis, step = x / xp.clip(length(x), NEAR_ORIGIN, None), y - x
        along = room(x) * dot(step, axis) - dot(step, step) * length(x)
        across = room(x) * length(step - dot(step, axis) * axis)
        return xp.atan2(across, xp.where(along**2 + across**2 < COINCIDENT, 1, along))[..., 0]

    def slack(self, child: Array, parent: Array) -> Array:
        """aperture - angle: at least 0 exactly when the child is in the parent's cone."""
        return self.aperture(parent) - self.angle(child, parent)

    def energy(self, child: Array, parent: Array) -> Array:
        """max(0, angle - aperture), the E of Eq. 10."""
        return namespace(child).clip(-self.slack(child, parent), 0, None)
