"""From the gradients of pairs to Adam's step on the rows that they touch.

Each row belongs to one part, and so to one thread, which adds up its gradients in the order of the
batch. No update needs a lock, and the number of parts cannot change a result.
"""

from typing import NamedTuple

import numpy as np
from numba import prange
from numpy.typing import NDArray

from boxexp.kernels.jit import inline, kernel
from boxexp.kernels.lanes import (
    BLOCK,
    flush_subnormals,
    load_block,
    multiply_add,
    prefetch,
    restore_arithmetic,
    sqrt,
    store,
)
from boxexp.kernels.tiles import TILE, Floats, Nodes, aligned_zeros, padded

_AHEAD = 32  # how many rows early to ask the cache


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
    ends: Nodes, labels: Floats, gradients: Floats, factors: Floats, marks: Nodes, step: int, every_row: bool,
    touched: Touched, part: int,
) -> None:  # fmt: skip
    rows, waited, sums, parts = touched.rows[part], touched.waited[part], touched.sums[part], len(touched.counts)
    # The loops over ends have no branch that depends on them: it would be mispredicted half the time.
    pairs, nodes = ends.shape[1], ends.ravel()
    mine, found = np.zeros(2 * pairs + 1 + _AHEAD, np.uint32), 0
    for end in range(2):
        for pair in range(pairs):
            mine[np.uint64(found)] = end * pairs + pair
            found += (_owner(ends[end, pair], parts) == part) & (labels[0, pair] != 0)

    count = 0
    for row in range(len(marks) if every_row else 0):
        if _owner(row, parts) == part:
            rows[count], waited[0, count], marks[row, 0], marks[row, 1] = row, 1, step, count
            count += 1
    slots = np.empty(found, np.uint32)
    for i in range(found):
        prefetch(marks, nodes[mine[np.uint64(i + _AHEAD)]], 0)
        node, free = np.uint32(nodes[mine[i]]), np.uint64(count)
        last, slot = marks[node, 0], marks[node, 1]
        new = int(last != step)
        rows[free], waited[0, free] = node, step - last
        slots[i] = slot = slot + new * (count - slot)
        marks[node, 0], marks[node, 1] = step, slot
        count += new

    sums.reshape(-1)[: count * sums.shape[1]] = 0
    arithmetic = flush_subnormals()
    for i in range(found):
        end, slot, factor = mine[i], slots[i], factors[0, mine[i]]
        prefetch(gradients, mine[np.uint64(i + _AHEAD)], 0)
        for k in range(0, sums.shape[1], BLOCK):
            store(sums, slot, k, load_block(sums, slot, k) + factor * load_block(gradients, end, k))
    restore_arithmetic(arithmetic)
    touched.counts[part] = count


@kernel(parallel=True)
def collect(
    ends: Nodes, labels: Floats, gradients: Floats, factors: Floats, marks: Nodes, step: int, every_row: bool,
    touched: Touched,
) -> None:  # fmt: skip
    """Sums by row the gradient of each end times its factor. `marks[node]` is (its last step, its place then)."""
    counts, rows, waited, sums = touched  # Numba cannot carry a tuple of arrays into a parallel loop
    for part in prange(len(counts)):
        own = Touched(counts, rows, waited, sums)
        _collect(ends, labels, gradients, factors, marks, step, every_row, own, np.int64(part))


@kernel
def _adam(table: Floats, moments: Floats, rows: Nodes, count: int, sums: Floats, s: Adam) -> None:
    stride, arithmetic = table.shape[1], flush_subnormals()
    for i in range(count):
        row, ahead = rows[i], rows[min(i + _AHEAD, count - 1)]
        for k in range(0, stride, BLOCK):
            prefetch(table, ahead, k)
            prefetch(moments, ahead, k)
            prefetch(moments, ahead, stride + k)
            gradient = load_block(sums, i, k)
            mean = multiply_add(s.beta1, load_block(moments, row, k), (1 - s.beta1) * gradient)
            square = multiply_add(s.beta2, load_block(moments, row, stride + k), (1 - s.beta2) * gradient * gradient)
            store(moments, row, k, mean)
            store(moments, row, stride + k, square)
            store(table, row, k, load_block(table, row, k) - s.rate * mean / (sqrt(square) + s.eps))
    restore_arithmetic(arithmetic)


@kernel(parallel=True)
def adam(table: Floats, moments: Floats, touched: Touched, settings: Adam) -> None:
    """One step on the touched rows. A row of `moments` holds the means, then the mean squares."""
    counts, rows, _, sums = touched
    for part in prange(len(counts)):
        _adam(table, moments, rows[part], counts[part], sums[part], settings)
