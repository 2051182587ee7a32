"""A node's parents and children, from the embeddings alone.

One node lies below another if the model lists the pair and the first is the deeper. The depths rule out cycles, which
a learned model's lists can have. A candidate for a parent is a node above with no third node between the two. A false
ancestor often makes a false candidate, so validation may have chosen to keep only the best one.
"""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from boxexp.embeddings.search import full_scan
from boxexp.errors import UserError, require
from boxexp.hierarchy.edges import Edges

if TYPE_CHECKING:
    from boxexp.embeddings.model import GraphModel, Rows

# The first two limits are pairs times dim, and each takes a minute or two.
MOST_BY_KERNEL, MOST_BY_NUMPY = 100_000_000_000, 1_000_000_000
MOST_LISTED = 4_000_000  # (descendant, ancestor) pairs
_FEW_NUMBERS = 20_000_000  # too few to repay compiling the kernel
MOST_NUMBERS = 2_000_000_000  # pairs times dim that one question may score, which takes a minute or two
_FEW_BOXES = 1_000  # among more exact boxes than this, a k-d tree repays the time to load it
_FEW_ABOVE = 100  # up to this many ancestors of a child, trying each two is quicker than a loop over the children
_PAIRS_AT_ONCE = 1 << 18
_INSTEAD = "Ask for its descendants or ancestors, or raise the threshold."


class TooLarge(Exception):
    """The model has too many pairs to try, or lists too many."""


def listed_pairs(model: "GraphModel", children: "Rows") -> Edges:
    """Every (child, ancestor) that the model lists for these children."""
    batches, count = [], 0
    for done, pairs in _likely_pairs(model, children):
        scores = model.listing_scores(*pairs.T)
        batches.append(pairs[(scores >= model.threshold) & (scores > -np.inf) & (pairs[:, 0] != pairs[:, 1])])
        count += len(batches[-1])
        if count > MOST_LISTED * min(1, 0.02 + 2 * done / len(children)):  # a loose threshold shows early
            raise TooLarge
    return np.concatenate(batches).astype(np.int32)


def _likely_pairs(model: "GraphModel", children: "Rows") -> Iterator[tuple[int, np.ndarray]]:
    """Batches of pairs that include all that the model lists, each with how many children are done."""
    nodes = len(model.names)
    numbers = len(children) * nodes * model.geometry.dim
    by_kernel = None
    if numbers > _FEW_NUMBERS:
        from boxexp.embeddings.kernel_search import kernel_search  # Numba is slow to import

        by_kernel = kernel_search(model)
    search = by_kernel or full_scan(lambda some: model.score_rows(some[:, None], np.arange(nodes)), nodes)
    limit = MOST_BY_KERNEL if by_kernel else MOST_BY_NUMPY
    if numbers > limit:
        raise TooLarge
    if numbers > limit / 10:
        logging.getLogger(__name__).info(f"Searching {len(children) * nodes:,} pairs, which may take a minute.")
    children = np.random.default_rng(0).permutation(children)
    for hits in search.find(children, np.full(len(children), model.threshold - search.slack(model.threshold))):
        yield hits.children.stop, np.stack([hits.for_each(children), hits.parents], 1)


def best_of_each(children: np.ndarray, merits: np.ndarray) -> "Rows":
    """The place of the largest merit among those of each child."""
    order = np.lexsort((-merits, children))
    return order[np.unique(children[order], return_index=True)[1]]


