"""The cone losses of Yang et al. 2024.

Each takes two arrays of points in the ball, (..., dim), and `related`, (...), which is true for
positive pairs and false for negative ones. Each returns the mean over all the pairs.
"""

import torch
from torch import Tensor, nn

from boxexp.errors import require
from boxexp.hyperbolic.cones import EntailmentCones
from boxexp.hyperbolic.levels import normalize_levels, relation


class _ConeLoss(nn.Module):
    def __init__(self, cones: EntailmentCones | None = None, margin: float = 0.5, negative_weight: float = 1.0):
        super().__init__()
        require(margin >= 0 and negative_weight >= 0, "margin and negative_weight cannot be negative.")
        self.cones, self.margin, self.negative_weight = cones or EntailmentCones(), margin, negative_weight

    def _hinge(self, energy: Tensor, related: Tensor) -> Tensor:
        return torch.where(related.bool(), energy, self.negative_weight * torch.relu(self.margin - energy))


class HConeLoss(_ConeLoss):
    """Eq. 10, for known directions: E(child, parent) if related, and max(0, margin - E) if not."""

    def forward(self, child: Tensor, parent: Tensor, related: Tensor) -> Tensor:
        return self._hinge(self.cones.energy(child, parent), related).mean()


class GHConeLoss(_ConeLoss):
    """Eq. 10 on g E(x, y) + (1 - g) E(y, x), where the gate g is a small network on the pair.

    The gate has parameters: give them to the optimiser.
    """

    def __init__(
        self,
        dim: int,
        cones: EntailmentCones | None = None,
        margin: float = 0.5,
        negative_weight: float = 1.0,
        hidden: int = 16,
    ) -> None:
        super().__init__(cones, margin, negative_weight)
        self.gate = nn.Sequential(nn.Linear(2 * dim, hidden), nn.ReLU(), nn.Linear(hidden, 1))

    def forward(self, x: Tensor, y: Tensor, related: Tensor) -> Tensor:
        forwards, backwards = self.cones.energy(x, y), self.cones.energy(y, x)
        pair = torch.cat(torch.broadcast_tensors(x, y), -1) / self.cones.ball.radius
        gate = self.gate(pair)[..., 0].to(forwards.dtype).sigmoid()
        return self._hinge(gate * forwards + (1 - gate) * backwards, related).mean()


class UHConeLoss(_ConeLoss):
    """Eq. 5: Eq. 10 with the point of lower level as the parent. Pairs within `level_margin` add nothing.

    Levels are the hyperbolic norms, normalised over the points of the call, unless `levels` gives
    those of x and of y, each in [0, 1]. After a call, `share` is the share of pairs that it acted on.
    """

    def __init__(
        self,
        cones: EntailmentCones | None = None,
        margin: float = 0.5,
        negative_weight: float = 1.0,
        level_margin: float = 0.1,
    ) -> None:
        super().__init__(cones, margin, negative_weight)
        require(0 <= level_margin < 1, f"level_margin is at least 0 and below 1, not {level_margin}.")
        self.level_margin, self.share = level_margin, torch.tensor(0.0)

    def forward(self, x: Tensor, y: Tensor, related: Tensor, levels: tuple[Tensor, Tensor] | None = None) -> Tensor:
        if levels is None:
            levels = normalize_levels(self.cones.ball.norm(torch.stack(torch.broadcast_tensors(x, y)).detach()))
        order = relation(levels[0], levels[1], self.level_margin)
        x_is_parent = order[..., None] > 0
        energy = self.cones.energy(torch.where(x_is_parent, y, x), torch.where(x_is_parent, x, y))
        self.share = (order != 0).float().mean()
        return (self._hinge(energy, related) * (order != 0)).mean()
