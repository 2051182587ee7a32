"""Few-shot classification by the nearest prototype (Snell et al. 2017; Khrulkov et al. 2020)."""

from torch import Tensor

from boxexp.errors import UserError
from boxexp.geometries import Geometry, Nearness, Points
from boxexp.objectives.objective import Objective, Pairs


class Prototype(Objective):
    """Cross-entropy of a softmax over the last axis of the pairs: each query against every class's prototype."""

    with_directions = False

    def __init__(self, geometry: Geometry, temperature: float = 1.0, squared: bool = False) -> None:
        if not isinstance(geometry, Points):
            raise UserError("prototypes need distances. Use geometry=poincare or geometry=euclidean.")
        super().__init__(Nearness(geometry, temperature, squared))

    def forward(self, pairs: Pairs) -> Tensor:
        return -(self.score(pairs.child, pairs.parent).log_softmax(-1) * pairs.holds).sum(-1).mean()
