"""Section 3.1 of the box paper: two disjoint boxes learn that Y belongs in X."""

from functools import cached_property

import numpy as np

from boxexp.box import BoxInitializer, BoxTensor
from boxexp.errors import require
from boxexp.hierarchy.graph import Graph
from boxexp.tasks.graph.datamodule import GraphDataModule
from boxexp.tasks.graph.splits import Split, closure_split


class ToyDataModule(GraphDataModule):
    def __init__(self, batch_size: int, min_batches: int, negatives: int, filter_negatives: bool, seed: int) -> None:
        super().__init__(
            batch_size=batch_size,
            min_batches=min_batches,
            negatives=negatives,
            filter_negatives=filter_negatives,
            seed=seed,
        )

    @cached_property
    def split(self) -> Split:
        return closure_split(Graph(["X", "Y"], np.array([[1, 0]], np.int32)), 0, self.split_seed)


class ToyBoxes(BoxInitializer):
    """The two disjoint boxes of the box paper's listing 11."""

    def __call__(self, count: int, dim: int, rng: np.random.Generator) -> BoxTensor:
        require(count == 2, f"initializer=toy makes two boxes, not {count}.")
        z = 1 / np.arange(1, dim + 1)
        return BoxTensor.from_zZ(np.stack([np.full(dim, -2.0), z]), np.stack([np.zeros(dim), 1 + z[::-1]]))
