"""A layer of labels that are nested boxes, after Patel et al. 2022.

An item is a box, and a label is a Gumbel box of temperature 1. The item lies inside the label with the probability

    log P = -Σ exp(z_label - z_item) + exp(Z_item - Z_label),

summed over the dimensions, which is one matrix product. Intersecting Gumbel boxes adds up their exp(z) and their
exp(-Z). A label is its own box cut by those of all its ancestors, so no child is ever likelier than its parent.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, softplus

from boxexp.box.tensors import BoxTensor
from boxexp.errors import require
from boxexp.hierarchy.closure import transitive_closure
from boxexp.hierarchy.edges import Adjacency, Edges

_UNIT = 1e-3  # an item's wall moves in proportion to the logarithm of its reach, once that is larger than this
_REACH = 2.0  # where the input to each reach starts


class Relatives(nn.Module):
    """Joins each label's row with those of its ancestors, or descendants. `edges` are rows of (child, parent)."""

    members: Tensor
    starts: Tensor

    def __init__(self, edges: Edges, labels: int, descendants: bool = False) -> None:
        super().__init__()
        itself = np.arange(labels, dtype=np.int32).repeat(2).reshape(-1, 2)
        pairs = np.concatenate([itself, transitive_closure(edges, labels)])
        starts, members = Adjacency.of(pairs[:, ::-1] if descendants else pairs, labels)
        self.register_buffer("members", torch.from_numpy(members).long(), persistent=False)
        self.register_buffer("starts", torch.from_numpy(starts[:-1]), persistent=False)

    def forward(self, rows: Tensor, mode: str = "sum") -> Tensor:
        """(labels, n) to (labels, n). `mode` is sum or max."""
        return embedding_bag(self.members, rows.contiguous(), self.starts, mode=mode)


def rates_given_parents(rates: np.ndarray, edges: Edges) -> Tensor:
    """The share of the items of its rarest parent that each label has."""
    of_parent = np.ones(len(rates))
    np.minimum.at(of_parent, edges[:, 0], rates[edges[:, 1]])
    return torch.from_numpy(rates / of_parent).float().clamp(1e-4, 0.9)


class BoxLabelLayer(nn.Module):
    """From vectors (..., in_features) to the log probability of each label, (..., labels).

    `edges` are (child, parent) pairs of label numbers, and may form a DAG. `rates` has the share of the items that
    each label has, which decides where its box starts. Give `corners` about six times the learning rate of the rest.
    """

    def __init__(
        self,
        in_features: int,
        labels: int,
        edges: "Sequence[tuple[int, int]] | Edges" = (),
        dim: int = 256,
        rates: np.ndarray | None = None,
        focus: float = 10.0,
    ) -> None:
        super().__init__()
        edges = np.array(edges, np.int32).reshape(-1, 2)
        require(min(in_features, labels, dim) >= 1, "in_features, labels and dim must be at least 1.")
        require(((edges >= 0) & (edges < labels)).all(), f"An edge joins two label numbers, from 0 to {labels - 1}.")
        self.dim, self.ancestors = dim, Relatives(edges, labels)
        self.reaches = nn.Linear(in_features, 2 * dim)
        nn.init.constant_(self.reaches.bias, _REACH)

        # A label can turn items away only if few of its walls are near, so each starts with one that is `focus`
        # nearer than the rest. The commonest labels get different ones.
        rates = np.full(labels, 0.5) if rates is None else rates
        nearness = torch.zeros(labels, 2 * dim)
        nearness[np.argsort(-rates, kind="stable"), torch.arange(labels) % (2 * dim)] = focus
        total = -rates_given_parents(rates, edges).log() * _UNIT / math.log1p(math.exp(_REACH))
        self.corners = nn.Parameter(nearness.log_softmax(1) + total.log()[:, None])  # each label's own z, then -Z

    def _walls(self, vectors: Tensor) -> Tensor:
        """exp(-z), then exp(Z), of each item. Both are at least 1, so its box holds the origin."""
        return 1 + softplus(self.reaches(vectors)) / _UNIT

    def forward(self, vectors: Tensor) -> Tensor:
        walls = self._walls(vectors).reshape(-1, 2 * self.dim)
        outside = self.ancestors(self.corners.exp() @ walls.T)
        return -outside.T.reshape(*vectors.shape[:-1], -1)

    def item_boxes(self, vectors: Tensor) -> BoxTensor:
        lower, upper = self._walls(vectors).log().chunk(2, -1)
        return BoxTensor.from_zZ(-lower, upper)

    def label_boxes(self) -> BoxTensor:
        """The locations of the Gumbel corners. Each box lies within those of its ancestors."""
        lower, upper = self.ancestors(self.corners.exp()).log().chunk(2, -1)
        return BoxTensor.from_zZ(lower, -upper)
