"""The cone losses of `boxexp.hyperbolic`, as objectives."""

from typing import Any

import torch
from torch import Tensor, nn

from boxexp.errors import UserError, require
from boxexp.geometries import ConeSlack, Geometry, Poincare
from boxexp.hyperbolic import EntailmentCones, GHConeLoss, HConeLoss, UHConeLoss, normalize_levels, relation
from boxexp.objectives.objective import Items, Objective, Pairs


class ConeObjective(Objective):
    score: ConeSlack
    loss: nn.Module
    without_directions = needs_warmup = True

    def __init__(self, geometry: Geometry, weight: float, K: float) -> None:
        if not isinstance(geometry, Poincare):
            raise UserError(
                "cones need geometry=poincare. Boxes take objective=containment, and Euclidean points objective=link."
            )
        super().__init__(ConeSlack(EntailmentCones(geometry.ball, K)), weight)
        self._geometry = geometry

    def forward(self, pairs: Pairs) -> Tensor:
        return self.loss(pairs.child, pairs.parent, pairs.holds)

    def prepare(self, items: Items) -> None:
        if not items.directed:
            acts = self.weight and not items.warming_up
            self.log("cone_share", self.share_acted_on(items) if acts else 0.0, unit="fraction")

    def share_acted_on(self, items: Items) -> float | Tensor:
        return 1.0

    def failure(self, history: list[dict[str, float]]) -> str | None:
        shares = [row["train/cone_share"] for row in history if "train/cone_share" in row]
        if not self.weight or not shares or any(shares):
            return None
        return (
            "The cone term never acted on a pair, so this is the plain hyperbolic model. No two levels differed by "
            "objective.level_margin, as when all points lie at the ball's edge. For images, set encoder.scale."
        )


class HCone(ConeObjective):
    """A loss that pulls each child into its parent's cone (Ganea et al. 2018).

    It takes the order of a pair as its direction. Data without directions has both orders, which cannot both
    hold.
    """

    loss: HConeLoss

    def __init__(
        self, geometry: Geometry, weight: float = 1.0, K: float = 0.1, margin: float = 0.5, negative_weight: float = 1.0
    ) -> None:
        super().__init__(geometry, weight, K)
        self.loss = HConeLoss(self.score.cones, margin, negative_weight)


class GHCone(ConeObjective):
    """The cone loss, with a small network that learns to choose each pair's direction (Yang et al. 2024)."""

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
    """The cone loss, with each pair's direction read from the levels of its ends (Yang et al. 2024).

    With `level="norm"` they come from the norms, as in the paper. With "degree", which is our addition, they come
    from the training degrees.
    """

    loss: UHConeLoss
    levels: Tensor  # of each item, from 0 at the most general to 1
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
        self.register_buffer("levels", torch.zeros(0), persistent=False)  # its size is not known yet

    def get_extra_state(self) -> Tensor:
        return self.levels

    def set_extra_state(self, state: Tensor) -> None:
        self.levels = state.to(self.levels.device)

    def prepare(self, items: Items) -> None:
        """Reads the level of every item (Eq. 1 and 2)."""
        if self.level == "degree" and items.degrees is None:
            raise UserError("These items have no degree, which only a graph's nodes have. Use objective.level=norm.")
        if not items.warming_up:
            by_norm = self.level == "norm"
            depths = self._geometry.depth(items.embed()) if by_norm else -torch.tensor(items.degrees).float().log1p()
            self.levels = normalize_levels(depths).to(self.levels.device)
        super().prepare(items)

    def share_acted_on(self, items: Items) -> float | Tensor:
        x, y = self.levels[torch.from_numpy(items.pairs.T).to(self.levels.device)]
        acted = (relation(x, y, self.loss.level_margin) != 0).sum()
        return (int(acted) if acted.is_cpu else acted) / len(x)

    def summary(self, metrics: dict[str, float]) -> list[str]:
        return ["Levels from degree are boxexp's addition, not the paper's method."] if self.level == "degree" else []

    def __call__(self, pairs: Pairs) -> Any:
        """The levels are looked up here, so that the `forward` of a subclass has them too."""
        if pairs.levels is None and pairs.items is not None and len(self.levels):
            pairs = pairs._replace(levels=tuple(self.levels[pairs.items]))
        return super().__call__(pairs)

    def forward(self, pairs: Pairs) -> Tensor:
        return self.loss(pairs.child, pairs.parent, pairs.holds, pairs.levels)
