"""The control: no geometry at all, but an ordinary classifier over two vectors."""

import torch
from torch import Tensor, nn

from boxexp.errors import require
from boxexp.geometries import Euclidean, Geometry
from boxexp.objectives.objective import Objective, Pairs


class PairNetwork(nn.Module):
    """Log-odds from [u, v, |u - v|, u * v], through one hidden layer."""

    def __init__(self, dim: int, hidden: int) -> None:
        super().__init__()
        self.dim, self.hidden = dim, hidden
        self.layers = nn.Sequential(nn.Linear(4 * dim, hidden), nn.ReLU(), nn.Linear(hidden, 1))

    def forward(self, child: Tensor, parent: Tensor) -> Tensor:
        return self.layers(torch.cat([child, parent, (child - parent).abs(), child * parent], -1))[..., 0].float()


class Classifier(Objective):
    """Cross-entropy of an ordinary classifier over two vectors. It is the control for boxes on sentences."""

    def __init__(self, geometry: Geometry, hidden: int = 256) -> None:
        require(isinstance(geometry, Euclidean), "a classifier reads plain vectors, so it needs geometry=euclidean.")
        super().__init__(PairNetwork(geometry.dim, hidden))

    def forward(self, pairs: Pairs) -> Tensor:
        odds = self.score(pairs.child, pairs.parent)
        return nn.functional.binary_cross_entropy_with_logits(odds, pairs.holds.float())
