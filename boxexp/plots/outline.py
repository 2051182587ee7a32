"""Which nodes a plot has, and the hierarchy that the model implies among them."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from math import inf, isqrt

import numpy as np

from boxexp.embeddings.implied import ImpliedHierarchy, all_ancestors, boxes_held, implied_hierarchy
from boxexp.embeddings.model import GraphModel, Rows
from boxexp.embeddings.relatives import TooLarge
from boxexp.errors import require
from boxexp.hierarchy.edges import Edges

MOST_EXACT, MOST_LEARNED = 6_000, 2_000  # nodes drawn
_NUMBERS = 100_000_000  # the pairs of learned nodes drawn, times dim, which take some seconds to score


@dataclass(frozen=True)
class Outline:
    """Nodes are numbered from the most general, and each count below is of the first so many."""

    model: GraphModel
    rows: Rows  # each node's row in the model; any after those kept are their ancestors outside `under`
    drawn: int
    kept: int
    total: int  # how many were asked for
    hierarchy: ImpliedHierarchy
    complete: bool  # if not, the hierarchy is only that among the nodes drawn
    under: str | None

    def best_first(self, pairs: Edges, ties: np.ndarray) -> Edges:
        """(child, parent) pairs by their scores, and among equals by `ties`."""
        scores = np.zeros(len(pairs)) if self.model.is_exact else self.model.score_rows(*self.rows[pairs.T])
        return pairs[np.lexsort((ties, -scores))]

    @cached_property
    def parents(self) -> list[int]:
        """A tree of the nodes kept, to lay out and colour by: each one's best parent before it, or else -1."""
        child, parent = (edges := self.hierarchy.edges).T
        edges = edges[(parent < child) & (child < self.kept)]
        child, parent = self.best_first(edges, -edges[:, 1]).T
        children, firsts = np.unique(child, return_index=True)
        parents = np.full(self.kept, -1)
        parents[children] = parent[firsts]
        return parents.tolist()

    @cached_property
    def sizes(self) -> list[int]:
        """Of each node's subtree in that tree, itself included."""
        sizes = [1] * self.kept
        for child in reversed(range(self.kept)):
            if (parent := self.parents[child]) >= 0:
                sizes[parent] += sizes[child]
        return sizes


def _most_general_first(model: GraphModel, rows: Rows) -> Rows:
    if not model.is_exact or not len(rows):
        return rows[np.argsort(model.depths[rows], kind="stable")]
    # An exact leaf can have a vast box, so count what each holds. Shuffled ties favour no branch.
    return rows[np.lexsort((np.random.default_rng(0).permutation(len(rows)), -boxes_held(model, rows)))]


def outline(model: GraphModel, under: str | None = None, most_kept: float = inf) -> Outline:
    """The model's nodes, or `under` and its descendants. Of more than `most_kept`, it keeps only those drawn."""
    finite = all(np.isfinite(array).all() for array in model.arrays.values())
    require(finite, "The embeddings are not all finite, so training diverged. Try a lower optimizer.lr.")
    if under is None:
        wanted = _most_general_first(model, np.arange(len(model.names)))
    else:
        below = model.index.find_all(match.name for match in model.descendants(under))
        wanted = np.append(model.index.find(under), _most_general_first(model, below))
    total = len(wanted)
    drawn = min(total, MOST_EXACT if model.is_exact else min(MOST_LEARNED, isqrt(_NUMBERS // model.geometry.dim)))

    if total <= most_kept:
        with suppress(TooLarge):
            rows = wanted if under is None else np.append(wanted, np.setdiff1d(all_ancestors(model, wanted), wanted))
            return Outline(model, rows, drawn, total, total, implied_hierarchy(model.subset(rows)), True, under)
    rows = wanted if total <= most_kept else wanted[:drawn]
    return Outline(model, rows, drawn, len(rows), total, implied_hierarchy(model.subset(rows[:drawn])), False, under)
