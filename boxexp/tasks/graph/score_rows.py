"""The scores of some children under every node: by a kernel for the built-in scores, and otherwise in torch."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch

from boxexp.tasks.graph.kernel_scores import RowScorer, kernel_scorer
from boxexp.tasks.graph.metrics import NUMBERS_AT_ONCE, one_thread
from boxexp.tasks.graph.model import GraphModel


def _in_torch(model: GraphModel, children: np.ndarray) -> np.ndarray:
    """A child is repeated without a copy, so that a score sees the paired shapes that it sees in training."""
    arrays = {name: torch.from_numpy(array).double() for name, array in model.arrays.items()}
    size, threads = NUMBERS_AT_ONCE // model.geometry.dim, torch.get_num_threads()
    parts = [
        {name: array[first : first + size] for name, array in arrays.items()}
        for first in range(0, len(model.names), size)
    ]

    @torch.no_grad()
    def row(child: int) -> np.ndarray:
        pairs = (({name: arrays[name][child].expand_as(array) for name, array in part.items()}, part) for part in parts)
        return torch.cat([model.scorer(*map(model.geometry.from_arrays, pair)) for pair in pairs]).numpy()

    with one_thread(), ThreadPoolExecutor(threads) as pool:
        return np.stack([*pool.map(row, children.tolist())])


def row_scorer(model: GraphModel) -> RowScorer:
    return kernel_scorer(model) or (partial(_in_torch, model), 1e-9)
