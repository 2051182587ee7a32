"""Volumes (Table 4). Boxes of shape (..., dim) give (...), in logs unless `log_scale` is false."""

from dataclasses import dataclass, field

import numpy as np

from boxexp.arrays import Array, clip, current, learn, log_of_number, log_softplus, namespace, softplus
from boxexp.box.tensors import BoxTensor
from boxexp.errors import require

SHORTEST_SIDE = 1e-13


def _soft_volume(sides: Array, temperature: float, log_scale: bool) -> Array:
    xp = namespace(sides)
    if log_scale:
        return xp.sum(log_softplus(sides / temperature) + log_of_number(temperature), -1)
    return xp.prod(temperature * softplus(sides / temperature), -1)


@dataclass(frozen=True)
class _Volume:
    log_scale: bool = True

    def __post_init__(self) -> None:
        require(
            isinstance(self.log_scale, bool | np.bool_),
            f"The first argument is log_scale, which is true or false, not {self.log_scale!r}. Name the temperatures.",
        )


@dataclass(frozen=True)
class HardVolume(_Volume):
    """∏ max(Z - z, 0). In logs a side counts as at least 1e-13, and has no gradient below that."""

    def __call__(self, box: BoxTensor) -> Array:
        sides = box.sides
        xp = namespace(sides)
        if self.log_scale:
            return xp.sum(xp.log(clip(sides, SHORTEST_SIDE, None)), -1)
        return xp.prod(clip(sides, 0, None), -1)


@dataclass(frozen=True)
class SoftVolume(_Volume):
    """∏ T softplus((Z - z) / T) (Li et al. 2018). Its log keeps a gradient however empty the box is."""

    volume_temperature: float = 1.0
    learn_temperature: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        temperature = current(self.volume_temperature)
        require(temperature > 0, f"volume_temperature must be positive, not {temperature}.")
        if self.learn_temperature:
            learn(self, "volume_temperature")

    def __call__(self, box: BoxTensor) -> Array:
        return _soft_volume(box.sides, current(self.volume_temperature), self.log_scale)


@dataclass(frozen=True)
class BesselApproxVolume(SoftVolume):
    """∏ T softplus((Z - z - 2γβ) / T): nearly the expected volume of a box with Gumbel corners.

    γ is Euler's constant and β the temperature of the intersection (Dasgupta et al. 2020).
    """

    intersection_temperature: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        beta = current(self.intersection_temperature)
        require(beta >= 0, f"intersection_temperature cannot be negative, as {beta} is.")

    @property
    def shrinkage(self) -> float:
        """2γβ, which is taken from every side."""
        return 2 * np.euler_gamma * current(self.intersection_temperature)

    def __call__(self, box: BoxTensor) -> Array:
        return _soft_volume(box.sides - self.shrinkage, current(self.volume_temperature), self.log_scale)


@dataclass(frozen=True)
class Volume(_Volume):
    """Hard if both temperatures are 0, soft if only the intersection's is, and otherwise Bessel."""

    volume_temperature: float = 0.0
    intersection_temperature: float = 0.0

    def __call__(self, box: BoxTensor) -> Array:
        if self.volume_temperature == self.intersection_temperature == 0:
            return HardVolume(self.log_scale)(box)
        return BesselApproxVolume(self.log_scale, self.volume_temperature, self.intersection_temperature)(box)
