"""A hierarchy as a task reads it: each node's parents, its ancestors, and its path from a root."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from boxexp.errors import require
from boxexp.hierarchy.closure import transitive_reduction
from boxexp.hierarchy.edges import Adjacency, Edges
from boxexp.hierarchy.graph import Graph


def as_matrix(pairs: Edges, rows: int, columns: int, dtype: type = np.float32) -> csr_array:
    return csr_array((np.ones(len(pairs), dtype), pairs.T), (rows, columns))


@dataclass(frozen=True)
class Ancestry:
    graph: Graph
    max_nodes: ClassVar[int]

    @classmethod
    def check_size(cls, nodes: int) -> None:
        limit = f"This task takes up to {cls.max_nodes:,} nodes, and this has {nodes:,}"
        require(nodes <= cls.max_nodes, f"{limit}. Use a part of it.")

    def __len__(self) -> int:
        return len(self.graph)

    @cached_property
    def edges(self) -> Edges:
        """Those that no others imply, so that a file which lists every ancestor is read as one which lists parents."""
        return transitive_reduction(self.graph.edges, self.graph.closure, len(self))

    @cached_property
    def parents(self) -> Adjacency:
        return Adjacency.of(self.edges, len(self))

    @cached_property
    def ancestors(self) -> csr_array:
        return as_matrix(self.graph.closure, len(self), len(self), bool)

    def label(self, node: int) -> str:
        return self.graph.labels.get(name := self.graph.names[node]) or name

    def path(self, node: int) -> tuple[str, ...]:
        """The labels from a root down to the node. Of several parents it follows the first in `graph.names`."""
        nodes, (starts, targets) = [node], self.parents
        while starts[nodes[-1]] < starts[nodes[-1] + 1]:
            nodes.append(targets[starts[nodes[-1]]])
        return tuple(map(self.label, reversed(nodes)))
