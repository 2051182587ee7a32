"""Scoring many pairs of a model at once, in torch. Each thread takes whole chunks, so their number changes nothing."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import numpy as np
import torch

from boxexp.embeddings.kernel_scores import RowScorer, kernel_scorer
from boxexp.embeddings.model import GraphModel
from boxexp.hierarchy.edges import Edges

NUMBERS_AT_ONCE = 1 << 16


@contextmanager
def one_thread() -> Iterator[None]:
    """So that torch's rounding cannot depend on the number of threads."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def score_pairs(model: GraphModel, pairs: Edges) -> np.ndarray:
    """In float64, as a loaded model scores, but in torch, which is faster."""
    size, threads = NUMBERS_AT_ONCE // model.geometry.dim, torch.get_num_threads()

    def take(rows: np.ndarray) -> object:
        arrays = {name: torch.from_numpy(array.take(rows, 0)).double() for name, array in model.arrays.items()}
        return model.geometry.from_arrays(arrays)

    @torch.no_grad()
    def score(first: int) -> np.ndarray:
        return model.scorer(*map(take, pairs[first : first + size].T)).numpy()

    with one_thread(), ThreadPoolExecutor(threads) as pool:
        return np.concatenate([np.empty(0), *pool.map(score, range(0, len(pairs), size))])


def listing_scores(model: GraphModel, pairs: Edges, scores: np.ndarray) -> np.ndarray:
    """With a symmetric score, only a shallower node is listed."""
    if not model.symmetric:
        return scores
    child, parent = model.depths[pairs.T]
    return np.where(child > parent, scores, -np.inf)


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
    """For the scores of some children under every node. A kernel has those of the built-in scores."""
    return kernel_scorer(model) or (partial(_in_torch, model), 1e-9)
