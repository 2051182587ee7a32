"""How well (child, parent) fits; higher is better. Training and a loaded model use the same objects."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from boxexp.arrays import Array, Learned, clip
from boxexp.box import BesselApproxVolume, BoxTensor, GumbelIntersection, HardVolume
from boxexp.errors import require
from boxexp.geometries.boxes import Boxes
from boxexp.geometries.geometry import Geometry, Regions
from boxexp.geometries.points import Points
from boxexp.geometries.tboxes import TBoxContainment, TBoxes
from boxexp.hyperbolic import EntailmentCones

Score = Callable[[Regions, Regions], Array]


@dataclass(frozen=True)
class LogContainment:
    """log P(parent | child) = log Vol(child ∩ parent) - log Vol(child), which is at most 0."""

    intersection: Callable[[BoxTensor, BoxTensor], BoxTensor]
    volume: Callable[[BoxTensor], Array]

    def __post_init__(self) -> None:
        beta = isinstance(self.intersection, GumbelIntersection) and self.intersection.intersection_temperature
        if isinstance(beta, Learned) and isinstance(self.volume, BesselApproxVolume):  # which must follow it
            vars(self)["volume"] = replace(self.volume, intersection_temperature=beta)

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
        is_stand_in = not isinstance(self.geometry, Geometry)  # for one that is not trusted, which fails on use
        fits = is_stand_in or hasattr(self.geometry, "energy")
        require(fits, "this needs boxes, or a geometry with an energy, such as order, disk or lorentz.")

    @property
    def symmetric(self) -> bool:
        return getattr(self.geometry, "symmetric", False)

    def __call__(self, child: Regions, parent: Regions) -> Array:
        return -self.geometry.energy(child, parent)  # type: ignore[attr-defined]


def box_score(geometry: Geometry, intersection: Any, volume: Any) -> Score:
    """log P(parent | child). A t-Box has an intersection and a volume of its own."""
    if isinstance(geometry, TBoxes):
        return TBoxContainment()
    require(intersection and volume, "boxes need an intersection and a volume.")
    require(getattr(volume, "log_scale", True), "boxes need a volume with log_scale=true.")
    beta = getattr(intersection, "intersection_temperature", 0.0)
    require(
        math.isclose(getattr(volume, "intersection_temperature", beta), beta, rel_tol=1e-4),
        "set the Gumbel temperature only as intersection.intersection_temperature; the volume follows it.",
    )
    if isinstance(volume, HardVolume):
        logging.getLogger(__name__).warning(
            "With the hard volume disjoint boxes get no gradient, and may never meet. volume=soft has one."
        )
    return LogContainment(intersection, volume)


def score_of(geometry: Geometry, intersection: Any = None, volume: Any = None) -> Score:
    """The score that any loss can use: minus the geometry's energy, or for boxes the log of containment."""
    if isinstance(geometry, Boxes) and not hasattr(geometry, "energy"):
        return box_score(geometry, intersection, volume)
    return NegativeEnergy(geometry)
