"""Link prediction from distance (Yang et al. 2024, Eq. 11 and 12)."""

from torch import Tensor

from boxexp.errors import UserError, require
from boxexp.geometries import FermiDirac, Geometry, Points
from boxexp.objectives.energies import logistic_loss
from boxexp.objectives.objective import Objective, Pairs


class Link(Objective):
    """Cross-entropy on the Fermi-Dirac probability 1 / (exp((d² - radius) / temperature) + 1)."""

    score: FermiDirac
    with_directions, without_directions = False, True

    def __init__(
        self, geometry: Geometry, radius: float = 2.0, temperature: float = 1.0, negative_weight: float = 1.0
    ) -> None:
        if not isinstance(geometry, Points):
            raise UserError("the link loss needs distances. Use geometry=poincare or geometry=euclidean.")
        require(negative_weight >= 0, f"negative_weight cannot be negative, as {negative_weight} is.")
        super().__init__(FermiDirac(geometry, radius, temperature))
        self.negative_weight = negative_weight

    def forward(self, pairs: Pairs) -> Tensor:
        return logistic_loss(self.score(pairs.child, pairs.parent), pairs.holds, self.negative_weight)
