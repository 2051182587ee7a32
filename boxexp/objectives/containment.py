"""The box paper's objective (section 3.2)."""

import logging
import math
from collections.abc import Callable

import torch
from torch import Tensor

from boxexp.box import BoxTensor, HardVolume
from boxexp.errors import require
from boxexp.geometries import Boxes, Geometry, LogContainment
from boxexp.objectives.base import Objective, Pairs

_SMALLEST_CAP = 1e-7  # keeps log(1 - P) finite at P = 1


class Containment(Objective):
    """Cross-entropy on P(parent | child): -log P for an edge, and -log(1 - P / (1 + cap)) for a negative.

    The paper has no cap. One bounds a negative's gradient in log P, which is P / (1 + cap - P).
    """

    score: LogContainment

    def __init__(
        self,
        geometry: Geometry,
        intersection: Callable[[BoxTensor, BoxTensor], BoxTensor],
        volume: Callable[[BoxTensor], Tensor],
        negative_weight: float = 1.0,
        negative_cap: float = 0.0,
    ) -> None:
        require(isinstance(geometry, Boxes), "containment needs geometry=box. For points, try objective=hcone.")
        require(getattr(volume, "log_scale", True), "containment needs volumes in logs.")
        beta = getattr(intersection, "intersection_temperature", 0.0)
        require(
            getattr(volume, "intersection_temperature", beta) == beta,
            "set the Gumbel temperature only as intersection.intersection_temperature; the volume follows it.",
        )
        require(min(negative_weight, negative_cap) >= 0, "negative_weight and negative_cap cannot be negative.")
        super().__init__(LogContainment(intersection, volume))
        self.negative_weight, self.negative_cap = negative_weight, max(negative_cap, _SMALLEST_CAP)
        if isinstance(volume, HardVolume):
            logging.getLogger(__name__).warning(
                "With the hard volume disjoint boxes get no gradient, and may never meet. volume=soft has one."
            )

    def forward(self, pairs: Pairs) -> Tensor:
        log_p = self.score(pairs.child, pairs.parent)
        negative = math.log1p(self.negative_cap) - torch.log(self.negative_cap - torch.expm1(log_p))
        return torch.where(pairs.holds, -log_p, self.negative_weight * negative).mean()
