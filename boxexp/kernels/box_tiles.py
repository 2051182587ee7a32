"""From a tile of parameters to boxes, and from a gradient at the boxes back to the parameters.

A box is its lower corner z and its sides, so a gradient has two parts: for a shift of the whole box, and for the growth
of a side. `boxexp.box.tensors` is the specification.
"""

from typing import NamedTuple

import numpy as np

from boxexp.kernels.functions import sigmoids, softplus
from boxexp.kernels.jit import inline, kernel
from boxexp.kernels.lanes import LANES, Lanes, load, spread, store, where
from boxexp.kernels.tiles import TILE, Floats

MIN_DELTA, SIGMOID, CORNERS, SORTED_CORNERS = range(4)


class Parameterization(NamedTuple):
    kind: int
    dim: int
    slope: float  # inside the softplus or the sigmoid


class BoxTile(NamedTuple):
    numbers: Floats  # the parameters, and after `to_boxes` z and the sides in their place
    jacobian: Floats  # four rows a dimension: the slopes of z and of the side in one parameter, then in the other
    gradients: Floats  # at the parameters


@kernel
def new_box_tile(table: Floats, dim: int) -> BoxTile:
    shape = table.shape[1], TILE
    return BoxTile(np.zeros(shape, np.float32), np.zeros((4 * dim, TILE), np.float32), np.zeros(shape, np.float32))


@inline
def _box(first: Lanes, second: Lanes, p: Parameterization) -> tuple[Lanes, ...]:
    """z, the side, and the four slopes."""
    if p.kind == SIGMOID:
        (z, room), (share, rest) = sigmoids(p.slope * first), sigmoids(p.slope * second)
        side = room * share
        return z, side, p.slope * z * room, -p.slope * z * side, spread(0), p.slope * side * rest
    crossed = where(first > second, 1, 0) if p.kind == SORTED_CORNERS else spread(0)
    sign = 1 - 2 * crossed
    return where(crossed > 0, second, first), sign * (second - first), 1 - crossed, -sign, crossed, sign


@kernel
def to_boxes(tile: BoxTile, p: Parameterization) -> None:
    numbers, jacobian, _ = tile
    for k in range(p.dim):
        for column in range(0, TILE, LANES):
            if p.kind == MIN_DELTA:  # z is its own parameter, so there is only one slope to keep
                side, slope = softplus(p.slope * load(numbers, p.dim + k, column))
                store(numbers, p.dim + k, column, side * (1 / p.slope))
                store(jacobian, 4 * k + 3, column, slope)
                continue
            box = _box(load(numbers, k, column), load(numbers, p.dim + k, column), p)
            store(numbers, k, column, box[0])
            store(numbers, p.dim + k, column, box[1])
            for row in range(4):
                store(jacobian, 4 * k + row, column, box[2 + row])


@inline
def pull_back(tile: BoxTile, p: Parameterization, k: int, column: int, shift: Lanes, growth: Lanes) -> None:
    """Stores the gradient at the two parameters of dimension `k`."""
    jacobian, row = tile.jacobian, 4 * k
    first, second = shift, growth * load(jacobian, row + 3, column)
    if p.kind != MIN_DELTA:
        first = shift * load(jacobian, row, column) + growth * load(jacobian, row + 1, column)
        second += shift * load(jacobian, row + 2, column)
    store(tile.gradients, k, column, first)
    store(tile.gradients, p.dim + k, column, second)
