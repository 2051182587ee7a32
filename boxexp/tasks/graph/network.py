"""An encoder, a geometry and a sum of objectives over the nodes of a graph.

Its loss is the specification: autograd differentiates it, and the fused engine is held to it.
"""

import numpy as np
import torch
from torch import Tensor, nn

from boxexp.box import BoxRegularizer
from boxexp.encoders import NodeEncoder
from boxexp.errors import require
from boxexp.geometries.geometry import Geometry, Regions
from boxexp.geometries.scores import Score
from boxexp.objectives import Link, Objective, Pairs
from boxexp.tasks.graph.sampler import Batch


class GraphNetwork(nn.Module):
    """Without directions, `link` is the task's own loss and the objective joins it after the warm-up.

    With directions, points warm up on `link` and the objective then takes over.

    The regulariser is on all boxes at every step. If it is `lazy`, only the boxes of a batch pay, each for all the
    steps since it last did. That is not in the paper: it keeps a step's cost from growing with the graph.
    """

    last_paid: Tensor
    offset: Tensor | None

    def __init__(
        self,
        nodes: int,
        directed: bool,
        encoder: NodeEncoder,
        geometry: Geometry,
        objective: Objective,
        link: Link | None = None,
        regularizer: BoxRegularizer | None = None,
        lazy: bool = False,
    ) -> None:
        super().__init__()
        name = type(objective).__name__
        require(objective.with_directions or objective.without_directions, f"{name} is for images, not graphs.")
        require(
            objective.with_directions or not directed,
            f"{name} is for pairs with no direction. Use objective=hcone, or data.hide_directions=true.",
        )
        link = objective if isinstance(objective, Link) else link
        require(
            (objective.without_directions and link) or directed,
            f"{name} needs to know each pair's parent, and this data has no directions. Use directions=auto "
            "to infer them, or geometry=poincare with objective=link or uhcone.",
        )
        self.nodes, self.directed, self.encoder, self.geometry = nodes, directed, encoder, geometry
        self.objective, self.link, self.regularizer, self.lazy = objective, link, regularizer, lazy
        self.known = nodes  # how many of them, from the first, training may meet
        self.register_buffer("last_paid", torch.zeros(nodes, dtype=torch.int64))
        self.register_buffer("offset", None, persistent=False)  # not every run has one, so the module saves it

    @property
    def score(self) -> Score:
        return (self.objective if self.directed or self.link is None else self.link).score

    @property
    def penalizes_every_row(self) -> bool:
        return bool(self.regularizer) and not self.lazy

    @torch.no_grad()
    def start_at(self, vectors: Tensor) -> None:
        """An encoder that mixes its rows gives other vectors than it was built from. A fixed offset makes up for it."""
        self.eval()
        offset = vectors - self.vectors()
        self.train()
        self.offset = offset if offset.any() else None

    def encode(self, rows: Tensor) -> Tensor:
        vectors = self.encoder(rows)
        return vectors if self.offset is None else vectors + self.offset[rows]

    def terms(self, warming_up: bool) -> list[Objective]:
        if self.link is None:
            return [self.objective]
        if warming_up or self.objective is self.link:
            return [self.link]
        return [self.objective] if self.directed else [self.link, self.objective]

    def vectors(self) -> Tensor:
        """The encoder's output for every node."""
        return self.encode(torch.arange(self.nodes, device=self.last_paid.device))

    def loss(self, batch: Batch, step: int, warming_up: bool) -> Tensor:
        """The loss of a batch at a step, counted from 1."""
        ends, labels = map(torch.as_tensor, batch)  # sorted out on the host, or a GPU would have to report each size
        ends, holds = ends[:, labels[0] != 0].long(), labels[labels != 0] > 0
        rows, places = (
            (torch.arange(self.known), ends) if self.penalizes_every_row else ends.unique(return_inverse=True)
        )
        rows, places = rows.to(self.last_paid.device), places.to(self.last_paid.device)
        regions = self.geometry(self.encode(rows))
        child, parent = (self._take(regions, nodes) for nodes in places)
        loss = self.pair_loss(child, parent, holds, ends, warming_up)
        if not self.regularizer:
            return loss
        waited = step - self.last_paid[rows] if self.lazy else 1
        self.last_paid[rows] = step
        return loss + self.penalty_loss(regions, waited)

    def pair_loss(self, child: Regions, parent: Regions, holds: Tensor, ends: Tensor, warming_up: bool) -> Tensor:
        """`holds` and `ends` are on the host."""
        edges = np.arange(len(holds)) * holds.numpy()
        positive = torch.from_numpy(np.maximum.accumulate(edges))  # each edge is followed by its negatives
        holds, positive, ends = (tensor.to(self.last_paid.device) for tensor in (holds, positive, ends))
        pairs = Pairs(child, parent, holds, positive=positive, items=ends)
        return torch.stack([term.weight * term(pairs) for term in self.terms(warming_up)]).sum()

    def penalty_loss(self, regions: Regions, waited: Tensor | int) -> Tensor:
        assert self.regularizer
        return self.regularizer.weight_of_one(self.nodes) * (waited * self.regularizer.penalty(regions)).sum()

    def _take(self, regions: Regions, rows: Tensor) -> Regions:
        """regions[rows], by the operation whose gradient is the same from run to run."""
        return self.geometry.map(lambda array: array.index_select(0, rows), regions)
