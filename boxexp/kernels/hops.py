"""The hops of the graph encoder. Each row is summed by one thread, in order, so their number cannot change a result."""

import numpy as np
from numba import prange

from boxexp.kernels.jit import kernel
from boxexp.kernels.lanes import BLOCK, load_block, multiply_add, store
from boxexp.kernels.tiles import Floats, Nodes


@kernel
def _hop(
    starts: Nodes, targets: Nodes, scales: Floats, source: Floats, keep: float, base: Floats, out: Floats,
    first: int, stop: int,
) -> None:  # fmt: skip
    for row in range(first, stop):
        for k in range(0, out.shape[1], BLOCK):
            total = load_block(source, targets[starts[row]], k)  # every node has at least its own loop
            for link in range(starts[row] + 1, starts[row + 1]):
                total = total + load_block(source, targets[link], k)
            store(out, row, k, multiply_add(scales[row], total, keep * load_block(base, row, k)))


@kernel(parallel=True)
def hop(
    starts: Nodes, targets: Nodes, scales: Floats, source: Floats, keep: float, base: Floats, out: Floats, parts: int
) -> None:
    """out[i] = scales[i] * (the sum of `source` over the neighbours of i) + keep * base[i]."""
    for part in prange(parts):
        first, stop = np.int64(len(scales) * part // parts), np.int64(len(scales) * (part + 1) // parts)
        _hop(starts, targets, scales, source, keep, base, out, first, stop)


@kernel
def scatter(rows: Nodes, sums: Floats, scales: Floats, out: Floats) -> None:
    """out[rows[i]] = scales[rows[i]] * sums[i]."""
    for i in range(len(rows)):
        for k in range(0, out.shape[1], BLOCK):
            store(out, rows[i], k, scales[rows[i]] * load_block(sums, i, k))
