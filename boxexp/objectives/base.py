"""What a task needs of an objective."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from torch import Tensor, nn

from boxexp.errors import require
from boxexp.geometries import Embedded, Score


class Pairs(NamedTuple):
    child: Embedded
    parent: Embedded
    holds: Tensor  # true for a positive pair
    levels: tuple[Tensor, Tensor] | None = None  # of child and parent, if the task keeps them


class Objective(nn.Module, ABC):
    """Scores (child, parent), and gives a loss. Its constructor takes the geometry, or refuses it."""

    with_directions = True  # can it learn from pairs whose parent is known?
    without_directions = False  # and from pairs in no order?
    progress = 1.0  # from 0 in the first epoch to 1 in the last, for an objective that changes as it goes

    def __init__(self, score: Score, weight: float = 1.0) -> None:
        super().__init__()
        require(weight >= 0, f"weight cannot be negative, as {weight} is.")
        self.score, self.weight = score, weight

    @abstractmethod
    def forward(self, pairs: Pairs) -> Tensor:
        """The mean loss of a pair. The task multiplies it by `weight`."""
