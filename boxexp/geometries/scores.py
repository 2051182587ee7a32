"""How well (child, parent) fits; higher is better. Training and a loaded model use the same objects."""

from collections.abc import Callable
from dataclasses import dataclass

from boxexp.arrays import Array, clip
from boxexp.box import BoxTensor
from boxexp.errors import require
from boxexp.geometries.geometry import Geometry, Regions
from boxexp.geometries.points import Points
from boxexp.hyperbolic import EntailmentCones

Score = Callable[[Regions, Regions], Array]


@dataclass(frozen=True)
class LogContainment:
    """log P(parent | child) = log Vol(child ∩ parent) - log Vol(child), which is at most 0."""

    intersection: Callable[[BoxTensor, BoxTensor], BoxTensor]
    volume: Callable[[BoxTensor], Array]

    def __call__(self, child: BoxTensor, parent: BoxTensor) -> Array:
        log_p = self.volume(self.intersection(child, parent)) - self.volume(child)
        return clip(log_p, None, 0)


@dataclass(frozen=True)
class ConeSlack:
    """The angle by which the child is inside the parent's cone; negative if it is outside."""

    cones: EntailmentCones

    def __call__(self, child: Array, parent: Array) -> Array:
        return self.cones.slack(child, parent)


@dataclass(frozen=True)
class FermiDirac:
    """The log-odds of a link, (radius - d²) / temperature (Yang et al. 2024, Eq. 12)."""

    geometry: Points
    radius: float = 2.0
    temperature: float = 1.0
    symmetric = True

    def __post_init__(self) -> None:
        require(self.temperature > 0, f"temperature must be positive, not {self.temperature}.")

    def __call__(self, child: Array, parent: Array) -> Array:
        return self.of_distance(self.geometry.distance(child, parent))

    def of_distance(self, distance: Array) -> Array:
        return (self.radius - distance**2) / self.temperature


@dataclass(frozen=True)
class Nearness:
    """A score that falls with the distance d: -d / temperature, or with `squared`, -d² / temperature."""

    geometry: Points
    temperature: float = 1.0
    squared: bool = False
    symmetric = True

    def __post_init__(self) -> None:
        require(self.temperature > 0, f"temperature must be positive, not {self.temperature}.")

    def __call__(self, child: Array, parent: Array) -> Array:
        distance = self.geometry.distance(child, parent)
        return (distance**2 if self.squared else distance) / -self.temperature


@dataclass(frozen=True)
class NegativeEnergy:
    """The score of a geometry that has an energy: minus `geometry.energy(child, parent)`."""

    geometry: Geometry

    def __post_init__(self) -> None:
        fits = not isinstance(self.geometry, Geometry) or hasattr(
            self.geometry, "energy"
        )  # an untrusted one fails on use
        require(fits, "this needs a geometry with an energy, such as order, disk or lorentz.")

    @property
    def symmetric(self) -> bool:
        return getattr(self.geometry, "symmetric", False)

    def __call__(self, child: Regions, parent: Regions) -> Array:
        return -self.geometry.energy(child, parent)  # type: ignore[attr-defined]
