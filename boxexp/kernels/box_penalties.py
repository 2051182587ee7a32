"""The regularisers of boxes, with their gradients. `boxexp.box.regularizers` is the specification."""

from typing import NamedTuple

import numpy as np
from numba import prange

from boxexp.kernels.box_tiles import BoxTile, Parameterization, new_box_tile, pull_back, to_boxes
from boxexp.kernels.functions import exp, log, split_softplus
from boxexp.kernels.jit import inline, kernel
from boxexp.kernels.lanes import (
    BLOCK,
    LANES,
    Lanes,
    absolute,
    flush_subnormals,
    load,
    load_block,
    maximum,
    minimum,
    restore_arithmetic,
    spread,
    store,
    where,
)
from boxexp.kernels.rows import Touched
from boxexp.kernels.tiles import TILE, Floats, Nodes, gather, scatter

VOLUME, SQUARED_SIDES, LOG_SIDES = range(3)


class Penalty(NamedTuple):
    kind: int
    weight: float
    volume_temperature: float = 1.0
    log_unit: float = 0.0  # the log of the volume that counts as 1, with sides in units of the temperature
    log_ceiling: float = 0.0
    threshold: float = 0.0


@inline
def _of_volume(tile: BoxTile, p: Parameterization, column: int, weight: Lanes, s: Penalty) -> tuple[Lanes, Lanes]:
    """The penalty, and a factor for the gradient that is left in the tile."""
    log_volume, cold = spread(-s.log_unit), 1 / s.volume_temperature
    for k in range(p.dim):
        linear, side, slope = split_softplus(load(tile.numbers, p.dim + k, column) * cold)
        pull_back(tile, p, k, column, spread(0), slope)
        log_volume += linear + log(side)
    capped = minimum(s.log_ceiling, log_volume)
    growth = exp(capped)
    excess = growth * (1 + (log_volume - capped)) - s.threshold
    return weight * maximum(0, excess), where(excess < 0, 0, weight * growth * cold)


@inline
def _of_sides(tile: BoxTile, p: Parameterization, column: int, weight: Lanes, s: Penalty) -> tuple[Lanes, Lanes]:
    total = spread(0)
    for k in range(p.dim):
        side = load(tile.numbers, p.dim + k, column)
        if s.kind == LOG_SIDES:
            size = absolute(side) + 1e-23
            each, slope = log(size), where(side > 0, 1, where(side < 0, -1, 0)) / size
        else:
            each, slope = side * side, 2 * side
        pull_back(tile, p, k, column, spread(0), slope)
        total += each
    return weight * total, weight


@kernel
def _penalty(
    table: Floats, rows: Nodes, waited: Floats, count: int, p: Parameterization, s: Penalty, sums: Floats
) -> float:
    tile, gradients = new_box_tile(table, p.dim), np.empty((TILE, table.shape[1]), np.float32)
    results = np.empty((2, TILE), np.float32)
    total, arithmetic = 0.0, flush_subnormals()
    for first in range(0, count, TILE):
        gather(table, rows, first, tile.numbers)
        to_boxes(tile, p)
        for column in range(0, TILE, LANES):
            weight = s.weight * load(waited, 0, first + column)
            if s.kind == VOLUME:
                loss, factor = _of_volume(tile, p, column, weight, s)
            else:
                loss, factor = _of_sides(tile, p, column, weight, s)
            store(results, 0, column, loss)
            store(results, 1, column, factor)
        scatter(tile.gradients, gradients, 0)
        for i in range(min(TILE, count - first)):
            total += results[0, i]
            for k in range(0, table.shape[1], BLOCK):
                store(sums, first + i, k, load_block(sums, first + i, k) + results[1, i] * load_block(gradients, i, k))
    restore_arithmetic(arithmetic)
    return total


@kernel(parallel=True)
def penalty(table: Floats, touched: Touched, p: Parameterization, settings: Penalty) -> float:
    """Adds to each touched row's gradient the penalty for the steps that it waited. Returns their total."""
    rows, waited, counts, sums = touched.rows, touched.waited, touched.counts, touched.sums
    total = 0.0
    for part in prange(len(counts)):
        total += _penalty(table, rows[part], waited[part], counts[part], p, settings, sums[part])
    return total
