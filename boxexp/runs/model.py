"""A trained model of a fixed set of names. It answers from the embeddings alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxexp.box import HardIntersection, HardVolume
from boxexp.errors import require
from boxexp.geometries import Embedded, FermiDirac, Geometry, LogContainment, Points, Score, convert
from boxexp.runs.names import Names

_NUMBERS_AT_ONCE = 1 << 18

# How exact boxes score. Corners are integers below 2 ** 24, so a box that sticks out loses over 5e-8 of its volume.
NESTING, NESTED = LogContainment(HardIntersection(), HardVolume()), -1e-9

Rows = NDArray[np.int64]
Scores = NDArray[np.float64]


class Match(NamedTuple):
    name: str
    score: float


@dataclass(frozen=True)
class Model:
    """Wherever a name is asked for, a label will do."""

    index: Names = field(repr=False)
    geometry: Geometry
    embeddings: Embedded = field(repr=False)  # a BoxTensor of NumPy corners, or points; float32, a row a name
    scorer: Score
    threshold: float  # a pair holds if it scores at least this

    @property
    def names(self) -> list[str]:
        return self.index.ids

    @property
    def labels(self) -> dict[str, str]:
        return self.index.labels

    def __getitem__(self, names: str | Iterable[str]) -> Embedded:
        """The box or point of a name, or of several."""
        return self.embeddings[self.index.find_all(names)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.index.has(name)

    def score(self, child: str | Iterable[str], parent: str | Iterable[str]) -> Scores:
        """How well each child fits under its parent; higher is better. One name goes with any number."""
        children, parents = self.index.find_all(child), self.index.find_all(parent)
        paired = 0 in (children.ndim, parents.ndim) or len(children) == len(parents)
        require(paired, f"There are {children.size} children for {parents.size} parents.")
        return self.score_rows(children, parents)[()]

    def holds(self, child: str | Iterable[str], parent: str | Iterable[str]) -> NDArray[np.bool_]:
        return self.score(child, parent) >= self.threshold

    def ancestors(self, name: str) -> list[Match]:
        """What `name` lies in: the best score first and, among equals, the narrowest."""
        row = self.index.find(name)
        return self._matches(self._directed(row, self._all), -self.depths, row)

    def descendants(self, name: str) -> list[Match]:
        """What lies in `name`: the best score first and, among equals, the broadest."""
        row = self.index.find(name)
        return self._matches(self._directed(self._all, row), self.depths, row)

    def both(self, first: str, second: str) -> list[Match]:
        """What lies in both, with the lesser of its two scores."""
        rows = self.index.find(first), self.index.find(second)
        return self._matches(np.minimum(*(self._directed(self._all, row) for row in rows)), self.depths, *rows)

    def nearest(self, name: str, count: int = 10) -> list[Match]:
        """The closest points, or the boxes with the closest corners. The score is minus the distance."""
        require(count >= 1, f"Ask for at least one neighbour, not {count}.")
        row = self.index.find(name)
        distances = self._pairwise(self._distance, self._all, row)
        order = np.argsort(distances, kind="stable")
        return [Match(self.names[other], -float(distances[other])) for other in order[order != row][:count]]

    @property
    def depths(self) -> Scores:
        """Grows from broad to narrow: a point's norm, or minus the sum of a box's sides."""
        if isinstance(self.geometry, Points):
            return self.geometry.norm(self.embeddings.astype(np.float64))
        return -self.embeddings.sides.sum(-1, dtype=np.float64)

    def score_rows(self, children: Rows | int, parents: Rows | int) -> Scores:
        """`score`, by row number."""
        return self._pairwise(self.scorer, children, parents)

    @property
    def _all(self) -> Rows:
        return np.arange(len(self.names))

    def _precise(self, rows: Rows) -> Embedded:
        return convert(self.embeddings, lambda table: table[rows].astype(np.float64))

    def _pairwise(self, function: Score, left: Rows | int, right: Rows | int) -> Scores:
        lefts, rights = np.broadcast_arrays(left, right)
        values, size = np.empty(lefts.size), _NUMBERS_AT_ONCE // self.geometry.dim
        for start in range(0, lefts.size, size):
            part = slice(start, start + size)
            values[part] = function(self._precise(lefts.flat[part]), self._precise(rights.flat[part]))
        return values.reshape(lefts.shape)

    def _distance(self, left: Embedded, right: Embedded) -> Scores:
        if isinstance(self.geometry, Points):
            return self.geometry.distance(left, right)
        return np.sqrt(((left.z - right.z) ** 2 + (left.Z - right.Z) ** 2).sum(-1))

    def _directed(self, children: Rows | int, parents: Rows | int) -> Scores:
        scores = self.score_rows(children, parents)
        if isinstance(self.scorer, FermiDirac):  # a link has no direction, so the norms give it one
            depths = self.depths
            scores[depths[children] <= depths[parents]] = -np.inf
        return scores

    def _matches(self, scores: Scores, ties: Scores, *asked: int) -> list[Match]:
        rows = np.setdiff1d(np.flatnonzero(scores >= self.threshold), asked)
        return [Match(self.names[row], float(scores[row])) for row in rows[np.lexsort((ties[rows], -scores[rows]))]]
