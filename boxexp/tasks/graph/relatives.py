"""A node's parents and children, from the embeddings alone.

One node lies below another if the model lists the pair and the first is the deeper. The depths rule out cycles, which
a learned model's lists can have. A parent is a node above with no third node between the two.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from boxexp.errors import require

if TYPE_CHECKING:
    from boxexp.tasks.graph.model import GraphModel, Rows

MOST_NUMBERS = 2_000_000_000  # pairs times dim that one question may score, which takes a minute or two
_FEW_BOXES = 1_000  # among more exact boxes than this, a k-d tree repays the time to load it
_PAIRS_AT_ONCE = 1 << 18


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
                "direct relatives would take too long. Ask for its descendants or ancestors, or raise the threshold.",
            )
            block = rows[done : done + max(1, _PAIRS_AT_ONCE // len(waiting))]
            covered = is_covered_by(rows[waiting, None], block).any(1)
            left = np.setdiff1d(left, waiting[covered], assume_unique=True)
            done, scored = done + len(block), scored + len(block) * len(waiting)
        return rows[left]


def _in_no_other(z: np.ndarray, Z: np.ndarray) -> NDArray[np.bool_]:
    from boxexp.kernels.nesting import BoxTree  # Numba is slow to import

    return BoxTree.of(z, Z).holders(np.ones(len(z), bool))[0] == 1