@dataclass(frozen=True)
class Relatives:
    """Nodes are the model's rows."""

    model: "GraphModel"
    threshold: float

    def lies_below(self, children: "Rows | int", parents: "Rows | int") -> NDArray[np.bool_]:
        children, parents = np.broadcast_arrays(children, parents)
        below = self.model.depths[children] > self.model.depths[parents]
        below[below] = self.model.score_rows(children[below], parents[below]) >= self.threshold
        return below

    def above(self, row: int) -> "Rows":
        return np.flatnonzero(self.lies_below(row, np.arange(len(self.model.names))))

    def below(self, row: int) -> "Rows":
        return np.flatnonzero(self.lies_below(np.arange(len(self.model.names)), row))

    def parents(self, row: int) -> "Rows":
        rows = self.lowest(self.above(row))
        return rows[self.chosen(np.zeros_like(rows), rows, self.model.score_rows(row, rows))]

    def children(self, row: int) -> "Rows":
        """The nodes of which it is a parent."""
        rows = self.highest(self.below(row))
        if self._score_weight is None or not len(rows):
            return rows
        try:
            edges = self.candidates(listed_pairs(replace(self.model, threshold=self.threshold), rows))
        except TooLarge:
            raise UserError(f"Choosing among {len(rows):,} possible children would take too long. {_INSTEAD}") from None
        edges = self.edges_among(edges)
        return edges[edges[:, 1] == row, 0]

    def candidates(self, listed: np.ndarray) -> np.ndarray:
        """From all the (child, ancestor) pairs that the model lists for some children, those with none between."""
        depths = self.model.depths
        listed = listed[depths[listed[:, 0]] > depths[listed[:, 1]]]
        listed = listed[np.lexsort((listed[:, 1], -depths[listed[:, 1]], listed[:, 0]))]
        _, firsts, counts = np.unique(listed[:, 0], return_index=True, return_counts=True)
        above, is_covered, are_few = listed[:, 1], np.zeros(len(listed), bool), counts <= _FEW_ABOVE
        for first, count in zip(firsts[~are_few], counts[~are_few], strict=True):
            some = above[first : first + count]
            is_covered[first : first + count] = ~np.isin(some, self.lowest(some))
        # The short lists all at once. A node can be covered only by an earlier one, and mostly is by the one before.
        earlier = (np.arange(len(listed)) - firsts.repeat(counts)) * are_few.repeat(counts)
        for back in range(1, earlier.max(initial=0) + 1):
            places = np.flatnonzero(~is_covered & (earlier >= back))
            is_covered[places] = self.lies_below(above[places - back], above[places])
        return listed[~is_covered]

    def edges_among(self, candidates: np.ndarray) -> np.ndarray:
        """The (child, candidate) pairs that the model's rule keeps."""
        children, parents = candidates.T
        return candidates[self.chosen(children, parents, self.model.score_rows(children, parents))]

    def chosen(self, children: "Rows", candidates: "Rows", scores: np.ndarray) -> "Rows":
        """The places of the candidates that the model's rule keeps."""
        if self._score_weight is None:
            return np.arange(len(children))
        return best_of_each(children, self.model.depths[candidates] + self._score_weight * scores)

    @property
    def _score_weight(self) -> float | None:
        return self.model.calibration.score_weight if self.model.calibration else None

    def lowest(self, rows: "Rows") -> "Rows":
        """Those of `rows` that have no other below them."""
        if self._suits_tree(rows):
            z, Z = self.model.embeddings[rows].zZ
            return rows[_in_no_other(Z, z)]  # with its corners swapped, a box lies in those that it holds
        return self._uncovered(rows[np.argsort(-self.model.depths[rows])], lambda a, b: self.lies_below(b, a))

    def highest(self, rows: "Rows") -> "Rows":
        """Those of `rows` that have no other above them."""
        if self._suits_tree(rows):
            return rows[_in_no_other(*self.model.embeddings[rows].zZ)]
        return self._uncovered(rows[np.argsort(self.model.depths[rows])], self.lies_below)

    def _suits_tree(self, rows: "Rows") -> bool:
        return len(rows) > _FEW_BOXES and self.model.is_exact and self.threshold == self.model.threshold

    def _uncovered(self, rows: "Rows", is_covered_by: Callable[["Rows", "Rows"], NDArray[np.bool_]]) -> "Rows":
        """A row can be covered only by an earlier one. The first few cover most, so few pairs are scored."""
        left, done, scored = np.arange(len(rows)), 0, 0
        while len(waiting := left[left > done]):
            hopeless = scored > 50 * _PAIRS_AT_ONCE and (waiting - done).sum() * self.model.geometry.dim > MOST_NUMBERS
            require(
                not hopeless,
                f"{len(rows):,} nodes are related to that one, and too few of them to each other, so finding the "
                f"direct relatives would take too long. {_INSTEAD}",
            )
            block = rows[done : done + max(1, _PAIRS_AT_ONCE // len(waiting))]
            covered = is_covered_by(rows[waiting, None], block).any(1)
            left = np.setdiff1d(left, waiting[covered], assume_unique=True)
            done, scored = done + len(block), scored + len(block) * len(waiting)
        return rows[left]


def _in_no_other(z: np.ndarray, Z: np.ndarray) -> NDArray[np.bool_]:
    from boxexp.kernels.nesting import BoxTree  # Numba is slow to import

    return BoxTree.of(z, Z).holders(np.ones(len(z), bool))[0] == 1
