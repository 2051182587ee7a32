"""The box paper's objective (section 3.2)."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from boxexp.box import BoxTensor
from boxexp.errors import require
from boxexp.geometries import Boxes, Geometry
from boxexp.geometries.scores import box_score
from boxexp.objectives.objective import Objective, Pairs

_SMALLEST_CAP = 1e-7  # keeps log(1 - P) finite at P = 1


class Containment(Objective):
    """Cross-entropy on P(parent | child): -log P for an edge, and -log(1 - P / (1 + cap)) for a negative.

    The paper has none of these:

    - `negative_cap` bounds a negative's gradient in log P, which is P / (1 + cap - P).
    - `stiffness` adds stiffness (log P)² / 2 for an edge, so that its pull grows with the gap as a spring's does.
    - `early_pull` multiplies an edge's gradient at its parent in the first epoch, and goes geometrically to 1 by the
      last. Below 1, children come to their parents.
    """

    def __init__(
        self,
        geometry: Geometry,
        intersection: Callable[[BoxTensor, BoxTensor], BoxTensor],
        volume: Callable[[BoxTensor], Tensor],
        negative_weight: float = 1.0,
        negative_cap: float = 0.0,
        stiffness: float = 0.0,
        early_pull: float = 1.0,
    ) -> None:
        require(isinstance(geometry, Boxes), "containment needs geometry=box. For points, try objective=hcone.")
        require(
            min(negative_weight, negative_cap, stiffness) >= 0,
            "negative_weight, negative_cap and stiffness cannot be negative.",
        )
        require(early_pull > 0, f"early_pull must be positive, not {early_pull}.")
        super().__init__(box_score(geometry, intersection, volume))
        self.negative_cap, self.stiffness = max(negative_cap, _SMALLEST_CAP), stiffness
        self.negative_weight, self._early_pull = negative_weight, early_pull

    @property
    def parent_pull(self) -> float:
        return self._early_pull ** (1 - self.progress)

    def forward(self, pairs: Pairs) -> Tensor:
        parent = pairs.parent
        if self.parent_pull != 1:
            share = 1 + (self.parent_pull - 1) * pairs.holds[..., None].to(parent.z.dtype)
            parent = parent.with_corners(
                *(corner.detach() + share * (corner - corner.detach()) for corner in parent.zZ)
            )
        log_p = self.score(pairs.child, parent)
        negative = math.log1p(self.negative_cap) - torch.log(self.negative_cap - torch.expm1(log_p))
        return torch.where(
            pairs.holds, log_p * (self.stiffness / 2 * log_p - 1), self.negative_weight * negative
        ).mean()
