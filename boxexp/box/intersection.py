"""Intersections (Table 3). Shapes broadcast as NumPy's do; `BoxTensor.broadcast` lines up others."""

from dataclasses import dataclass, field

from boxexp.arrays import current, learn, namespace, smooth_max
from boxexp.box.tensors import BoxTensor
from boxexp.errors import require


@dataclass(frozen=True)
class HardIntersection:
    """z = max(z_a, z_b), Z = min(Z_a, Z_b). Disjoint boxes give Z < z."""

    def __call__(self, left: BoxTensor, right: BoxTensor) -> BoxTensor:
        (z_a, Z_a), (z_b, Z_b) = left.zZ, right.zZ
        xp = namespace(z_a)
        return BoxTensor.from_zZ(xp.maximum(z_a, z_b), xp.minimum(Z_a, Z_b))


@dataclass(frozen=True)
class GumbelIntersection:
    """z = β LSE(z_a / β, z_b / β), Z = -β LSE(-Z_a / β, -Z_b / β) (Dasgupta et al. 2020).

    It always lies within the hard intersection, and tends to it as β falls.
    """

    intersection_temperature: float = 1.0
    learn_temperature: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        beta = current(self.intersection_temperature)
        require(beta > 0, f"intersection_temperature must be positive, not {beta}.")
        if self.learn_temperature:
            learn(self, "intersection_temperature")

    def __call__(self, left: BoxTensor, right: BoxTensor) -> BoxTensor:
        (z_a, Z_a), (z_b, Z_b), beta = left.zZ, right.zZ, current(self.intersection_temperature)
        return BoxTensor.from_zZ(smooth_max(z_a, z_b, beta), -smooth_max(-Z_a, -Z_b, beta))


@dataclass(frozen=True)
class Intersection:
    """Hard at temperature 0, and Gumbel above it."""

    intersection_temperature: float = 0.0

    def __call__(self, left: BoxTensor, right: BoxTensor) -> BoxTensor:
        beta = self.intersection_temperature
        return (GumbelIntersection(beta) if beta else HardIntersection())(left, right)
