"""An encoder, a geometry and a sum of objectives over the nodes of a graph.

Its loss is the specification: autograd differentiates it, and the fused engine is held to it.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from boxexp.box import BoxRegularizer
from boxexp.data.sampling import Batch
from boxexp.encoders import NodeEncoder
from boxexp.errors import require
from boxexp.geometries import Embedded, Geometry, convert
from boxexp.objectives import Link, Objective, Pairs, UHCone


def take(embedded: Embedded, rows: Tensor) -> Embedded:
    """embedded[rows], by the operation whose gradient is the same from run to run."""
    return convert(embedded, lambda table: table.index_select(0, rows))


@dataclass(frozen=True)
class Penalty:
    """A regulariser on all boxes at every step.

    If `lazy`, only the boxes of a batch pay, each for all the steps since it last did. That is not in
    the paper: it keeps a step's cost from growing with the graph.
    """

    regularizer: BoxRegularizer
    lazy: bool = False


class GraphModel(nn.Module):
    """Without directions, `link` is the task's own loss and the objective joins it after the warm-up.

    With directions, points warm up on `link` and the objective then takes over.
    """

    levels: Tensor
    last_paid: Tensor

    def __init__(
        self,
        nodes: int,
        directed: bool,
        encoder: NodeEncoder,
        geometry: Geometry,
        objective: Objective,
        link: Link | None = None,
        penalty: Penalty | None = None,
    ) -> None:
        super().__init__()
        name = type(objective).__name__
        require(
            not isinstance(objective.score, nn.Module),
            f"{name} scores with weights of its own, so it is for sentences.",
        )
        require(objective.with_directions or objective.without_directions, f"{name} is for images, not graphs.")
        require(
            objective.with_directions or not directed,
            f"{name} is for pairs with no direction. Use objective=hcone, or data.hide_directions=true.",
        )
        require(
            (objective.without_directions and link) or directed,
            f"{name} needs to know each pair's parent, and this data has no directions. Use geometry=poincare "
            "with objective=link or uhcone, or data that has directions.",
        )
        self.nodes, self.directed, self.encoder, self.geometry = nodes, directed, encoder, geometry
        self.objective, self.penalty = objective, penalty
        self.link = objective if isinstance(objective, Link) else link
        self.score = (objective if directed or self.link is None else self.link).score
        self.register_buffer("levels", torch.zeros(nodes))
        self.register_buffer("last_paid", torch.zeros(nodes, dtype=torch.int64))

    def terms(self, warming_up: bool) -> list[Objective]:
        if self.link is None:
            return [self.objective]
        if warming_up or self.objective is self.link:
            return [self.link]
        return [self.objective] if self.directed else [self.link, self.objective]

    def vectors(self) -> Tensor:
        """The encoder's output for every node."""
        return self.encoder(torch.arange(self.nodes, device=self.levels.device))

    def loss(self, batch: Batch, step: int, warming_up: bool) -> Tensor:
        """The loss of a batch at a step, counted from 1."""
        ends, labels = (torch.from_numpy(array).to(self.levels.device) for array in batch)
        ends, holds = ends[:, labels[0] != 0].long(), labels[labels != 0] > 0
        if self.penalty and not self.penalty.lazy:
            rows, places = torch.arange(self.nodes, device=ends.device), ends
        else:
            rows, places = ends.unique(return_inverse=True)
        embedded = self.geometry(self.encoder(rows))
        child, parent = (take(embedded, nodes) for nodes in places)
        levels = (self.levels[ends[0]], self.levels[ends[1]]) if isinstance(self.objective, UHCone) else None
        loss = torch.stack([term.weight * term(Pairs(child, parent, holds, levels)) for term in self.terms(warming_up)])
        if not self.penalty:
            return loss.sum()
        waited = step - self.last_paid[rows] if self.penalty.lazy else 1
        self.last_paid[rows] = step
        regularizer = self.penalty.regularizer
        return loss.sum() + regularizer.weight_of_one(self.nodes) * (waited * regularizer.penalty(embedded)).sum()
