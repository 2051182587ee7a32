"""t-Box (Boratko et al. 2021): Gumbel boxes, each with an intersection and a volume temperature of its own."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from boxexp.arrays import Array, clip, log_softplus, namespace, smooth_max
from boxexp.box import BoxTensor
from boxexp.errors import require
from boxexp.geometries.boxes import Boxes

REACH = 2.0  # a node's temperatures stay within e to this power of those that it starts with


class TBox(BoxTensor):
    temperatures: Array  # (..., 2): of the intersection, then of the volume

    def __getitem__(self, index: Any) -> "TBox":
        return _tbox(*super().__getitem__(index).zZ, self.temperatures[index])


def _tbox(z: Array, Z: Array, temperatures: Array) -> TBox:
    boxes = TBox.from_zZ(z, Z)
    boxes.temperatures = temperatures
    return boxes


@dataclass(frozen=True)
class TBoxContainment:
    """log P(parent | child) of Gumbel boxes with the Bessel volume, at the mean of the two nodes' temperatures."""

    def __call__(self, child: TBox, parent: TBox) -> Array:
        mean = (child.temperatures + parent.temperatures) / 2
        beta, temperature = mean[..., :1], mean[..., 1:]
        shared = -smooth_max(-child.Z, -parent.Z, beta) - smooth_max(child.z, parent.z, beta)
        shrinkage = 2 * np.euler_gamma * beta
        log_shared, log_child = (log_softplus((sides - shrinkage) / temperature) for sides in (shared, child.sides))
        return clip(namespace(mean).sum(log_shared - log_child, -1), None, 0)


@dataclass(frozen=True)
class TBoxes(Boxes):
    """A node is a t-Box (Boratko et al. 2021), with `2 * dim + 2` parameters. Its two temperatures start at these."""

    intersection_temperature: float = 0.1
    volume_temperature: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require(min(self._start) > 0, "both temperatures must be positive.")

    @property
    def _start(self) -> tuple[float, float]:
        return self.intersection_temperature, self.volume_temperature

    @property
    def name(self) -> str:
        return "tbox"

    @property
    def width(self) -> int:
        return 2 * self.dim + 2

    def __call__(self, vectors: Array) -> TBox:
        xp = namespace(vectors)
        factors = xp.exp(REACH * xp.tanh(vectors[..., -2:]))
        temperatures = xp.stack([start * factors[..., place] for place, start in enumerate(self._start)], -1)
        return _tbox(*super().__call__(vectors[..., :-2]).zZ, temperatures)

    def invert(self, regions: BoxTensor) -> Array:
        exponents = np.log(self.arrays(regions)["temperatures"] / self._start) / REACH
        return np.concatenate([super().invert(regions), np.arctanh(exponents.clip(-0.999999, 0.999999))], -1)

    def arrays(self, regions: BoxTensor) -> dict[str, Array]:
        """Plain boxes, as an initializer gives, have the starting temperatures."""
        if isinstance(regions, TBox):
            return super().arrays(regions) | {"temperatures": regions.temperatures}
        return super().arrays(regions) | {"temperatures": np.tile(self._start, (*regions.box_shape[:-1], 1))}

    def from_arrays(self, arrays: dict[str, Array]) -> TBox:
        return _tbox(**arrays)

    def exported(self, regions: BoxTensor) -> TBox:
        return _tbox(*super().exported(regions).zZ, self.arrays(regions)["temperatures"])
