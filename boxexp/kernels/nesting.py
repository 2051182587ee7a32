"""Counts which boxes lie in which without trying every pair, by a k-d tree (Bentley 1975).

A box is taken as the point `(-z, Z)`, so that a parent holds a child when it is at least as large in every
coordinate. A cell of the tree that holds the child throughout, or nowhere, is settled in one step.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxexp.kernels.jit import kernel

Corners = NDArray[np.floating]  # shape (boxes, dim)

_PARTS = 4  # of a search, whatever the number of threads
_PAIRS_AT_ONCE = 1 << 22
_LEAF = 16  # a leaf has from this many points to twice as many


def tree_order(points: NDArray[np.floating], levels: int) -> NDArray[np.int64]:
    """Halves the points `levels` times, each cell along its widest axis. Rows of NaN go last."""
    order = np.arange(len(points))
    for level in range(levels):
        cells = order.reshape(1 << level, -1)
        sample = points[cells[:, :: cells.shape[1] // 8]]
        with np.errstate(invalid="ignore", over="ignore"):
            widest = np.argmax(np.fmax.reduce(sample, 1) - np.fmin.reduce(sample, 1), axis=1)
        halves = np.argpartition(points[cells, widest[:, None]], cells.shape[1] // 2)
        order = np.take_along_axis(cells, halves, axis=1).ravel()
    return order


class BoxTree(NamedTuple):
    """Cell 1 has all the points, and cell `i` is halved into cells `2i` and `2i + 1`."""

    points: NDArray[np.floating]  # leaf by leaf, padded with NaN, which holds nothing
    boxes: NDArray[np.int64]  # the box that each point stands for
    least: NDArray[np.floating]  # the bounds of each cell
    most: NDArray[np.floating]

    @classmethod
    def of(cls, z: Corners, Z: Corners) -> "BoxTree":
        (count, dim), levels = z.shape, max((len(z) // _LEAF).bit_length() - 1, 0)
        leaves = 1 << levels
        size = leaves * (count // leaves + 1)
        points = np.full((size, 2 * dim), np.nan, np.result_type(z, Z, np.float32))
        points[:count, :dim], points[:count, dim:] = z, Z
        points[:, :dim] *= -1

        boxes = tree_order(points, levels)
        points = points[boxes]

        least, most = np.zeros((2, 2 * leaves, 2 * dim), points.dtype)
        for bounds, bound in (least, np.minimum), (most, np.fmax):  # no cell with a NaN is taken whole
            below = points
            for width in leaves >> np.arange(levels + 1):
                below = bounds[width : 2 * width] = bound.reduce(below.reshape(width, -1, 2 * dim), 1)
        return cls(points, boxes, least, most)

    def holders(self, children: NDArray[np.bool_], room: int = 0) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """How many boxes hold each box marked in `children`, itself included; 0 for the unmarked.

        Also those (child, parent) pairs: all of them if they fit in `room` rows, or else an even sample.
        """
        counts, pairs = np.zeros(len(children), np.int64), np.empty((room + room % 2, 2), np.int32)
        asked = np.flatnonzero(np.pad(children, (0, len(self.boxes) - len(children)))[self.boxes])
        return counts, pairs[: _search(*self, self.points, asked, counts, pairs)]

    def pairs(self, counts: NDArray[np.int64]) -> Iterator[NDArray[np.int32]]:
        """All the pairs that `holders` counted, in batches that keep each child's together."""
        batches = np.cumsum(counts) // _PAIRS_AT_ONCE
        for batch in np.unique(batches):
            children = (batches == batch) & (counts > 0)
            yield self.holders(children, int(counts[children].sum()))[1]

    def near_holders(self, margin: float, room: int, threads: int) -> NDArray[np.int32]:
        """The pairs whose child sticks out of its parent by at most `margin`, or an even sample of about `room`."""
        shrunk, counts = self.points - self.points.dtype.type(margin), np.zeros(len(self.boxes), np.int64)

        def search(part: int) -> NDArray[np.int32]:
            pairs = np.empty((room // _PARTS * 2 + 2, 2), np.int32)  # thinning leaves it at least half full
            return pairs[: _search(*self, shrunk, np.arange(len(shrunk))[part::_PARTS].copy(), counts, pairs)]

        with ThreadPoolExecutor(threads) as pool:
            return np.concatenate([*pool.map(search, range(_PARTS))])


def count_nested(z: Corners, Z: Corners) -> int:
    """The ordered pairs of distinct boxes with `z[parent] <= z[child]` and `Z[child] <= Z[parent]`."""
    counts, _ = BoxTree.of(z, Z).holders(np.ones(len(z), bool))
    return int(counts.sum() - np.count_nonzero(counts))


def direct_pairs(z: Corners, Z: Corners) -> NDArray[np.int32]:
    """The (child, parent) pairs of nested boxes with no box between them."""
    tree, points, found = BoxTree.of(z, Z), np.hstack([-z, Z]), []
    counts, _ = tree.holders(np.ones(len(z), bool))
    order = np.argsort(-counts)  # a box has more holders than any box around it
    places = np.argsort(order)
    for pairs in tree.pairs(counts):
        keys = np.sort(pairs[:, 0].astype(np.int64) << 32 | places[pairs[:, 1]])
        pairs[:, 0], pairs[:, 1] = keys >> 32, order[keys & 0xFFFFFFFF]
        found.append(pairs[: _keep_direct(points, counts, pairs)].copy())
    return np.concatenate(found)


@kernel
def _keep_direct(points: NDArray, counts: NDArray, pairs: NDArray) -> int:
    """Moves the direct pairs to the front, and returns how many. A child's holders come with the innermost first."""
    kept, first, child = 0, 0, -1
    for row in range(len(pairs)):
        if pairs[row, 0] != child:
            first, child = kept, pairs[row, 0]
        holder, parent = pairs[row, 1], first
        direct = counts[holder] < counts[child]
        while direct and parent < kept and counts[holder] < counts[pairs[parent, 1]]:
            direct = not _holds(points, holder, points, pairs[parent, 1])
            parent += 1
        if direct:
            pairs[kept, 0], pairs[kept, 1] = child, holder
            kept += 1
    return kept


@kernel(inline="always")
def _holds(parents: NDArray, parent: int, children: NDArray, child: int) -> bool:
    axis = 0
    while axis < parents.shape[1] and parents[parent, axis] >= children[child, axis]:
        axis += 1
    return axis == parents.shape[1]


@kernel
def _search(
    points: NDArray, boxes: NDArray, least: NDArray, most: NDArray, children: NDArray,
    asked: NDArray, counts: NDArray, pairs: NDArray,
) -> int:  # fmt: skip
    """Fills `counts`, and `pairs` with every `stride`-th pair found. Returns how many it listed."""
    leaves = len(least) // 2
    found, listed, stride = 0, 0, 1
    for child in asked:
        cell, size = 1, len(points)
        while cell:
            if _holds(most, cell, children, child):
                whole = _holds(least, cell, children, child)
                if not whole and cell < leaves:
                    cell, size = 2 * cell, size // 2
                    continue
                start, run = cell * size - len(points), size if whole else 1
                for first in range(start, start + size, run):
                    if whole or _holds(points, first, children, child):
                        while len(pairs) and listed * stride < found + run:
                            if listed == len(pairs):
                                listed, stride = _thin(pairs), 2 * stride
                            parent = first + listed * stride - found
                            pairs[listed, 0], pairs[listed, 1] = boxes[child], boxes[parent]
                            listed += 1
                        found += run
                        counts[boxes[child]] += run
            while cell & 1:  # up to the nearest cell whose other half is still to see
                cell, size = cell // 2, size * 2
            cell += cell > 0
    return listed


@kernel(inline="always")
def _thin(pairs: NDArray) -> int:
    """Keeps every other row, at the front."""
    for row in range(len(pairs) // 2):
        pairs[row, 0], pairs[row, 1] = pairs[2 * row, 0], pairs[2 * row, 1]
    return len(pairs) // 2
