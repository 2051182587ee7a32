"""Losses of any score: a margin, a softmax and cross-entropy. The energy E of a pair is minus its score.

The score is the geometry's own, which for boxes needs an `intersection` and a `volume`. `score=` gives another.
"""

from typing import Any

import torch
from torch import Tensor

from boxexp.arrays import softplus
from boxexp.errors import require
from boxexp.geometries import Geometry
from boxexp.geometries.scores import Score, score_of
from boxexp.objectives.objective import Objective, Pairs


def logistic_loss(odds: Tensor, holds: Tensor, negative_weight: float) -> Tensor:
    losses = softplus(torch.where(holds, -odds, odds))
    return torch.where(holds, losses, negative_weight * losses).mean()


class Margin(Objective):
    """[E]+ for an edge, and [margin - E]+ for a negative (Vendrov et al. 2016; Suzuki et al. 2019)."""

    def __init__(
        self,
        geometry: Geometry,
        margin: float = 1.0,
        negative_weight: float = 1.0,
        *,
        intersection: Any = None,
        volume: Any = None,
        score: Score | None = None,
    ) -> None:
        require(min(margin, negative_weight) >= 0, "margin and negative_weight cannot be negative.")
        super().__init__(score or score_of(geometry, intersection, volume))
        self.margin, self.negative_weight = margin, negative_weight

    def forward(self, pairs: Pairs) -> Tensor:
        energy = -self.score(pairs.child, pairs.parent)
        return torch.where(pairs.holds, energy, self.negative_weight * (self.margin - energy)).relu().mean()


class CrossEntropy(Objective):
    """Cross-entropy on the probability sigmoid((radius - E) / temperature)."""

    def __init__(
        self,
        geometry: Geometry,
        radius: float = 1.0,
        temperature: float = 1.0,
        negative_weight: float = 1.0,
        *,
        intersection: Any = None,
        volume: Any = None,
        score: Score | None = None,
    ) -> None:
        require(temperature > 0 <= negative_weight, "temperature must be positive, and negative_weight not negative.")
        super().__init__(score or score_of(geometry, intersection, volume))
        self.radius, self.temperature, self.negative_weight = radius, temperature, negative_weight

    def forward(self, pairs: Pairs) -> Tensor:
        odds = (self.radius + self.score(pairs.child, pairs.parent)) / self.temperature
        return logistic_loss(odds, pairs.holds, self.negative_weight)


class Softmax(Objective):
    """Cross-entropy of a softmax of -E / temperature over an edge and its own negatives (Nickel and Kiela 2017).

    With `floor`, an edge gains nothing from an energy below it, so it stops pulling once it holds.
    A softmax ranks an edge above its negatives, and leaves the level of both free, so no one threshold suits all
    pairs. With `anchor`, each edge has one more rival, of that fixed energy, which sets the level.
    """

    needs_own_negatives = True

    def __init__(
        self,
        geometry: Geometry,
        temperature: float = 1.0,
        floor: float | None = None,
        *,
        anchor: float | None = None,
        intersection: Any = None,
        volume: Any = None,
        score: Score | None = None,
    ) -> None:
        require(temperature > 0, f"temperature must be positive, not {temperature}.")
        super().__init__(score or score_of(geometry, intersection, volume))
        self.temperature, self.floor, self.anchor = temperature, floor, anchor

    def forward(self, pairs: Pairs) -> Tensor:
        assert pairs.positive is not None
        scores, edges = self.score(pairs.child, pairs.parent), pairs.positive
        if self.floor is not None:
            scores = torch.where(pairs.holds, scores.clamp(max=-self.floor), scores)
        logits = scores / self.temperature
        largest = logits.detach().scatter_reduce(0, edges, logits.detach(), "amax")
        sums = torch.zeros_like(logits).index_add(0, edges, (logits - largest.index_select(0, edges)).exp())
        totals = (torch.where(pairs.holds, sums, 1).log() + largest)[pairs.holds]
        if self.anchor is not None:
            totals = totals.logaddexp(totals.new_tensor(-self.anchor / self.temperature))
        return (totals - logits[pairs.holds]).mean()
