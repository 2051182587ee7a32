"""Moving between tables, with a row for each node, and tiles, with a column for each of TILE nodes.

A formula reads parameter `k` of LANES nodes as `load(tile, k, column)`.
"""

import numpy as np
from numpy.typing import NDArray

from boxexp.kernels.jit import inline, kernel
from boxexp.kernels.lanes import LANES, prefetch, transpose_eight

TILE = 4 * LANES
_CACHE_LINE = 64

Floats = NDArray[np.float32]
Nodes = NDArray[np.int32]


def padded(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def aligned_zeros(*shape: int) -> Floats:
    """Zeros that start on a cache line, so that a row of 16 numbers is one line and not two."""
    size = 4 * int(np.prod(shape))
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(np.float32).reshape(shape)


@inline
def share(count: int, part: int, parts: int) -> range:
    """The first item of each tile in one part of `count` items."""
    tiles = (count + TILE - 1) // TILE
    return range(tiles * part // parts * TILE, tiles * (part + 1) // parts * TILE, TILE)


@kernel
def new_tile(table: Floats) -> Floats:
    return np.zeros((table.shape[1], TILE), np.float32)


@inline
def _eight(nodes: Nodes, first: int) -> tuple[int, ...]:
    a = nodes[first:]
    return a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]


@kernel
def gather(table: Floats, nodes: Nodes, first: int, tile: Floats) -> None:
    """tile = table[nodes[first : first + TILE]].T, and asks the cache for the tile after it."""
    for column in range(0, TILE, 8):
        rows = _eight(nodes, first + column)
        for k in range(0, len(tile), 8):
            transpose_eight(table, rows, k, tile, k, column)
        for row in _eight(nodes, min(first + column + TILE, len(nodes) - 8)):
            prefetch(table, row, 0)


@kernel
def gather_all(table: Floats, nodes: Nodes, columns: Floats) -> None:
    """columns = table[nodes].T, for whole tiles of nodes."""
    for first in range(0, len(nodes), 8):
        for k in range(0, len(columns), 8):
            transpose_eight(table, _eight(nodes, first), k, columns, k, first)
        for row in _eight(nodes, min(first + TILE, len(nodes) - 8)):
            prefetch(table, row, 0)


@kernel
def scatter(tile: Floats, table: Floats, first: int) -> None:
    """table[first : first + TILE] = tile.T"""
    for column in range(0, TILE, 8):
        for k in range(0, len(tile), 8):
            rows = (k, k + 1, k + 2, k + 3, k + 4, k + 5, k + 6, k + 7)
            transpose_eight(tile, rows, column, table, first + column, k)
