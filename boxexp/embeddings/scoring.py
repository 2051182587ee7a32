"""Scoring many pairs of a model at once, in torch. Each thread takes whole chunks, so their number changes nothing."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

import numpy as np
import torch

from boxexp.embeddings.kernel_search import kernel_search
from boxexp.embeddings.model import GraphModel
from boxexp.embeddings.search import Search, full_scan
from boxexp.hierarchy.edges import Edges

NUMBERS_AT_ONCE = 1 << 16

Part = TypeVar("Part")
Result = TypeVar("Result")


@contextmanager
def one_thread() -> Iterator[None]:
    """So that torch's rounding cannot depend on the number of threads."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def in_threads(function: Callable[[Part], Result], parts: Iterable[Part]) -> list[Result]:
    """The threads end with the call, so they can clamp subnormal numbers, which are slow, and leave the caller's."""
    threads = torch.get_num_threads()
    with one_thread(), ThreadPoolExecutor(threads, initializer=partial(torch.set_flush_denormal, True)) as pool:
        return [*pool.map(function, parts)]


def _chunks(model: GraphModel, pairs: Edges) -> list[Edges]:
    size = NUMBERS_AT_ONCE // model.geometry.dim
    return [pairs[first : first + size] for first in range(0, len(pairs), size)]


@torch.no_grad()
def _score_chunk(model: GraphModel, pairs: Edges) -> np.ndarray:
    def take(rows: np.ndarray) -> object:
        arrays = {name: torch.from_numpy(array.take(rows, 0)).double() for name, array in model.arrays.items()}
        return model.geometry.from_arrays(arrays)

    return model.scorer(*map(take, pairs.T)).numpy()


def score_pairs(
    model: GraphModel, pairs: Edges, spread: Callable[..., Iterable[np.ndarray]] = in_threads
) -> np.ndarray:
    """In float64, as a loaded model scores, but in torch, which is faster. Within `in_threads`, `spread` is `map`."""
    return np.concatenate([np.empty(0), *spread(partial(_score_chunk, model), _chunks(model, pairs))])


def listing_scores(model: GraphModel, pairs: Edges, scores: np.ndarray) -> np.ndarray:
    """With a symmetric score, only a shallower node is listed."""
    if not model.symmetric:
        return scores
    child, parent = model.depths[pairs.T]
    return np.where(child > parent, scores, -np.inf)


def _in_torch(model: GraphModel, children: np.ndarray) -> np.ndarray:
    """A child is repeated without a copy, so that a score sees the paired shapes that it sees in training."""
    arrays = {name: torch.from_numpy(array).double() for name, array in model.arrays.items()}
    size = NUMBERS_AT_ONCE // model.geometry.dim
    parts = [
        {name: array[first : first + size] for name, array in arrays.items()}
        for first in range(0, len(model.names), size)
    ]

    @torch.no_grad()
    def row(child: int) -> np.ndarray:
        pairs = (({name: arrays[name][child].expand_as(array) for name, array in part.items()}, part) for part in parts)
        return torch.cat([model.scorer(*map(model.geometry.from_arrays, pair)) for pair in pairs]).numpy()

    return np.stack([*map(row, children.tolist())])


def search_of(model: GraphModel) -> Search:
    """A kernel has the built-in scores."""
    return kernel_search(model) or full_scan(partial(_in_torch, model), len(model.names))
