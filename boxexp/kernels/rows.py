"""From the gradients of pairs to Adam's step on the rows that they touch.

Each row belongs to one part, and so to one thread, which adds up its gradients in the order of the
batch. No update needs a lock, and the number of parts cannot change a result.
"""

from typing import NamedTuple

import numpy as np
from numba import prange
from numpy.typing import NDArray

from boxexp.kernels.jit import inline, kernel
from boxexp.kernels.lanes import BLOCK, absolute, load_block, multiply_add, prefetch, sqrt, store, where
from boxexp.kernels.tiles import TILE, Floats, Nodes, aligned_zeros, padded

_AHEAD = 16  # how many rows early to ask the cache
_FORGOTTEN = 1e-30  # a moment below this becomes 0, before it decays into slow subnormal numbers


class Touched(NamedTuple):
    """The rows of one step. Part `p` has `counts[p]` of them."""

    counts: NDArray[np.int64]  # (parts,)
    rows: Nodes  # (parts, room)
    waited: Floats  # (parts, 1, room): the steps since each was last touched
    sums: Floats  # (parts, room, stride): their gradients

    @classmethod
    def empty(cls, parts: int, room: int, stride: int) -> "Touched":
        room = padded(room, TILE)
        rows, waited = np.zeros((parts, room), np.int32), aligned_zeros(parts, 1, room)
        return cls(np.zeros(parts, np.int64), rows, waited, aligned_zeros(parts, room, stride))


class Adam(NamedTuple):
    rate: float  # with both corrections for bias
    beta1: float
    beta2: float
    eps: float


@inline
def _owner(node: int, parts: int) -> int:
    """Runs of 64 rows are dealt out by a hash, so threads share the hubs but no cache line."""
    return (((node >> 6) * 0x9E3779B1 & 0xFFFFFFFF) * parts) >> 32


@kernel
def _collect(
    ends: Nodes, labels: Floats, gradients: Floats, marks: Nodes, step: int, every_row: bool,
    touched: Touched, part: int,
) -> None:  # fmt: skip
    rows, waited, sums, parts = touched.rows[part], touched.waited[part], touched.sums[part], len(touched.counts)
    # The loops over ends have no branch that depends on them: it would be mispredicted half the time.
    pairs, nodes = ends.shape[1], ends.ravel()
    mine, found = np.zeros(2 * pairs + 1 + _AHEAD, np.uint32), 0
    for end in range(2):
        for pair in range(pairs):
            mine[found] = end * pairs + pair
            found += (_owner(ends[end, pair], parts) == part) & (labels[0, pair] != 0)

    count = 0
    for row in range(len(marks) if every_row else 0):
        if _owner(row, parts) == part:
            rows[count], waited[0, count], marks[row, 0], marks[row, 1] = row, 1, step, count
            count += 1
    slots = np.empty(found, np.int32)
    for i in range(found):
        prefetch(marks, nodes[mine[i + _AHEAD]], 0)
        node = np.uint32(nodes[mine[i]])
        last, slot = marks[node, 0], marks[node, 1]
        new = int(last != step)
        rows[count], waited[0, count] = node, step - last
        slots[i] = slot + new * (count - slot)
        marks[node, 0], marks[node, 1] = step, slots[i]
        count += new

    sums.reshape(-1)[: count * sums.shape[1]] = 0
    for i in range(found):
        end, slot = mine[i], slots[i]
        for k in range(0, sums.shape[1], BLOCK):
            prefetch(gradients, mine[i + _AHEAD], k)
            store(sums, slot, k, load_block(sums, slot, k) + load_block(gradients, end, k))
    touched.counts[part] = count


@kernel(parallel=True)
def collect(
    ends: Nodes, labels: Floats, gradients: Floats, marks: Nodes, step: int, every_row: bool, touched: Touched
) -> None:
    """Sums the gradients of the pairs' ends by row. `marks[node]` is (its last step, its place then)."""
    counts, rows, waited, sums = touched  # Numba cannot carry a tuple of arrays into a parallel loop
    for part in prange(len(counts)):
        _collect(ends, labels, gradients, marks, step, every_row, Touched(counts, rows, waited, sums), np.int64(part))


@kernel
def _adam(table: Floats, moments: Floats, rows: Nodes, count: int, sums: Floats, s: Adam) -> None:
    stride = table.shape[1]
    for i in range(count):
        row, ahead = rows[i], rows[min(i + _AHEAD, count - 1)]
        for k in range(0, stride, BLOCK):
            prefetch(table, ahead, k)
            prefetch(moments, ahead, k)
            prefetch(moments, ahead, stride + k)
            gradient = load_block(sums, i, k)
            mean = multiply_add(s.beta1, load_block(moments, row, k), (1 - s.beta1) * gradient)
            square = multiply_add(s.beta2, load_block(moments, row, stride + k), (1 - s.beta2) * gradient * gradient)
            store(moments, row, k, where(absolute(mean) < _FORGOTTEN, 0, mean))
            store(moments, row, stride + k, where(square < _FORGOTTEN, 0, square))
            store(table, row, k, load_block(table, row, k) - s.rate * mean / (sqrt(square) + s.eps))


@kernel(parallel=True)
def adam(table: Floats, moments: Floats, touched: Touched, settings: Adam) -> None:
    """One step on the touched rows. A row of `moments` holds the means, then the mean squares."""
    counts, rows, _, sums = touched
    for part in prange(len(counts)):
        _adam(table, moments, rows[part], counts[part], sums[part], settings)
