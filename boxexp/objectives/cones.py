"""The cone losses of `boxexp.hyperbolic`, as objectives."""

from torch import Tensor, nn

from boxexp.errors import UserError, require
from boxexp.geometries import ConeSlack, Geometry, Poincare
from boxexp.hyperbolic import EntailmentCones, GHConeLoss, HConeLoss, UHConeLoss
from boxexp.objectives.base import Objective, Pairs


class ConeObjective(Objective):
    score: ConeSlack
    loss: nn.Module
    without_directions = True

    def __init__(self, geometry: Geometry, weight: float, K: float) -> None:
        if not isinstance(geometry, Poincare):
            raise UserError(
                "cones need geometry=poincare. Boxes take objective=containment, and Euclidean points objective=link."
            )
        super().__init__(ConeSlack(EntailmentCones(geometry.ball, K)), weight)

    def forward(self, pairs: Pairs) -> Tensor:
        return self.loss(pairs.child, pairs.parent, pairs.holds)


class HCone(ConeObjective):
    """Takes each pair's order as its direction. Given both orders, it asks the impossible."""

    loss: HConeLoss

    def __init__(
        self, geometry: Geometry, weight: float = 1.0, K: float = 0.1, margin: float = 0.5, negative_weight: float = 1.0
    ) -> None:
        super().__init__(geometry, weight, K)
        self.loss = HConeLoss(self.score.cones, margin, negative_weight)


class GHCone(ConeObjective):
    """Learns a gate that chooses each pair's direction."""

    with_directions = False

    def __init__(
        self,
        geometry: Geometry,
        weight: float = 1.0,
        K: float = 0.1,
        margin: float = 0.5,
        negative_weight: float = 1.0,
        hidden: int = 16,
    ) -> None:
        super().__init__(geometry, weight, K)
        self.loss = GHConeLoss(geometry.dim, self.score.cones, margin, negative_weight, hidden)


class UHCone(ConeObjective):
    """Reads each pair's direction from its levels: the paper's norms, or training degrees (our addition)."""

    loss: UHConeLoss
    with_directions = False

    def __init__(
        self,
        geometry: Geometry,
        weight: float = 1.0,
        K: float = 0.1,
        margin: float = 0.5,
        negative_weight: float = 1.0,
        level_margin: float = 0.1,
        level: str = "norm",
    ) -> None:
        require(level in ("norm", "degree"), f"level is 'norm' or 'degree', not {level!r}.")
        super().__init__(geometry, weight, K)
        self.loss, self.level = UHConeLoss(self.score.cones, margin, negative_weight, level_margin), level

    def forward(self, pairs: Pairs) -> Tensor:
        return self.loss(pairs.child, pairs.parent, pairs.holds, pairs.levels)
