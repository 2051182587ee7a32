"""The whole hierarchy that a model implies. It agrees with `parents` and `ancestors`, and is far quicker."""

import logging
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from boxexp.hierarchy.closure import MAX_CLOSURE
from boxexp.hierarchy.edges import Edges
from boxexp.kernels.nesting import BoxTree, direct_pairs
from boxexp.tasks.graph.kernel_scores import kernel_scorer
from boxexp.tasks.graph.model import GraphModel, Rows

# Limits on a learned model. The first two are pairs times dim, and each takes a minute or two.
MOST_BY_KERNEL, MOST_BY_NUMPY = 100_000_000_000, 1_000_000_000
MOST_LISTED = 4_000_000  # (descendant, ancestor) pairs
_FEW_NUMBERS = 20_000_000  # too few to repay compiling the kernel
_SCORES_AT_ONCE, _CHILDREN_AT_ONCE = 1 << 22, 512


class TooLarge(Exception):
    """The model has too many pairs to try, or lists too many."""


class ImpliedHierarchy(NamedTuple):
    edges: Edges  # (child, parent)
    descendants: NDArray[np.int64]  # how many each node has
    listed: Edges | None  # every (descendant, ancestor) of a learned model; for exact boxes they follow from the edges


def implied_hierarchy(model: GraphModel) -> ImpliedHierarchy:
    every = np.arange(len(model.names))
    if model.is_exact:
        held = boxes_held(model, every)
        if held.sum() > MAX_CLOSURE:
            raise TooLarge
        return ImpliedHierarchy(direct_pairs(*model.embeddings.zZ), held, None)
    listed = _listed_pairs(model, every)
    child, parent = model.depths[listed.T]
    below = listed[child > parent]
    return ImpliedHierarchy(_direct(below, len(every)), np.bincount(listed[:, 1], minlength=len(every)), listed)


def boxes_held(model: GraphModel, rows: Rows) -> NDArray[np.int64]:
    """How many of these exact boxes lie in each. With its corners swapped, a box lies in those that it holds."""
    z, Z = model.embeddings[rows].zZ
    return BoxTree.of(Z, z).holders(np.ones(len(rows), bool))[0] - 1


def all_ancestors(model: GraphModel, rows: Rows) -> Rows:
    """The ancestors of any of `rows`."""
    if not model.is_exact:
        return np.unique(_listed_pairs(model, rows)[:, 1])
    tree, asked = BoxTree.of(*model.embeddings.zZ), np.isin(np.arange(len(model.names)), rows)
    counts, _ = tree.holders(asked)
    if counts.sum() > MAX_CLOSURE:
        raise TooLarge
    return np.unique(np.concatenate([np.unique(pairs[:, 1]) for pairs in tree.pairs(counts)]))


def _listed_pairs(model: GraphModel, children: Rows) -> Edges:
    found, count = [], 0
    for done, pairs in _likely_pairs(model, children):
        scores = model.listing_scores(*pairs.T)
        found.append(pairs[(scores >= model.list_threshold) & (scores > -np.inf) & (pairs[:, 0] != pairs[:, 1])])
        count += len(found[-1])
        if count > MOST_LISTED * min(1, 0.02 + 2 * done / len(children)):  # a loose threshold shows early
            raise TooLarge
    return np.concatenate(found).astype(np.int32)


def _likely_pairs(model: GraphModel, children: Rows) -> Iterator[tuple[int, np.ndarray]]:
    """Batches of pairs that include all that the model lists, each with how many children are done."""
    nodes, threshold = len(model.names), model.list_threshold
    numbers = len(children) * nodes * model.geometry.dim
    kernel = kernel_scorer(model) if numbers > _FEW_NUMBERS else None
    score, error = kernel or (lambda some: model.score_rows(some[:, None], np.arange(nodes)), 1e-9)
    limit = MOST_BY_KERNEL if kernel else MOST_BY_NUMPY
    if numbers > limit:
        raise TooLarge
    if numbers > limit / 10:
        logging.getLogger(__name__).info(f"Scoring {len(children) * nodes:,} pairs, which may take a minute.")
    children, size = np.random.default_rng(0).permutation(children), max(1, _SCORES_AT_ONCE // nodes)
    for start in range(0, len(children), size):
        some = children[start : start + size]
        child, parent = np.divmod(np.flatnonzero(score(some) >= threshold - error * (1 + abs(threshold))), nodes)
        yield start + len(some), np.stack([some[child], parent], 1)


def _direct(below: Edges, nodes: int) -> Edges:
    """The pairs with no node between them, which are those that the square of their matrix lacks."""
    matrix, edges = csr_array((np.ones(len(below), bool), tuple(below.T)), (nodes, nodes)), []
    for start in range(0, nodes, _CHILDREN_AT_ONCE):
        some = matrix[start : start + _CHILDREN_AT_ONCE]
        child, parent = (some > some @ matrix).nonzero()
        edges.append(np.stack([start + child, parent], 1))
    return np.concatenate(edges).astype(np.int32)
