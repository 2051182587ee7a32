"""The ancestors of many nodes of a learned model at once."""

import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from boxexp.hierarchy.edges import Edges

if TYPE_CHECKING:
    from boxexp.tasks.graph.model import GraphModel, Rows

# The first two limits are pairs times dim, and each takes a minute or two.
MOST_BY_KERNEL, MOST_BY_NUMPY = 100_000_000_000, 1_000_000_000
MOST_LISTED = 4_000_000  # (descendant, ancestor) pairs
_FEW_NUMBERS = 20_000_000  # too few to repay compiling the kernel
_SCORES_AT_ONCE = 1 << 22


class TooLarge(Exception):
    """The model has too many pairs to try, or lists too many."""


def listed_pairs(model: "GraphModel", children: "Rows") -> Edges:
    """Every (child, ancestor) that the model lists for these children."""
    found, count = [], 0
    for done, pairs in _likely_pairs(model, children):
        scores = model.listing_scores(*pairs.T)
        found.append(pairs[(scores >= model.threshold) & (scores > -np.inf) & (pairs[:, 0] != pairs[:, 1])])
        count += len(found[-1])
        if count > MOST_LISTED * min(1, 0.02 + 2 * done / len(children)):  # a loose threshold shows early
            raise TooLarge
    return np.concatenate(found).astype(np.int32)


def _likely_pairs(model: "GraphModel", children: "Rows") -> Iterator[tuple[int, np.ndarray]]:
    """Batches of pairs that include all that the model lists, each with how many children are done."""
    nodes, threshold = len(model.names), model.threshold
    numbers = len(children) * nodes * model.geometry.dim
    kernel = None
    if numbers > _FEW_NUMBERS:
        from boxexp.tasks.graph.kernel_scores import kernel_scorer  # Numba is slow to import

        kernel = kernel_scorer(model)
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
