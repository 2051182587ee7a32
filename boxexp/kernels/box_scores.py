"""log P(parent | child) of each pair of a batch, with its gradient. `boxexp.geometries` is the specification.

A gradient is in the unit of the volume's temperature: divide by that for the true one.
"""

from typing import NamedTuple

import numpy as np
from numba import prange

from boxexp.kernels.box_tiles import BoxTile, Parameterization, new_box_tile, pull_back, to_boxes
from boxexp.kernels.functions import exp, log, sigmoids, softplus, split_softplus
from boxexp.kernels.jit import inline, kernel
from boxexp.kernels.lanes import (
    LANES,
    Lanes,
    absolute,
    flush_subnormals,
    load,
    maximum,
    minimum,
    restore_arithmetic,
    spread,
    store,
    where,
)
from boxexp.kernels.tiles import TILE, Floats, Nodes, gather, scatter, share


class BoxScore(NamedTuple):
    intersection_temperature: float  # 0 for the hard intersection
    volume_temperature: float
    shrinkage: float  # 0 for the soft volume
    shortest_side: float  # of the hard volume, whose temperature is 1; 0 for the others
    reach: float  # of the temperatures of a t-Box, which start at the two above; 0 for other boxes
    learns: bool  # whether the slopes in the temperatures are wanted


class _Temperatures(NamedTuple):
    beta: Lanes
    sharpness: Lanes  # -1 / beta
    cold: Lanes  # 1 / the volume's
    shrinkage: Lanes


@inline
def _larger(a: Lanes, b: Lanes, t: _Temperatures, s: BoxScore) -> tuple[Lanes, Lanes, Lanes]:
    """The hard or smooth maximum, and its slopes in `a` and in beta."""
    if s.intersection_temperature == 0:
        return maximum(a, b), where(a > b, 1, where(a < b, 0, 0.5)), spread(0)
    gap = absolute(a - b) * t.sharpness
    excess, lesser = softplus(gap)
    return maximum(a, b) + t.beta * excess, where(a > b, 1 - lesser, lesser), excess - gap * lesser


@inline
def _split_side(x: Lanes, s: BoxScore) -> tuple[Lanes, Lanes, Lanes]:
    """As `split_softplus`, for either kind of volume."""
    if s.shortest_side:
        return spread(0), maximum(s.shortest_side, x), where(x < s.shortest_side, 0, 1 / x)
    return split_softplus(x)


@inline
def _log_p(
    child: BoxTile, parent: BoxTile, p: Parameterization, column: int, t: _Temperatures, s: BoxScore
) -> tuple[Lanes, ...]:
    """It, and its slopes in beta, the volume's temperature and the shrinkage. The rest are left in the tiles."""
    log_p, by_beta, by_temperature, by_shrinkage = spread(0), spread(0), spread(0), spread(0)
    for k in range(p.dim):
        z_child, z_parent = load(child.numbers, k, column), load(parent.numbers, k, column)
        Z_child = z_child + load(child.numbers, p.dim + k, column)
        Z_parent = z_parent + load(parent.numbers, p.dim + k, column)
        z, z_from_child, z_by_beta = _larger(z_child, z_parent, t, s)
        minus_Z, Z_from_child, minus_Z_by_beta = _larger(-Z_child, -Z_parent, t, s)
        shared_side, own_side = (-minus_Z - z - t.shrinkage) * t.cold, (Z_child - z_child - t.shrinkage) * t.cold
        shared_log, shared, shared_slope = _split_side(shared_side, s)
        own_log, own, own_slope = _split_side(own_side, s)
        log_p += shared_log - own_log + log(shared / own)

        shift = shared_slope * (Z_from_child - z_from_child)
        pull_back(child, p, k, column, shift, shared_slope * Z_from_child - own_slope)
        pull_back(parent, p, k, column, -shift, shared_slope * (1 - Z_from_child))
        if s.learns:
            by_beta -= shared_slope * (z_by_beta + minus_Z_by_beta)
            by_temperature += own_slope * own_side - shared_slope * shared_side
            by_shrinkage += own_slope - shared_slope
    return minimum(0, log_p), by_beta, by_temperature, by_shrinkage


@inline
def _mean_temperature(child: BoxTile, parent: BoxTile, row: int, column: int, start: float, reach: float) -> Lanes:
    """Of two t-Boxes. Its slope in the parameter of each is left as that one's gradient."""
    mean = spread(0)
    for tile in child, parent:
        up, down = sigmoids(2 * load(tile.numbers, row, column))  # whose difference is tanh
        half = start / 2 * exp(reach * (up - down))
        store(tile.gradients, row, column, half * (4 * reach) * up * down)
        mean += half
    return mean


@inline
def _own_temperatures(child: BoxTile, parent: BoxTile, dim: int, column: int, s: BoxScore) -> _Temperatures:
    beta = _mean_temperature(child, parent, 2 * dim, column, s.intersection_temperature, s.reach)
    temperature = _mean_temperature(child, parent, 2 * dim + 1, column, s.volume_temperature, s.reach)
    return _Temperatures(beta, -1 / beta, 1 / temperature, 2 * np.euler_gamma * beta)


@inline
def _scale(tile: BoxTile, rows: range, column: int, factor: Lanes) -> None:
    for row in rows:
        store(tile.gradients, row, column, factor * load(tile.gradients, row, column))


@kernel
def _box_scores(
    table: Floats, ends: Nodes, labels: Floats, p: Parameterization, s: BoxScore, parent_pull: float,
    scores: Floats, gradients: Floats, part: int, parts: int,
) -> None:  # fmt: skip
    child, parent = new_box_tile(table, p.dim), new_box_tile(table, p.dim)
    pairs, dim, beta, arithmetic = ends.shape[1], p.dim, s.intersection_temperature, flush_subnormals()
    t = _Temperatures(spread(beta), spread(-1 / beta), spread(1 / s.volume_temperature), spread(s.shrinkage))
    for first in share(pairs, part, parts):
        for end, tile in enumerate((child, parent)):
            gather(table, ends[end], first, tile.numbers)
            to_boxes(tile, p)
        for column in range(0, TILE, LANES):
            if s.reach:
                t = _own_temperatures(child, parent, dim, column, s)
            results = _log_p(child, parent, p, column, t, s)
            for row in range(4 if s.learns else 1):
                store(scores, row, first + column, results[row])
            if s.reach:
                # The loss scales a parent's whole row by the pull, which is meant only for its corners.
                unpulled = where(load(labels, 0, first + column) > 0, 1 / parent_pull, 1)
                _scale(parent, range(2 * dim, 2 * dim + 2), column, unpulled)
                for tile in child, parent:
                    _scale(tile, range(2 * dim, 2 * dim + 1), column, results[1] + 2 * np.euler_gamma * results[3])
                    _scale(tile, range(2 * dim + 1, 2 * dim + 2), column, results[2])
                    _scale(tile, range(2 * dim + 2), column, s.volume_temperature * t.cold)
        scatter(child.gradients, gradients, first)
        scatter(parent.gradients, gradients, pairs + first)
    restore_arithmetic(arithmetic)


@kernel(parallel=True)
def box_scores(
    table: Floats, ends: Nodes, labels: Floats, p: Parameterization, s: BoxScore, parent_pull: float,
    scores: Floats, gradients: Floats, parts: int,
) -> None:  # fmt: skip
    """Writes each pair's gradient at all the children, then all the parents, and its score to row 0 of `scores`.

    If it `learns`, the next rows get the score's slopes in the first three settings.
    """
    for part in prange(parts):
        _box_scores(table, ends, labels, p, s, parent_pull, scores, gradients, np.int64(part), parts)
