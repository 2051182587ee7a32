"""Penalties on the size of boxes (section 2.2.4)."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

from boxexp.arrays import Array, clip, log_of_number, namespace
from boxexp.box.tensors import BoxTensor
from boxexp.box.volume import SoftVolume
from boxexp.errors import require

LOG_VOLUME_CEILING = 20.0


@dataclass(frozen=True, kw_only=True)
class BoxRegularizer(ABC):
    """The base class of regularisers. It gives `weight` times the sum, or the mean, of `penalty(box)`."""

    weight: float = 1.0
    reduction: str = "sum"

    def __post_init__(self) -> None:
        require(self.weight >= 0, f"A regulariser's weight cannot be negative, as {self.weight} is.")
        require(self.reduction in ("sum", "mean"), f"reduction is 'sum' or 'mean', not {self.reduction!r}.")

    @abstractmethod
    def penalty(self, box: BoxTensor) -> Array:
        """The unweighted penalty of each box: (..., dim) to (...)."""

    def weight_of_one(self, boxes: int) -> float:
        """What each penalty is multiplied by, among that many boxes."""
        return self.weight / boxes if self.reduction == "mean" else self.weight

    def __call__(self, box: BoxTensor) -> Array:
        penalties = self.penalty(box)
        xp = namespace(penalties)
        return self.weight * (xp.mean(penalties) if self.reduction == "mean" else xp.sum(penalties))


@dataclass(frozen=True, kw_only=True)
class L2SideBoxRegularizer(BoxRegularizer):
    """(Z - z)² for each side, or log |Z - z| with `log_scale`. A mean is over all sides."""

    log_scale: bool = False

    def penalty(self, box: BoxTensor) -> Array:
        sides = box.sides
        xp = namespace(sides)
        each = xp.log(xp.abs(sides) + 1e-23) if self.log_scale else sides**2
        return xp.mean(each, -1) if self.reduction == "mean" else xp.sum(each, -1)


@dataclass(frozen=True, kw_only=True)
class VolumeBoxRegularizer(BoxRegularizer):
    """max(soft volume - threshold, 0), the regulariser of Table 5 (Patel et al. 2020).

    With `relative`, volume is in units of a point's, (T log 2)^dim, so that a weight still means much
    the same when dim or T changes. Beyond e^20 the volume goes on linearly in its log, and stays finite.
    """

    volume_temperature: float = 1.0
    threshold: float = 0.0
    relative: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        SoftVolume(volume_temperature=self.volume_temperature)  # checks the temperature

    @property
    def unit_side(self) -> float:
        """The side of the cube whose volume counts as 1."""
        return self.volume_temperature * math.log(2) if self.relative else 1.0

    def penalty(self, box: BoxTensor) -> Array:
        log_volume = SoftVolume(volume_temperature=self.volume_temperature)(box)
        log_volume = log_volume - box.box_shape[-1] * log_of_number(self.unit_side)
        xp = namespace(log_volume)
        capped = clip(log_volume, None, LOG_VOLUME_CEILING)
        return clip(xp.exp(capped) * (1 + (log_volume - capped)) - self.threshold, 0, None)
