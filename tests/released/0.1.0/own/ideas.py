from dataclasses import dataclass

import torch

from boxexp.arrays import namespace
from boxexp.encoders import NodeEncoder
from boxexp.objectives import Containment


@dataclass(frozen=True)
class SquareplusVolume:
    """A log volume whose sides go through (s + sqrt(s² + b)) / 2."""

    b: float = 0.1

    def __call__(self, box):
        xp = namespace(box.z)  # torch in training, and NumPy in a query
        s = box.sides
        reach = xp.abs(s) + xp.sqrt(s**2 + self.b)
        return xp.sum(xp.log(xp.where(s > 0, reach, self.b / reach) / 2), -1)


class MixedEncoder(NodeEncoder):
    """A table of rows, then one linear map that they share."""

    def __init__(self, initial, edges):
        super().__init__()
        self.table = torch.nn.Parameter(initial)
        self.mix = torch.nn.Parameter(torch.eye(initial.shape[1]))

    def forward(self, nodes):
        return self.table.index_select(0, nodes) @ self.mix


class Hinge(Containment):
    """Pushes a negative's log P down to -1, and no further."""

    def forward(self, pairs):
        log_p = self.score(pairs.child, pairs.parent)
        return torch.where(pairs.holds, -log_p, (1 + log_p).relu()).mean()
