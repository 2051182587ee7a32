"""Encoders of the nodes of a graph."""

import warnings
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from boxexp.errors import require
from boxexp.hierarchy.edges import Adjacency, Edges, both_ways


class NodeEncoder(nn.Module, ABC):
    """The base class of encoders of a graph's nodes.

    A subclass is built from `initial`, the (nodes, width) vectors to start near, and the training `edges`. If its
    constructor also takes `texts`, it is given the label of each node, or its name where it has no label.
    """

    structure_aware = False  # does it walk the graph?

    @abstractmethod
    def forward(self, nodes: Tensor) -> Tensor:
        """(count,) node numbers to (count, width)."""


class ShallowEncoder(NodeEncoder):
    """A row of free parameters for each node. Its gradients are sparse."""

    sparse = True

    def __init__(self, initial: Tensor, edges: Edges) -> None:
        super().__init__()
        self.table = nn.Parameter(initial)

    def forward(self, nodes: Tensor) -> Tensor:
        return nn.functional.embedding(nodes, self.table, sparse=True)


class _Propagate(torch.autograd.Function):
    """A product with a symmetric sparse matrix. Autograd would transpose the matrix at every step."""

    @staticmethod
    def forward(context: Any, matrix: Tensor, vectors: Tensor) -> Tensor:
        context.matrix = matrix
        with torch.autocast(vectors.device.type, enabled=False):
            return matrix @ vectors

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, context.matrix @ gradient


class GraphEncoder(NodeEncoder):
    """HGCF's encoder (Sun et al. 2021): ÂE + Â²E + ... up to `hops`, where Â is A + I with rows that sum to 1.

    A holds the training edges both ways, and there are no weights beyond E. The parameter is
    `hops` times E, so that the shallow encoder's learning rate suits this one too.
    """

    structure_aware = sparse = True
    starts: Tensor
    targets: Tensor
    sizes: Tensor

    def __init__(self, initial: Tensor, edges: Edges, hops: int = 3) -> None:
        super().__init__()
        require(hops >= 1, f"hops must be at least 1, not {hops}.")
        self.hops, self.table, nodes = hops, nn.Parameter(initial), len(initial)
        loops = np.arange(nodes, dtype=np.int32).repeat(2).reshape(-1, 2)
        starts, targets = Adjacency.of(np.concatenate([both_ways(edges), loops]), nodes)
        self.register_buffer("starts", torch.from_numpy(starts).int(), persistent=False)
        self.register_buffer("targets", torch.from_numpy(targets), persistent=False)
        self.register_buffer("sizes", self.starts.diff()[:, None].float(), persistent=False)

    @property
    def adjacency(self) -> Tensor:
        """A + I. It is not a buffer, because a module that holds a sparse matrix cannot be copied."""
        ones, shape = self.table.new_ones(len(self.targets)), (len(self.table), len(self.table))
        with warnings.catch_warnings(action="ignore"):  # that the layout is in beta
            return torch.sparse_csr_tensor(self.starts, self.targets, ones, shape)

    def forward(self, nodes: Tensor) -> Tensor:
        hops: list[Tensor] = [self.table]
        adjacency = self.adjacency
        for _ in range(self.hops):
            hops.append(_Propagate.apply(adjacency, hops[-1]) / self.sizes)
        return torch.stack(hops[1:]).mean(0).index_select(0, nodes)
