"""The usual losses on a geometry's `energy` of (child, parent), which is low for an edge."""

import torch
from torch import Tensor

from boxexp.errors import require
from boxexp.geometries import Geometry, NegativeEnergy
from boxexp.objectives.objective import Objective, Pairs


class Margin(Objective):
    """[E]+ for an edge, and [margin - E]+ for a negative (Vendrov et al. 2016; Suzuki et al. 2019)."""

    def __init__(self, geometry: Geometry, margin: float = 1.0, negative_weight: float = 1.0) -> None:
        require(min(margin, negative_weight) >= 0, "margin and negative_weight cannot be negative.")
        super().__init__(NegativeEnergy(geometry))
        self.margin, self.negative_weight = margin, negative_weight

    def forward(self, pairs: Pairs) -> Tensor:
        energy = -self.score(pairs.child, pairs.parent)
        return torch.where(pairs.holds, energy, self.negative_weight * (self.margin - energy)).relu().mean()


class Softmax(Objective):
    """Cross-entropy of a softmax of -E / temperature over an edge and its own negatives (Nickel and Kiela 2017).

    With `floor`, an edge gains nothing from an energy below it, so it stops pulling once it holds.
    """

    needs_own_negatives = True

    def __init__(self, geometry: Geometry, temperature: float = 1.0, floor: float | None = None) -> None:
        require(temperature > 0, f"temperature must be positive, not {temperature}.")
        super().__init__(NegativeEnergy(geometry))
        self.temperature, self.floor = temperature, floor

    def forward(self, pairs: Pairs) -> Tensor:
        assert pairs.positive is not None
        scores, edges = self.score(pairs.child, pairs.parent), pairs.positive
        if self.floor is not None:
            scores = torch.where(pairs.holds, scores.clamp(max=-self.floor), scores)
        logits = scores / self.temperature
        largest = logits.detach().scatter_reduce(0, edges, logits.detach(), "amax")
        sums = torch.zeros_like(logits).index_add(0, edges, (logits - largest.index_select(0, edges)).exp())
        return (torch.where(pairs.holds, sums, 1).log() + largest - logits)[pairs.holds].mean()
